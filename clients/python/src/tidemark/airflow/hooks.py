"""The connection type `tidemark`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from airflow.exceptions import AirflowFailException
from airflow.sdk import BaseHook, Connection

from tidemark.client import Client
from tidemark.errors import TidemarkError


class TidemarkHook(BaseHook):
    """Gives a `Client` for a connection, whose host is the service's URL and whose password is the key."""

    conn_name_attr = "tidemark_conn_id"
    default_conn_name = "tidemark_default"
    conn_type = "tidemark"
    hook_name = "Tidemark"

    def __init__(self, tidemark_conn_id: str = default_conn_name) -> None:
        super().__init__()
        self.tidemark_conn_id = tidemark_conn_id

    def get_conn(self) -> Client:
        return _client(self.get_connection(self.tidemark_conn_id))

    async def aget_conn(self) -> Client:
        return _client(await self.aget_connection(self.tidemark_conn_id))

    @contextmanager
    def session(self) -> Iterator[Client]:
        """A client for a task. A failure that no retry would cure fails the task at once."""
        try:
            with self.get_conn() as client:
                yield client
        except TidemarkError as error:
            if error.retryable:
                raise
            raise AirflowFailException(str(error)) from error

    def test_connection(self) -> tuple[bool, str]:
        try:
            with _client(self.get_connection(self.tidemark_conn_id), retry_for=0) as client:
                next(client.entities(), None)
        except TidemarkError as error:
            return False, str(error)
        return True, "Tidemark answers, and accepts the key."

    @classmethod
    def get_ui_field_behaviour(cls) -> dict[str, Any]:
        return {
            "hidden_fields": ["login", "schema", "port", "extra"],
            "relabeling": {"host": "URL", "password": "API key"},
            "placeholders": {"host": "https://tidemark.example.com"},
        }


def _client(connection: Connection, **options: Any) -> Client:
    host = connection.host or ""
    # A connection that was written as a URI has its address in parts.
    url = host if "://" in host else f"{connection.schema or 'https'}://{host}"
    if connection.port:
        url = f"{url.rstrip('/')}:{connection.port}"
    return Client(url, connection.password or "", **options)
