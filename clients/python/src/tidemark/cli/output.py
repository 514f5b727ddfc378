"""Results go to standard output, as a table or as JSON. Progress and messages go to standard error."""

import json
import logging
import sys
from collections.abc import Sequence
from typing import Any

from rich import progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from tidemark.model import Json, Progress

# A pipe has no width, and its lines must not be folded.
_PIPE_WIDTH = 100_000


class Output(logging.Handler):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json
        self._messages = Console(stderr=True, soft_wrap=True)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=self._messages,
            transient=True,
            redirect_stdout=False,
        )
        self._activity: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.message(record.getMessage())

    def message(self, text: str) -> None:
        self._messages.print(Text(text))

    def show_progress(self, state: Progress) -> None:
        if not self._messages.is_terminal:
            return
        if state.activity != self._activity:
            self.end_progress()
            self._activity = state.activity
            self._bar.add_task(state.activity, total=None)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=state.done, total=state.total)

    def end_progress(self) -> None:
        if self._activity is not None:
            self._activity = None
            self._bar.stop()
            self._bar.remove_task(self._bar.task_ids[0])

    def result(self, items: Sequence[Json], columns: Sequence[str], error: Json | None) -> None:
        """With an error, the items are what had been done before it."""
        self.end_progress()
        if self._as_json:
            print(json.dumps({"items": items, "error": error}, indent=2))
        elif items:
            shown = [name for name in columns if any(_cell(item.get(name)) for item in items)]
            table = Table(*(Column(name.upper(), overflow="fold") for name in shown), box=None, pad_edge=False)
            for item in items:
                table.add_row(*(Text(_cell(item.get(name))) for name in shown))
            Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH).print(table)
        if error:
            self.message(f"tidemark: {error['code']}: {error['detail']}")


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(value)
    return "" if value is None else str(value)
