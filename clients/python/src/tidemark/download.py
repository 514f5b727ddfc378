"""Downloads of a complete run that go on where a broken connection left them."""

import io
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from tidemark.errors import TidemarkError, Unreachable
from tidemark.model import Progress, ProgressListener, RunInfo
from tidemark.transport import Transport


class Download:
    def __init__(self, transport: Transport, path: str, run: RunInfo, on_progress: ProgressListener) -> None:
        self._transport = transport
        self._path = path
        self._run = run
        self._on_progress = on_progress

    def ndjson(self) -> Iterator[bytes]:
        """Blocks of whole lines. After a break it asks for what lies behind the last line that it gave."""
        backoff = self._transport.backoff()
        received = 0
        while received < self._run.row_count:
            params = {"format": "ndjson", "after": self._offset_of(received)}
            try:
                with self._transport.open("GET", f"{self._path}/rows", params=params) as response:
                    for block in _whole_lines(response.iter_bytes()):
                        received += block.count(b"\n")
                        backoff.reset()
                        self._report(received)
                        yield block
                if received < self._run.row_count:
                    raise Unreachable(f"The download ended after {received} of {self._run.row_count} rows.")
            except TidemarkError as error:
                backoff.pause_or_raise(error)

    def parquet_packages(self) -> Iterator[bytes]:
        """One Parquet file for each package. A run without rows gives one that has only the columns."""
        for path in self._package_paths() if self._run.row_count else [f"{self._path}/rows"]:
            yield self._fetch(path, format="parquet")

    def write(self, format: str, file: BinaryIO) -> None:
        if format == "ndjson":
            file.writelines(self.ndjson())
        elif format == "parquet":
            # A Parquet file cannot be continued, so a broken one starts again.
            self._on_progress(Progress(f"Downloading run {self._run.number}"))
            self._transport.download(f"{self._path}/rows", {"format": format}, file)
        else:
            # Every package comes with the header, which is all that lies behind the last one.
            header = self._fetch(f"{self._path}/rows", format=format, after=f"{self._run.json['packages'] + 1}:0")
            file.write(header)
            for path in self._package_paths():
                self._transport.download(path, {"format": format}, file, skip=len(header))

    def _fetch(self, path: str, **params: str) -> bytes:
        content = io.BytesIO()
        self._transport.download(path, params, content)
        return content.getvalue()

    def _package_paths(self) -> Iterator[str]:
        done = 0
        for package in self._transport.items(f"{self._path}/packages"):
            yield f"{self._path}/packages/{package['number']}"
            done += package["rows"]
            self._report(done)

    def _offset_of(self, rows: int) -> str:
        """The place behind so many rows, as package:record."""
        if rows:
            for package in self._transport.items(f"{self._path}/packages"):
                if rows <= package["rows"]:
                    return f"{package['number']}:{rows}"
                rows -= package["rows"]
            raise TidemarkError(f"The packages of run {self._run.number} hold fewer rows than were sent.")
        return "1:0"

    def _report(self, rows: int) -> None:
        self._on_progress(Progress(f"Downloading run {self._run.number}", rows, self._run.row_count))


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1
        if end:
            yield b"".join([*unfinished, chunk[:end]])
            unfinished.clear()
        unfinished.append(chunk[end:])
