"""The entry point."""

import os
from collections.abc import Iterator
from typing import Self

from tidemark.entity import Entity
from tidemark.errors import UsageError
from tidemark.model import Json, ProgressListener
from tidemark.replication import Replication
from tidemark.resources import Resource
from tidemark.subscription import Subscription
from tidemark.transport import Key, Transport, segment

DEFAULT_URL = "http://localhost:8080"
DEFAULT_RETRY_FOR = 60.0


class Client:
    """A connection to one Tidemark service.

    Args:
        url: By default `TIDEMARK_URL`, or else the service on this machine.
        key: An API key or a token, or a function that gives a fresh one. By default `TIDEMARK_KEY`.
        retry_for: For how many seconds a call that fails temporarily is tried again.
        timeout: For how many seconds the service may be silent.
        on_progress: Is told how far extractions and downloads have come.
    """

    def __init__(
        self,
        url: str | None = None,
        key: Key | None = None,
        *,
        retry_for: float = DEFAULT_RETRY_FOR,
        timeout: float = 300,
        on_progress: ProgressListener | None = None,
    ) -> None:
        self._transport = Transport(
            url or os.environ.get("TIDEMARK_URL") or DEFAULT_URL,
            os.environ.get("TIDEMARK_KEY") if key is None else key,
            retry_for,
            timeout,
        )
        self._on_progress = on_progress or (lambda progress: None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def entity(self, name: str) -> Entity:
        return Entity(self._transport, f"/entities/{segment(name)}")

    def subscription(self, entity: str, subscriber: str) -> Subscription:
        return Subscription(self._transport, entity, subscriber, self._on_progress)

    def named(self, name: str) -> Subscription:
        """What the command line and Airflow call `entity/subscriber`."""
        entity, slash, subscriber = name.partition("/")
        if not slash:
            raise UsageError(f"Name a subscription as entity/subscriber, such as {name}/nightly.")
        return self.subscription(entity, subscriber)

    def replication(self, name: str) -> Replication:
        return Replication(self._transport, name, self._on_progress)

    def staging_area(self, name: str) -> Resource:
        return Resource(self._transport, f"/staging-areas/{segment(name)}")

    def characteristic(self, name: str) -> Resource:
        return Resource(self._transport, f"/characteristics/{segment(name)}")

    def connections(self) -> Iterator[Json]:
        return self._transport.items("/connections")

    def tables(self, connection: str) -> Iterator[Json]:
        """A connection's tables and views, with their keys."""
        return self._transport.items(f"/connections/{segment(connection)}/tables")

    def replications(self) -> Iterator[Json]:
        return self._transport.items("/replications")

    def entities(self) -> Iterator[Json]:
        return self._transport.items("/entities")

    def subscriptions(self) -> Iterator[Json]:
        return self._transport.items("/subscriptions")

    def targets(self) -> Iterator[Json]:
        return self._transport.items("/targets")
