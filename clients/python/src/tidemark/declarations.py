"""Definitions that are kept in a file, with the API's fields."""

import difflib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tidemark import yaml_file
from tidemark.client import Client
from tidemark.errors import UsageError
from tidemark.model import Json
from tidemark.replication import Replication
from tidemark.resources import Resource
from tidemark.subscription import Subscription

# In the order in which they depend on each other. Subscriptions and their targets follow.
_NAMED_KINDS: dict[str, Callable[[Client, str], Resource]] = {
    "replications": Client.replication,
    "entities": Client.entity,
    "stagingAreas": Client.staging_area,
    "characteristics": Client.characteristic,
}
_SECTIONS = [*_NAMED_KINDS, "subscriptions"]

# What a PUT gives to a field that the file leaves out, so that a plan shows what would be taken away.
_DEFAULTS: dict[str, Json] = {
    "entities": {"mask": None, "decimals": None},
    "subscriptions": {
        **dict.fromkeys(["columns", "filters", "initFilters", "startPointer", "changeTimeField", "schedule"]),
        "initMode": "WITH_DATA",
        "operationField": "_op",
        "onGap": "HEAL",
        "retention": "72h",
        "spill": True,
    },
}


@dataclass(frozen=True)
class Change:
    action: Literal["create", "update", "keep"]
    fields: list[str]


@dataclass(frozen=True)
class Declaration:
    #: Its place in the file, such as `subscriptions.orders.nightly`.
    name: str
    resource: Resource
    fields: Json
    defaults: Json

    def plan(self) -> Change:
        """Compares with what the service holds. Only a replication is checked against its source by this."""
        if isinstance(self.resource, Replication):
            return _plan_replication(self.resource, self.fields)
        stored = self.resource.find()
        if stored is None:
            return Change("create", [])
        wanted = self.defaults | self.fields
        differing = [field for field, value in wanted.items() if not _agrees(value, stored.get(field), field)]
        return Change("update" if differing else "keep", differing)

    def apply(self, *, reinit: bool = False) -> Json:
        if isinstance(self.resource, Subscription):
            return self.resource.define(self.fields, reinit=reinit)
        return self.resource.define(self.fields)


def _plan_replication(replication: Replication, fields: Json) -> Change:
    # The service's dry run spells the definition as it would be stored, with every default.
    planned = replication.dry_run(fields)["definition"]
    if (stored := replication.find()) is None:
        return Change("create", [])
    held = stored["definition"]
    differing = [field for field in planned | held if planned.get(field) != held.get(field)]
    return Change("update" if differing else "keep", differing)


def load(client: Client, path: Path) -> list[Declaration]:
    """The file's declarations, in the order in which they can be applied."""
    sections = _sections(_mapping(yaml_file.read(path), str(path)))
    declarations = [
        _declare(kind, f"{kind}.{name}", resource(client, _unbracketed(name)), fields)
        for kind, resource in _NAMED_KINDS.items()
        for name, fields in sections.get(kind, {}).items()
    ]
    declarations += _subscriptions(client, sections.get("subscriptions", {}))
    if not declarations:
        raise UsageError(f"{path} declares nothing. Use the sections {', '.join(_SECTIONS)}.")
    return declarations


def _sections(root: Json) -> dict[str, Json]:
    """In the service's own settings the sections stand under `tidemark`, among others that are not ours."""
    settings = _mapping(root.get("tidemark"), "tidemark") | {
        key.removeprefix("tidemark."): value for key, value in root.items() if key.startswith("tidemark.")
    }
    sections = {}
    for key, value in (settings or root).items():
        name = _camel_case(key)
        if name in _SECTIONS:
            sections[name] = _mapping(value, key)
        elif not settings or difflib.get_close_matches(name.partition(".")[0], _SECTIONS, cutoff=0.75):
            raise UsageError(f"{key!r} is not a section. Use {', '.join(_SECTIONS)}, with the names nested in them.")
    return sections


def _subscriptions(client: Client, entities: Json) -> Iterator[Declaration]:
    for entity, subscribers in entities.items():
        for subscriber, settings in _mapping(subscribers, f"subscriptions.{entity}").items():
            name = f"subscriptions.{entity}.{subscriber}"
            subscription = client.subscription(_unbracketed(entity), _unbracketed(subscriber))
            fields = dict(_mapping(settings, name))
            target = fields.pop("target", None)
            yield _declare("subscriptions", name, subscription, fields)
            if target is not None:
                yield _declare("targets", f"{name}.target", subscription.target, target)


def _declare(kind: str, name: str, resource: Resource, typed: Any) -> Declaration:
    fields = _fields(typed, name)
    if "delta" in fields:
        fields["delta"] = _fields(fields["delta"], f"{name}.delta")
    if kind == "replications" and fields.get("overrides"):
        overrides = _mapping(fields["overrides"], f"{name}.overrides")
        fields["overrides"] = {table: _override(own, f"{name}.overrides.{table}") for table, own in overrides.items()}
    if variable := re.search(r"\$\{\w+}", json.dumps(fields)):
        raise UsageError(f"{name} uses {variable[0]}, which is not set.")
    return Declaration(name, resource, fields, _DEFAULTS.get(kind, {}))


def _override(typed: Any, name: str) -> Json:
    fields = _fields(typed, name)
    return fields | {"delta": _fields(fields["delta"], f"{name}.delta")} if "delta" in fields else fields


def _unbracketed(name: str) -> str:
    """The service's settings need brackets around a name with a dot."""
    return name[1:-1] if name.startswith("[") and name.endswith("]") else name


def _fields(value: Any, name: str) -> Json:
    return {_camel_case(field): content for field, content in _mapping(value, name).items()}


def _mapping(value: Any, name: str) -> Json:
    if value is not None and not isinstance(value, dict):
        raise UsageError(f"{name} must be a mapping of names to values.")
    return value or {}


def _camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda match: match[1].upper(), name)


def _agrees(declared: Any, stored: Any, field: str) -> bool:
    """The service fills in defaults, and writes enum values in capitals."""
    if declared in (None, [], {}):
        return stored in (None, [], {})
    if isinstance(declared, dict) and isinstance(stored, dict):
        # Only these have defaults inside. Elsewhere a name that is left out, as in a mask, is a change.
        names = declared.keys() if field in ("delta", "schedule") else declared.keys() | stored.keys()
        return all(_agrees(declared.get(name), stored.get(name), name) for name in names)
    if isinstance(declared, list) and isinstance(stored, list):
        return len(declared) == len(stored) and all(_agrees(a, b, field) for a, b in zip(declared, stored, strict=True))
    return declared == stored or (field != "value" and str(declared).upper() == str(stored))
