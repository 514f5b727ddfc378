"""What all things that the API names have in common."""

from collections.abc import Mapping
from typing import Any

from tidemark.model import Json
from tidemark.transport import Transport


class Resource:
    """Something that is declared with PUT. Definitions and answers have the API's own field names."""

    def __init__(self, transport: Transport, path: str) -> None:
        self._transport = transport
        self.path = path

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path}>"

    def define(self, definition: Mapping[str, Any] | None = None, /, **fields: Any) -> Json:
        """Declares the whole thing, so a field that is left out gets its default."""
        return self._transport.call("PUT", self.path, body={**(definition or {}), **fields})

    def get(self) -> Json:
        return self._transport.call("GET", self.path)

    def find(self) -> Json | None:
        """Like `get`, but None if it does not exist."""
        return self._transport.find(self.path)

    def delete(self) -> None:
        self._transport.call("DELETE", self.path)
