"""The sensor that waits for changes."""

from typing import Any

from airflow.sdk import BaseSensorOperator, Context

from tidemark.airflow.hooks import TidemarkHook
from tidemark.airflow.triggers import ChangeTrigger
from tidemark.model import Json


class TidemarkChangeSensor(BaseSensorOperator):
    """Waits until a subscription has changes for its reader. It confirms nothing, so a later task gets them all.

    Args:
        subscription: As `entity/subscriber`.
        deferrable: Whether the triggerer waits, and not a worker.
    """

    def __init__(
        self,
        *,
        subscription: str,
        tidemark_conn_id: str = TidemarkHook.default_conn_name,
        deferrable: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.subscription = subscription
        self.tidemark_conn_id = tidemark_conn_id
        self.deferrable = deferrable

    def poke(self, context: Context) -> bool:
        with TidemarkHook(self.tidemark_conn_id).session() as client:
            subscription = client.named(self.subscription)
            subscription.register()
            subscription.require_no_target()
            if self.deferrable:
                return self._trigger().poll(subscription) is not None
            # Nothing is kept between two pokes, so each one sees its run to the end.
            return bool(subscription.get()["unconfirmedRuns"]) or subscription.run().has_content

    def execute(self, context: Context) -> None:
        if not self.deferrable:
            super().execute(context)
        elif not self.poke(context):
            self.defer(trigger=self._trigger(), method_name="execute_complete", timeout=self.timeout)

    def execute_complete(self, context: Context, event: Json) -> None:
        ChangeTrigger.result_of(event)

    def _trigger(self) -> ChangeTrigger:
        return ChangeTrigger(self.tidemark_conn_id, self.subscription, self.poke_interval)
