"""Targets: tables that the service itself keeps up to date."""

import time

from tidemark.model import Json, Progress, ProgressListener
from tidemark.resources import Resource
from tidemark.transport import Transport

_POLL_SECONDS = 1


class Target(Resource):
    def __init__(self, transport: Transport, path: str, on_progress: ProgressListener) -> None:
        super().__init__(transport, path)
        self._on_progress = on_progress

    def try_apply(self, through: int) -> bool:
        """Has the complete runs applied, and tells within seconds whether this run is in. A refusal is raised."""
        target: Json = self._transport.call("POST", f"{self.path}/apply", headers={"Prefer": "wait=2"})
        self._on_progress(Progress(target.get("waitingFor") or f"Applying run {through}"))
        return target["status"] == "CURRENT" or int(target.get("appliedRun") or 0) >= through

    def apply(self, through: int) -> None:
        """Waits until this run and all before it are in the target."""
        while not self.try_apply(through):
            time.sleep(_POLL_SECONDS)
