"""Entities: what can be extracted."""

from collections.abc import Sequence
from pathlib import Path

from tidemark.files import PathLike, durable_file, format_of
from tidemark.model import Json
from tidemark.resources import Resource


class Entity(Resource):
    def authorization(self) -> list[Json]:
        """Each privilege that the delta method needs, whether it is held, and its GRANT."""
        return list(self._transport.items(f"{self.path}/authorization"))

    def export(self, path: PathLike, format: str | None = None, columns: Sequence[str] = ()) -> Path:
        """Writes the rows as they are now to a file, with no subscription."""
        path = Path(path)
        params = {"format": format_of(path, format)}
        if columns:
            params["columns"] = ",".join(columns)
        with durable_file(path) as file:
            self._transport.download(f"{self.path}/export", params, file)
        return path
