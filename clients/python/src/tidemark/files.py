"""Files that appear whole or not at all, and survive a crash of the machine."""

import glob
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tidemark.errors import UsageError

FORMATS = ("parquet", "ndjson", "csv", "excel")
_FORMAT_OF_SUFFIX = {".parquet": "parquet", ".ndjson": "ndjson", ".jsonl": "ndjson", ".csv": "csv"}

PathLike = str | os.PathLike[str]


def check_format(format: str) -> str:
    if format.lower() not in FORMATS:
        raise UsageError(f"{format!r} is not a format. Choose from {', '.join(FORMATS)}.")
    return format.lower()


def format_of(path: Path, given: str | None) -> str:
    format = given or _FORMAT_OF_SUFFIX.get(path.suffix.lower())
    if format is None:
        raise UsageError(f"Name the format, or end {path.name!r} with one of {', '.join(_FORMAT_OF_SUFFIX)}.")
    return check_format(format)


@contextmanager
def durable_file(path: Path) -> Iterator[BinaryIO]:
    _make_folder(path.parent)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    # A writer that was killed has left its draft.
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.*.part"):
        leftover.unlink(missing_ok=True)
    _sync_folder(path.parent)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    # Windows cannot open a folder.
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
