"""The runs of a replication."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import quote

from tidemark.errors import RunFailed
from tidemark.files import PathLike
from tidemark.model import Json, ProgressListener, RunInfo
from tidemark.run import Confirmable, StoredRows
from tidemark.transport import Transport


@dataclass(frozen=True)
class ReplicationRunInfo:
    """A run at one moment. `json` has every field of the API."""

    number: int
    status: str
    #: The tables that could not be read.
    left_out: list[str]
    json: Json = field(repr=False)

    @classmethod
    def from_json(cls, json: Json) -> Self:
        return cls(json["number"], json["status"], json["leftOut"], json)

    @property
    def live(self) -> bool:
        return self.status in ("PREPARING", "RUNNING")

    def summary(self) -> Json:
        """What a job's log or a later task wants to know."""
        tables = len({part["table"] for part in self.json["tables"]})
        kept = {name: self.json.get(name) for name in ("rows", "asOf", "leftOut")}
        return {"run": self.number, "tables": tables} | kept

    def raise_if_failed(self) -> Self:
        if error := self.json.get("error"):
            raise RunFailed(error["detail"], code=error["code"], retryable=error["retryable"], run=self.number)
        return self


class TableRows(StoredRows):
    """The rows of one table in a run."""

    def __init__(self, transport: Transport, path: str, table: str, stem: str, on_progress: ProgressListener) -> None:
        super().__init__(transport, path, RunInfo.from_json(transport.call("GET", path)), on_progress)
        self.table = table
        self._stem = stem

    def __repr__(self) -> str:
        return f"<TableRows {self.table}: {self.row_count} rows>"

    def save_in(self, folder: PathLike, format: str = "parquet") -> Path:
        """Saves them as `public.orders/000000000007.0001.delta.parquet`, with the run and their place in it."""
        # A table's name may hold a slash, and must not lead out of the folder.
        return self._save_as(Path(folder, quote(self.table, safe="")), self._stem, format)


class ReplicationRun(Confirmable):
    """A stored run, which is confirmed for all its tables at once."""

    def __init__(
        self, transport: Transport, path: str, info: ReplicationRunInfo, on_progress: ProgressListener
    ) -> None:
        super().__init__(transport, path, info.number, confirmed=info.json.get("confirmedAt") is not None)
        self.info = info
        self.left_out = info.left_out
        self.row_count: int = info.json["rows"]
        self._on_progress = on_progress

    def __repr__(self) -> str:
        return f"<ReplicationRun {self.number}: {self.row_count} rows>"

    @cached_property
    def tables(self) -> list[TableRows]:
        """Those with changes, in the order to apply. A table may come more than once."""
        places: Counter[str] = Counter()
        tables = []
        for part in self.info.json["tables"]:
            table = part["table"]
            places[table] += 1
            path = part["href"].removeprefix("/api/v1").removesuffix("/rows")
            stem = f"{self.number:012d}.{places[table]:04d}"
            tables.append(TableRows(self._transport, path, table, stem, self._on_progress))
        return tables

    def save_in(self, folder: PathLike, format: str = "parquet") -> list[Path]:
        """Saves each table's rows in a folder of its name."""
        return [table.save_in(folder, format) for table in self.tables]

    def _is_read(self) -> bool:
        return all(table.all_taken for table in self.tables)
