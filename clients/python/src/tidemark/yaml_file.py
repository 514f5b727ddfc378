"""Reads YAML without the guesses of YAML 1.1, by which NO is false, 010 is 8 and the mask NULL is nothing."""

import os
import re
from pathlib import Path
from typing import Any

import yaml

from tidemark.errors import UsageError

_VARIABLE = re.compile(r"\$\{(\w+)(?::([^}]*))?}")
_LITERALS = {"": None, "~": None, "null": None, "true": True, "false": False, "True": True, "False": False}
_NUMBER = re.compile(r"-?\d{1,19}(\.\d+)?")


def read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            root = yaml.compose(file, yaml.BaseLoader)
        return None if root is None else _value(root)
    except yaml.MarkedYAMLError as error:
        # The library's own message quotes the line, which may hold a password.
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{path}{line}: {error.context or 'not YAML'}, {error.problem}.") from None
    except yaml.YAMLError:
        raise UsageError(f"{path} is not text in UTF-8.") from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply, or an alias in it refers to itself.") from None


def _value(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node)
    text = _VARIABLE.sub(_variable, node.value)
    return text if isinstance(node, yaml.ScalarNode) and node.style else _unquoted(text)


def _mapping(node: yaml.MappingNode) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value_node in node.value:
        place = f"{key.start_mark.name}, line {key.start_mark.line + 1}"
        value = _value(value_node)
        if not isinstance(key, yaml.ScalarNode):
            raise UsageError(f"{place}: a key must be a name.")
        if key.value in own:
            raise UsageError(f"{place}: {key.value!r} is given twice.")
        if key.value == "<<":
            for base in value if isinstance(value, list) else [value]:
                if not isinstance(base, dict):
                    raise UsageError(f"{place}: only mappings can be merged.")
                merged = base | merged
        else:
            own[key.value] = value
    return merged | own


def _variable(match: re.Match[str]) -> str:
    value = os.environ.get(match[1], match[2])
    return match[0] if value is None else value


def _unquoted(text: str) -> Any:
    if number := _NUMBER.fullmatch(text):
        value = float(text) if number[1] else int(text)
        return value if str(value) == text else text
    return _LITERALS.get(text, text)
