"""Replications: many tables of one source, as of one instant."""

import itertools
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tidemark.errors import RunFailed, UsageError
from tidemark.model import Json, Progress, ProgressListener
from tidemark.replication_run import ReplicationRun, ReplicationRunInfo
from tidemark.resources import Resource
from tidemark.transport import Transport, segment

_LONGEST_POLL = 2.0
_BRIEFLY = {"Prefer": "wait=1"}


class Replication(Resource):
    def __init__(self, transport: Transport, name: str, on_progress: ProgressListener) -> None:
        self.name = segment(name)
        super().__init__(transport, f"/replications/{self.name}")
        self._on_progress = on_progress

    def dry_run(self, definition: Mapping[str, Any] | None = None, /, **fields: Any) -> Json:
        """What `define` would do with each table, and the privileges that are missing. It changes nothing."""
        return self._transport.call("PUT", self.path, params={"dryRun": True}, body={**(definition or {}), **fields})

    def pause(self) -> Json:
        return self._transport.call("POST", f"{self.path}/pause")

    def resume(self) -> Json:
        return self._transport.call("POST", f"{self.path}/resume")

    def reinit(self, tables: Sequence[str] | None = None) -> Json:
        """Makes the next run load these tables again, or all."""
        body = {} if tables is None else {"tables": _names(tables)}
        return self._transport.call("POST", f"{self.path}/reinit", body=body)

    def admit(self, tables: Sequence[str] = (), columns: Sequence[str] = ()) -> Json:
        """Lets in tables and columns that are held."""
        body = {"tables": _names(tables), "columns": _names(columns)}
        return self._transport.call("POST", f"{self.path}/admit", body=body)

    def verify(self, *, repair: bool = False) -> Json:
        """Runs, and compares the target with the source. It gives `equal`, `repaired` and the `tables`."""
        number = self._transport.call("POST", f"{self.path}/verify", params={"repair": repair}, headers=_BRIEFLY)["run"]
        found: Json = self._wait(self.run_info(number), "Verifying").json["verification"]
        return {"run": number} | found

    def run(self, *, idempotency_key: str | None = None) -> ReplicationRunInfo:
        """Reads all tables now, and waits until the run is stored, or in the target if there is one."""
        key = idempotency_key or uuid.uuid4().hex
        backoff = self._transport.backoff()
        while True:
            try:
                return self._wait(self.start(key), "Extracting")
            except RunFailed as failure:
                backoff.pause_or_raise(failure)

    def start(self, idempotency_key: str) -> ReplicationRunInfo:
        """One step of `run`, for callers that wait by other means. A key keeps its run, unless that failed."""
        headers = _BRIEFLY | {"Idempotency-Key": idempotency_key}
        return ReplicationRunInfo.from_json(self._transport.call("POST", f"{self.path}/runs", headers=headers))

    def run_info(self, number: int) -> ReplicationRunInfo:
        return ReplicationRunInfo.from_json(self._transport.call("GET", f"{self.path}/runs/{number}"))

    def runs(self) -> Iterator[ReplicationRun]:
        """Every run that the reader needs in order to be current as of this call. Empty runs are left out."""
        # These need no source, and a full backlog would refuse a new run.
        yield from self.stored_runs()
        yield from self.stored_runs(through=self.run().number)

    def stored_runs(self, *, through: int | None = None) -> Iterator[ReplicationRun]:
        """The unconfirmed runs, oldest first. It starts none."""
        # A schedule may make runs faster than they are read, so those that come later are not waited for.
        last = through or next(self._transport.items(f"{self.path}/runs", {"limit": 1}), {"number": 0})["number"]
        while (number := self._oldest_unconfirmed()) is not None and number <= last:
            run = ReplicationRun(
                self._transport, f"{self.path}/runs/{number}", self.run_info(number), self._on_progress
            )
            yield run
            run.require_confirmed(self.name)

    def _oldest_unconfirmed(self) -> int | None:
        state = self.get()
        if state["definition"].get("target"):
            raise UsageError(f"{self.name} has a target, which takes its runs. Read another replication.")
        return state.get("oldestUnconfirmedRun")

    def _wait(self, run: ReplicationRunInfo, activity: str) -> ReplicationRunInfo:
        for polls in itertools.count(1):
            if not run.live:
                break
            self._on_progress(Progress(f"{activity} run {run.number}"))
            time.sleep(min(polls / 10, _LONGEST_POLL))
            run = self.run_info(run.number)
        return run.raise_if_failed()


def _names(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
