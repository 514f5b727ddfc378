"""A complete run in the hands of its reader."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType, TracebackType
from typing import TYPE_CHECKING, Self

from tidemark.download import Download
from tidemark.errors import RunNotConfirmed
from tidemark.files import PathLike, check_format, durable_file, format_of
from tidemark.model import ProgressListener, RunInfo, Schema
from tidemark.transport import Transport
from tidemark.values import Row, RowDecoder

if TYPE_CHECKING:
    import pyarrow


class Confirmable(ABC):
    """`with run:` confirms a run if the block took all its rows and ended without an error."""

    def __init__(self, transport: Transport, path: str, number: int, *, confirmed: bool) -> None:
        self.number = number
        self.confirmed = confirmed
        self._transport = transport
        self._path = path

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if kind is None and self._is_read():
            self.confirm()

    def confirm(self) -> None:
        """Tells the service that the rows are safe with you, so that the run does not come again."""
        if not self._is_read():
            raise RunNotConfirmed(f"Not all rows of run {self.number} were taken. Read them to the end first.")
        if not self.confirmed:
            self._transport.call("POST", f"{self._path}/ack")
            self.confirmed = True

    def require_confirmed(self, owner: str) -> None:
        if not self.confirmed:
            raise RunNotConfirmed(
                f"Run {self.number} of {owner} was not confirmed, and will come again."
                " Take all its rows inside `with run:`."
            )

    @abstractmethod
    def _is_read(self) -> bool: ...


class StoredRows:
    """The rows of one run, or of one table in a replication's run."""

    def __init__(self, transport: Transport, path: str, info: RunInfo, on_progress: ProgressListener) -> None:
        self.info = info
        #: Whether the run is all there is, so that the reader must drop what it has.
        self.replace = info.replace
        #: Why the service made this run a load by itself, if it did.
        self.healed = info.healed
        #: All records, deletes included.
        self.row_count = info.row_count
        self.schema = Schema.from_json(info.json["schema"])
        self._download = Download(transport, path, info, on_progress)
        #: Whether the rows have been read to their end.
        self.all_taken = info.row_count == 0

    def rows(self) -> Iterator[Row]:
        """Each row as a dict with Python's exact types, in constant memory. A delete holds only the key."""
        decoder = RowDecoder(self.schema)
        for block in self._download.ndjson():
            yield from decoder.decode(block)
        self.all_taken = True

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        """Arrow record batches, holding one package in memory at a time."""
        for table in self._tables():
            yield from table.to_batches()
        self.all_taken = True

    def to_arrow(self) -> pyarrow.Table:
        """The whole run as one Arrow table."""
        # Only a package with a value that does not fit its type has the column _unfit.
        table = _pyarrow().concat_tables(self._tables(), promote_options="default")
        self.all_taken = True
        return table

    def save(self, path: PathLike, format: str | None = None) -> Path:
        """Writes the run to a file, in the format that its suffix names. It is on disk when this returns."""
        path = Path(path)
        format = format_of(path, format)
        with durable_file(path) as file:
            self._download.write(format, file)
        self.all_taken = True
        return path

    def _save_as(self, folder: PathLike, stem: str, format: str) -> Path:
        format = check_format(format)
        kind = "replace" if self.replace else "delta"
        suffix = "csv" if format == "excel" else format
        return self.save(Path(folder, f"{stem}.{kind}.{suffix}"), format)

    def _tables(self) -> Iterator[pyarrow.Table]:
        arrow = _pyarrow()
        for content in self._download.parquet_packages():
            yield arrow.parquet.ParquetFile(arrow.BufferReader(content)).read()


class Run(StoredRows, Confirmable):
    """A stored run of a subscription."""

    def __init__(self, transport: Transport, path: str, info: RunInfo, on_progress: ProgressListener) -> None:
        StoredRows.__init__(self, transport, path, info, on_progress)
        Confirmable.__init__(self, transport, path, info.number, confirmed=info.confirmed)

    def __repr__(self) -> str:
        return f"<Run {self.number} {self.info.type}: {self.row_count} rows>"

    def save_in(self, folder: PathLike, format: str = "parquet") -> Path:
        """Saves it as `000000000007.delta.parquet` or `.replace.`, so that a run which comes again lands on itself."""
        return self._save_as(folder, f"{self.number:012d}", format)

    def _is_read(self) -> bool:
        return self.all_taken


def _pyarrow() -> ModuleType:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError("Arrow needs pyarrow. Install tidemark with its extra: tidemark[arrow].") from error
    module: ModuleType = pyarrow
    return module
