"""A complete run in the hands of its reader."""

from __future__ import annotations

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


class Run:
    """A stored run. `with run:` confirms it if the block took all its rows and ended without an error."""

    def __init__(self, transport: Transport, path: str, info: RunInfo, on_progress: ProgressListener) -> None:
        self.info = info
        self.number = info.number
        #: Whether the run is all there is, so that the reader must drop what it has.
        self.replace = info.replace
        #: Why the service made this run a load by itself, if it did.
        self.healed = info.healed
        #: All records, deletes included.
        self.row_count = info.row_count
        self.schema = Schema.from_json(info.json["schema"])
        self.confirmed = info.confirmed
        self._transport = transport
        self._path = path
        self._download = Download(transport, path, info, on_progress)
        self._all_taken = info.row_count == 0

    def __repr__(self) -> str:
        return f"<Run {self.number} {self.info.type}: {self.row_count} rows>"

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if kind is None and self._all_taken:
            self.confirm()

    def rows(self) -> Iterator[Row]:
        """Each row as a dict with Python's exact types, in constant memory. A delete holds only the key."""
        decoder = RowDecoder(self.schema)
        for block in self._download.ndjson():
            yield from decoder.decode(block)
        self._all_taken = True

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        """Arrow record batches, holding one package in memory at a time."""
        for table in self._tables():
            yield from table.to_batches()
        self._all_taken = True

    def to_arrow(self) -> pyarrow.Table:
        """The whole run as one Arrow table."""
        # Only a package with a value that does not fit its type has the column _unfit.
        table = _pyarrow().concat_tables(self._tables(), promote_options="default")
        self._all_taken = True
        return table

    def save(self, path: PathLike, format: str | None = None) -> Path:
        """Writes the run to a file, in the format that its suffix names. It is on disk when this returns."""
        path = Path(path)
        format = format_of(path, format)
        with durable_file(path) as file:
            self._download.write(format, file)
        self._all_taken = True
        return path

    def save_in(self, folder: PathLike, format: str = "parquet") -> Path:
        """Saves it as `000000000007.delta.parquet` or `.replace.`, so that a run which comes again lands on itself."""
        format = check_format(format)
        kind = "replace" if self.replace else "delta"
        suffix = "csv" if format == "excel" else format
        return self.save(Path(folder, f"{self.number:012d}.{kind}.{suffix}"), format)

    def confirm(self) -> None:
        """Tells the service that the rows are safe with you, so that the run does not come again."""
        if not self._all_taken:
            raise RunNotConfirmed(f"Not all rows of run {self.number} were taken. Read them to the end first.")
        if not self.confirmed:
            self._transport.call("POST", f"{self._path}/ack")
            self.confirmed = True

    def _tables(self) -> Iterator[pyarrow.Table]:
        arrow = _pyarrow()
        for content in self._download.parquet_packages():
            yield arrow.parquet.ParquetFile(arrow.BufferReader(content)).read()


def _pyarrow() -> ModuleType:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError("Arrow needs pyarrow. Install tidemark with its extra: tidemark[arrow].") from error
    module: ModuleType = pyarrow
    return module
