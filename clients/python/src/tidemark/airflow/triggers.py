"""Waits in Airflow's triggerer, so that no worker is held. Each call to the service is short, and runs in a thread."""

import asyncio
import uuid
from abc import abstractmethod
from collections.abc import AsyncIterator
from typing import Any, Generic, TypeVar

from airflow.exceptions import AirflowException, AirflowFailException
from airflow.triggers.base import BaseTrigger, TriggerEvent

from tidemark.airflow.hooks import TidemarkHook
from tidemark.client import Client
from tidemark.errors import TidemarkError
from tidemark.model import Json, RunInfo
from tidemark.replication import Replication
from tidemark.subscription import Subscription

Polled = TypeVar("Polled", Subscription, Replication)


class TidemarkTrigger(BaseTrigger, Generic[Polled]):
    """Polls until `poll` gives a result or raises. It may be moved to another triggerer at any time."""

    def __init__(self, conn_id: str, name: str, interval: float, **arguments: Any) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.conn_id = conn_id
        self.name = name
        self.interval = interval
        self._arguments = {"conn_id": conn_id, "name": name, "interval": interval, **arguments}

    @abstractmethod
    def find(self, client: Client) -> Polled:
        """What is polled."""

    @abstractmethod
    def poll(self, polled: Polled, /) -> Json | None:
        """Takes one step, and gives None until the wait is over."""

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return f"{type(self).__module__}.{type(self).__name__}", self._arguments

    async def run(self) -> AsyncIterator[TriggerEvent]:
        try:
            with await TidemarkHook(self.conn_id).aget_conn() as client:
                polled = self.find(client)
                while (result := await asyncio.to_thread(self.poll, polled)) is None:
                    await asyncio.sleep(self.interval)
            event: Json = {"result": result}
        except TidemarkError as error:
            event = {"error": str(error), "retryable": error.retryable}
        yield TriggerEvent(event)

    @staticmethod
    def result_of(event: Json) -> Json:
        if "error" in event:
            raise (AirflowException if event["retryable"] else AirflowFailException)(event["error"])
        result: Json = event["result"]
        return result


class _Extraction:
    """The run of one idempotency key, taken step by step."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._awaited: int | None = None
        self._is_ours = False

    def poll(self, subscription: Subscription) -> RunInfo | None:
        if self._awaited is None:
            run, self._is_ours = subscription.start(self._key)
        else:
            # Starting again would resume a run that has failed, and so hide its failure.
            run = subscription.run_info(self._awaited)
        run.raise_if_failed()
        self._awaited = run.number if run.live or self._is_ours else None
        return run if self._is_ours and not run.live else None


class RunTrigger(TidemarkTrigger[Subscription]):
    """Fires when the key's run is stored, and applied if the subscription has a target."""

    def __init__(self, conn_id: str, name: str, interval: float, idempotency_key: str) -> None:
        super().__init__(conn_id, name, interval, idempotency_key=idempotency_key)
        self._extraction = _Extraction(idempotency_key)

    def find(self, client: Client) -> Subscription:
        return client.named(self.name)

    def poll(self, subscription: Subscription) -> Json | None:
        run = self._extraction.poll(subscription)
        if run is None or (subscription.target.find() and not subscription.target.try_apply(through=run.number)):
            return None
        return run.summary()


class ChangeTrigger(TidemarkTrigger[Subscription]):
    """Fires when a run waits for the reader. It looks for changes by starting runs, which stay stored."""

    def __init__(self, conn_id: str, name: str, interval: float) -> None:
        super().__init__(conn_id, name, interval)
        self._extraction = _Extraction(uuid.uuid4().hex)

    def find(self, client: Client) -> Subscription:
        return client.named(self.name)

    def poll(self, subscription: Subscription) -> Json | None:
        if not subscription.get()["unconfirmedRuns"] and self._extraction.poll(subscription):
            self._extraction = _Extraction(uuid.uuid4().hex)
        waiting = subscription.get()["unconfirmedRuns"]
        return {"unconfirmedRuns": waiting} if waiting else None


class ReplicationTrigger(TidemarkTrigger[Replication]):
    """Fires when the key's run is complete, which with a target means that its rows are in."""

    def __init__(self, conn_id: str, name: str, interval: float, idempotency_key: str, run: int | None = None) -> None:
        super().__init__(conn_id, name, interval, idempotency_key=idempotency_key, run=run)

    def find(self, client: Client) -> Replication:
        return client.replication(self.name)

    def poll(self, replication: Replication) -> Json | None:
        # Starting again would replace a run that has failed, and so hide its failure.
        awaited = self._arguments["run"]
        run = replication.run_info(awaited) if awaited else replication.start(self._arguments["idempotency_key"])
        self._arguments["run"] = run.raise_if_failed().number
        return None if run.live else run.summary()
