"""Converts between the service's JSON and Python's exact types."""

import base64
import json
import re
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from tidemark.model import Schema

Row = dict[str, Any]
_Converter = Callable[[Any], Any]

_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,6}0*)?"


def _temporal(pattern: str, parse: _Converter) -> _Converter:
    """A value that Python cannot hold exactly, such as `infinity` or a tenth of a microsecond, stays text."""
    fits = re.compile(pattern).fullmatch

    def convert(text: str) -> Any:
        try:
            return parse(text) if fits(text) else text
        except ValueError:
            return text

    return convert


def _each(convert: _Converter) -> _Converter:
    def convert_all(value: Any) -> Any:
        if isinstance(value, list):
            return [convert_all(element) for element in value]
        return None if value is None else convert(value)

    return convert_all


_timestamp = _temporal(f"{_DATE}T{_TIME}Z?", datetime.fromisoformat)
_CONVERTERS: dict[str, _Converter] = {
    "INT16": int,
    "INT32": int,
    "INT64": int,
    "DECIMAL": Decimal,
    "FLOAT32": float,
    "FLOAT64": float,
    "DATE": _temporal(_DATE, date.fromisoformat),
    "TIME": _temporal(_TIME, time.fromisoformat),
    "TIMESTAMP": _timestamp,
    "TIMESTAMP_TZ": _timestamp,
    "BINARY": base64.b64decode,
}


class RowDecoder:
    def __init__(self, schema: Schema) -> None:
        self._converters = [
            (column.name, _each(convert) if column.array else convert)
            for column in schema.columns
            if (convert := _CONVERTERS.get(column.type))
        ]
        if schema.change_time_field:
            self._converters.append((schema.change_time_field, _timestamp))

    def decode(self, lines: bytes) -> list[Row]:
        """Decodes whole lines of NDJSON."""
        # Numbers are parsed as text, so that only the column's type decides what they become, and -0 keeps its sign.
        rows: list[Row] = json.loads(b"[" + lines[:-1].replace(b"\n", b",") + b"]", parse_int=str, parse_float=str)
        for name, convert in self._converters:
            for row in rows:
                if (value := row.get(name)) is not None:
                    row[name] = convert(value)
        return rows


def to_json(value: object) -> str:
    """Spells a value that JSON lacks as the service reads it, so that a row's value can go into a filter."""
    match value:
        case Decimal():
            return format(value, "f")
        case date() | time():
            return value.isoformat()
        case bytes():
            return base64.b64encode(value).decode()
        case UUID():
            return str(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent to Tidemark.")
