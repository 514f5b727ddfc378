"""The values that describe a run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from tidemark.errors import RunFailed

Json = dict[str, Any]


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    array: bool
    source_type: str


@dataclass(frozen=True)
class Schema:
    """The shape of one run's rows."""

    columns: tuple[Column, ...]
    key: tuple[str, ...]
    operation_field: str
    change_time_field: str | None

    @classmethod
    def from_json(cls, json: Json) -> Self:
        columns = (Column(c["name"], c["type"], c["array"], c["sourceType"]) for c in json["columns"])
        return cls(tuple(columns), tuple(json["key"]), json["operationField"], json.get("changeTimeField"))


@dataclass(frozen=True)
class RunInfo:
    """A run at one moment. `json` has every field of the API."""

    number: int
    type: str
    status: str
    replace: bool
    row_count: int
    healed: str | None
    confirmed: bool
    json: Json = field(repr=False)

    @classmethod
    def from_json(cls, json: Json) -> Self:
        return cls(
            number=json["number"],
            type=json["type"],
            status=json["status"],
            replace=json["replace"],
            row_count=json["rows"],
            healed=json.get("healed"),
            confirmed=json.get("confirmedAt") is not None,
            json=json,
        )

    @property
    def live(self) -> bool:
        return self.status in ("PREPARING", "RUNNING")

    @property
    def has_content(self) -> bool:
        """A run without rows still has to be applied if it replaces."""
        return self.status == "COMPLETE" and (self.replace or self.row_count > 0)

    def summary(self) -> Json:
        """What a job's log or a later task wants to know."""
        kept = {name: self.json.get(name) for name in ("type", "replace", "rows", "deletes", "healed", "warnings")}
        return {"run": self.number} | kept

    def raise_if_failed(self) -> Self:
        if self.status in ("FAILED", "CANCELLED"):
            error = self.json["error"]
            raise RunFailed(error["detail"], code=error["code"], retryable=error["retryable"], run=self.number)
        return self


@dataclass(frozen=True)
class Progress:
    """How far long work has come, in rows. `total` is None where it is not known."""

    activity: str
    done: int = 0
    total: int | None = None


ProgressListener = Callable[[Progress], None]
