"""Subscriptions: one reader's position in one entity."""

import itertools
import time
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tidemark.errors import Problem, RunFailed, UsageError
from tidemark.files import PathLike, check_format
from tidemark.model import Json, Progress, ProgressListener, RunInfo
from tidemark.resources import Resource
from tidemark.run import Run
from tidemark.target import Target
from tidemark.transport import Transport, segment

#: How long a run may wait for a lock or an open transaction, as with the API's `delta`.
PREPARE_TIMEOUT = 900.0
_LONGEST_POLL = 2.0


class Subscription(Resource):
    def __init__(self, transport: Transport, entity: str, subscriber: str, on_progress: ProgressListener) -> None:
        self.name = f"{segment(entity)}/{segment(subscriber)}"
        super().__init__(transport, f"/subscriptions/{self.name}")
        self.target = Target(transport, f"{self.path}/target", on_progress)
        self._on_progress = on_progress

    def define(self, definition: Mapping[str, Any] | None = None, /, *, reinit: bool = False, **fields: Any) -> Json:
        """Declares the whole subscription. `reinit` allows a change after which the reader must load again."""
        return self._transport.call("PUT", self.path, params={"reinit": reinit}, body={**(definition or {}), **fields})

    def register(self) -> Json:
        """Creates it with the defaults, unless it exists."""
        return self.find() or self._transport.call("PUT", self.path)

    def pause(self) -> Json:
        return self._transport.call("POST", f"{self.path}/pause")

    def resume(self) -> Json:
        return self._transport.call("POST", f"{self.path}/resume")

    def reinit(self, *, load: bool = False) -> Json:
        """Starts over. With `load`, that is a load even for a subscription that began without one."""
        return self._transport.call("POST", f"{self.path}/reinit", params={"load": load})

    def rewind(self, to_run: int) -> Json:
        """Makes this run and all later ones unconfirmed again, for a reader that was restored."""
        return self._transport.call("POST", f"{self.path}/rewind", body={"toRun": to_run})

    def runs(self, *, prepare_timeout: float = PREPARE_TIMEOUT) -> Iterator[Run]:
        """Every run that the reader needs in order to be current as of this call. Empty runs are left out."""
        self.register()
        # These need no source, and a full backlog would refuse a new run.
        yield from self.stored_runs()
        yield from self.stored_runs(through=self.run(prepare_timeout=prepare_timeout).number)

    def stored_runs(self, *, through: int | None = None) -> Iterator[Run]:
        """The unconfirmed runs, oldest first. It starts none."""
        self.require_no_target()
        for info in self._unconfirmed():
            if through is not None and info.number > through:
                return
            run = self._open(info)
            yield run
            run.require_confirmed(self.name)

    def pull(self, folder: PathLike, format: str = "parquet") -> list[Path]:
        """Saves each of `runs()` as a file, and confirms it once that is on disk."""
        format = check_format(format)
        files = []
        for run in self.runs():
            with run:
                files.append(run.save_in(folder, format))
        return files

    def recover(self) -> Run | None:
        """The oldest unconfirmed run, or else the newest stored one. It works while the source is down."""

        def ask() -> str | None:
            with self._transport.open("GET", f"{self.path}/recovery") as response:
                return response.headers.get_list("Tidemark-Run")[0] if response.status_code == 200 else None

        number = self._transport.retrying(ask)
        return None if number is None else self._open(self.run_info(int(number)))

    def history(self) -> Iterator[RunInfo]:
        """The runs, newest first."""
        return map(RunInfo.from_json, self._transport.items(f"{self.path}/runs", {"limit": 20}))

    def last_run(self) -> RunInfo | None:
        return next(self.history(), None)

    def run_info(self, number: int) -> RunInfo:
        return RunInfo.from_json(self._transport.call("GET", f"{self.path}/runs/{number}"))

    def run(
        self, *, idempotency_key: str | None = None, prepare_timeout: float = PREPARE_TIMEOUT, **request: Any
    ) -> RunInfo:
        """Extracts now, and waits until the run is stored. `request` has the API's fields, such as `type="FULL"`."""
        key = idempotency_key or uuid.uuid4().hex
        backoff = self._transport.backoff()
        while True:
            try:
                run, is_ours = self.start(key, **request)
                run = self._wait(run, prepare_timeout)
                if is_ours:
                    return run
            except RunFailed as failure:
                backoff.pause_or_raise(failure)

    def start(self, idempotency_key: str, **request: Any) -> tuple[RunInfo, bool]:
        """One step of `run`, for callers that wait by other means. The same key gives the same run.

        It gives a run and whether that is the key's. If it is not, wait for its end and call again.
        """
        last = self.last_run()
        if last and last.status == "FAILED" and not request:
            # A failed run goes on with what it set out to read. Under our key it would pass for a current one.
            self._post_run(uuid.uuid4().hex, {})
        return self._post_run(idempotency_key, request)

    def require_no_target(self) -> None:
        """A target confirms the runs, so that a reader beside it would miss rows without noticing."""
        if self.target.find():
            raise UsageError(f"{self.name} has a target, which takes its runs. Read under another subscriber name.")

    def _post_run(self, key: str, request: Json) -> tuple[RunInfo, bool]:
        headers = {"Idempotency-Key": key, "Prefer": "wait=1"}
        try:
            answer = self._transport.call("POST", f"{self.path}/runs", body=request, headers=headers)
        except Problem as problem:
            if problem.code == "RUN_ACTIVE" and problem.run is not None:
                return self.run_info(problem.run), False
            raise
        return RunInfo.from_json(answer), True

    def _wait(self, run: RunInfo, prepare_timeout: float) -> RunInfo:
        deadline = time.monotonic() + prepare_timeout
        for polls in itertools.count(1):
            if not run.live:
                break
            obstacle = run.json.get("statusReason")
            if obstacle and time.monotonic() > deadline:
                detail = f"Run {run.number} is still preparing after {prepare_timeout:g} s. {obstacle}"
                raise Problem(detail, code="PREPARE_TIMEOUT", retryable=True, run=run.number)
            activity = obstacle or f"Extracting run {run.number}"
            self._on_progress(Progress(activity, run.row_count, run.json.get("estimatedRows")))
            time.sleep(min(polls / 10, _LONGEST_POLL))
            run = self.run_info(run.number)
        return run.raise_if_failed()

    def _unconfirmed(self) -> list[RunInfo]:
        expected = self.get()["unconfirmedRuns"]
        found = []
        for run in self.history() if expected else ():
            if run.status == "COMPLETE" and not run.confirmed:
                found.append(run)
            elif run.has_content and len(found) >= expected:
                # The count alone is not enough, since more runs may have completed after it was taken.
                break
        return found[::-1]

    def _open(self, info: RunInfo) -> Run:
        return Run(self._transport, f"{self.path}/runs/{info.number}", info, self._on_progress)
