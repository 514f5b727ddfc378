"""The operator that runs a subscription or a replication."""

import hashlib
import time
from collections.abc import Sequence
from typing import Any

from airflow.exceptions import AirflowFailException
from airflow.sdk import BaseOperator, Context

from tidemark.airflow.assets import tidemark_asset
from tidemark.airflow.hooks import TidemarkHook
from tidemark.airflow.triggers import ReplicationTrigger, RunTrigger, TidemarkTrigger
from tidemark.client import Client
from tidemark.errors import UsageError
from tidemark.files import check_format
from tidemark.model import Json
from tidemark.subscription import Subscription


class TidemarkRunOperator(BaseOperator):
    """Extracts what changed, and ends when it is in the target, in `folder`, or else stored.

    Every try of a task gets the same run, so it may be killed, retried and cleared at any point.

    Args:
        subscription: As `entity/subscriber`.
        replication: Its name, in place of a subscription.
        allow_left_out: Whether the task succeeds although the replication could not read some tables.
        folder: Where to save each unconfirmed run as a file, and then confirm it.
        format: That of the files.
        deferrable: Whether the triggerer waits for the service, and not a worker.
        poll_interval: The seconds between two looks at the run.
    """

    template_fields: Sequence[str] = ("folder",)

    def __init__(
        self,
        *,
        subscription: str | None = None,
        replication: str | None = None,
        allow_left_out: bool = False,
        folder: str | None = None,
        format: str = "parquet",
        tidemark_conn_id: str = TidemarkHook.default_conn_name,
        deferrable: bool = True,
        poll_interval: float = 5,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if bool(subscription) == bool(replication):
            raise UsageError("Give either a subscription or a replication.")
        self.subscription = subscription
        self.replication = replication
        self.allow_left_out = allow_left_out
        self._name = subscription or replication or ""
        self.folder = folder
        self.format = check_format(format)
        self.tidemark_conn_id = tidemark_conn_id
        self.deferrable = deferrable
        self.poll_interval = poll_interval
        self.outlets = [*self.outlets, tidemark_asset(self._name, tidemark_conn_id)]

    def execute(self, context: Context) -> Json:
        kind = ReplicationTrigger if self.replication else RunTrigger
        trigger: TidemarkTrigger[Any] = kind(
            self.tidemark_conn_id, self._name, self.poll_interval, _idempotency_key(context)
        )
        with TidemarkHook(self.tidemark_conn_id).session() as client:
            source = trigger.find(client)
            if self.folder:
                if isinstance(source, Subscription):
                    source.register()
                # These need no source, and a full backlog would refuse a new run.
                self._save(client, self.folder)
            while (run := trigger.poll(source)) is None:
                if self.deferrable:
                    self.defer(trigger=trigger, method_name="execute_complete", timeout=self.execution_timeout)
                time.sleep(self.poll_interval)
        return self._finish(context, run)

    def execute_complete(self, context: Context, event: Json) -> Json:
        return self._finish(context, RunTrigger.result_of(event))

    def _finish(self, context: Context, run: Json) -> Json:
        if self.folder:
            with TidemarkHook(self.tidemark_conn_id).session() as client:
                self._save(client, self.folder)
        if run.get("leftOut") and not self.allow_left_out:
            raise AirflowFailException(f"Run {run['run']} could not read {', '.join(run['leftOut'])}.")
        context["outlet_events"][tidemark_asset(self._name, self.tidemark_conn_id)].extra = run
        return run

    def _save(self, client: Client, folder: str) -> None:
        source = client.replication(self._name) if self.replication else client.named(self._name)
        for run in source.stored_runs():
            with run:
                self.log.info("Saved %d rows as %s", run.row_count, run.save_in(folder, self.format))


def _idempotency_key(context: Context) -> str:
    task = context["ti"]
    # The parts together can be longer than a key may be.
    identity = repr((task.dag_id, task.run_id, task.task_id, task.map_index))
    return "airflow-" + hashlib.sha256(identity.encode()).hexdigest()
