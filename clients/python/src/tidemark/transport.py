"""HTTP: addresses, keys, problems and retries. Every call that the client makes is safe to repeat."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeVar

import httpx

from tidemark.errors import Problem, TidemarkError, Unreachable, UsageError
from tidemark.model import Json
from tidemark.values import to_json

Params = Mapping[str, str | int | bool]
Key = str | Callable[[], str]
T = TypeVar("T")

_LOG = logging.getLogger("tidemark")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")
# A proxy answers 502 or 504 while the service restarts.
_TEMPORARY_STATUSES = frozenset({429, 502, 503, 504})
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 10.0


def segment(name: str) -> str:
    """A name as a part of a path, in which it must not be able to lead to another route."""
    if not _NAME.fullmatch(name):
        raise UsageError(f"{name!r} is not a name. Use letters, digits, '_', '.' and '-'.")
    return name


class Backoff:
    """Paces the attempts at one piece of work, and gives up `limit` seconds after the first failure."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self.reset()

    def reset(self) -> None:
        self._deadline: float | None = None
        self._pause = _FIRST_PAUSE

    def pause_or_raise(self, error: TidemarkError) -> None:
        now = time.monotonic()
        if self._deadline is None:
            self._deadline = now + self._limit
        asked = error.retry_after if isinstance(error, Problem) else None
        pause = max(asked or 0, self._pause)
        if not _is_temporary(error) or now + pause > self._deadline:
            raise error
        _LOG.warning("%s Trying again in %g s.", error, pause)
        time.sleep(pause)
        self._pause = min(self._pause * 2, _LONGEST_PAUSE)


class Transport:
    def __init__(self, url: str, key: Key | None, retry_for: float, timeout: float) -> None:
        self._url = _service_url(url)
        self._key = key
        self._retry_for = retry_for
        # httpx would also offer zstd, but fails where one of the service's frames ends exactly with a chunk.
        self._http = httpx.Client(
            base_url=f"{self._url}/api/v1",
            headers={"Accept-Encoding": "gzip"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
        )

    def close(self) -> None:
        self._http.close()

    def backoff(self) -> Backoff:
        return Backoff(self._retry_for)

    def call(
        self,
        method: str,
        path: str,
        *,
        params: Params | None = None,
        body: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Json:
        def attempt() -> Json:
            with self.open(method, path, params=params, body=body, headers=headers) as response:
                if "json" not in response.headers.get("Content-Type", ""):
                    raise self._foreign_answer(response)
                response.read()
                answer: Json = response.json()
                return answer

        return self.retrying(attempt)

    def find(self, path: str) -> Json | None:
        try:
            return self.call("GET", path)
        except Problem as problem:
            if problem.code == "NOT_FOUND":
                return None
            raise

    def items(self, path: str, params: Params | None = None) -> Iterator[Json]:
        """All items of a list, fetched page by page as they are needed."""
        while True:
            page = self.call("GET", path, params=params)
            yield from page["items"]
            if page["next"] is None:
                return
            # Behind a proxy, the link's host and path may not be the ones that reach the service.
            params = dict(httpx.URL(page["next"]).params)

    def download(self, path: str, params: Params, file: BinaryIO, skip: int = 0) -> None:
        """Appends an answer to the file, less its first `skip` bytes. A broken attempt is taken back."""
        start = file.tell()
        # Parquet is compressed already.
        headers = {"Accept-Encoding": "identity"} if params.get("format") == "parquet" else None

        def attempt() -> None:
            file.seek(start)
            file.truncate()
            unwanted = skip
            with self.open("GET", path, params=params, headers=headers) as response:
                for chunk in response.iter_bytes():
                    file.write(chunk[unwanted:])
                    unwanted = max(0, unwanted - len(chunk))

        self.retrying(attempt)

    def retrying(self, attempt: Callable[[], T]) -> T:
        backoff = self.backoff()
        while True:
            try:
                return attempt()
            except TidemarkError as error:
                backoff.pause_or_raise(error)

    @contextmanager
    def open(
        self,
        method: str,
        path: str,
        *,
        params: Params | None = None,
        body: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[httpx.Response]:
        """One attempt, whose body is still to be read."""
        all_headers = {**self._authorization(), **(headers or {})}
        content = None
        if body is not None:
            content = json.dumps(body, default=to_json).encode()
            all_headers["Content-Type"] = "application/json"
        try:
            with self._http.stream(method, path, params=params, content=content, headers=all_headers) as response:
                if not response.is_success:
                    raise self._problem(response)
                yield response
        except httpx.RequestError as error:
            raise Unreachable(
                f"No whole answer came from {self._url} ({str(error) or type(error).__name__})."
            ) from error

    def _authorization(self) -> dict[str, str]:
        key = (self._key() if callable(self._key) else self._key or "").strip()
        if not (key.isascii() and key.isprintable()):
            # The HTTP library's own refusal would quote the key.
            raise UsageError("The key holds a line break or a character outside ASCII.")
        return {"Authorization": f"Bearer {key}"} if key else {}

    def _problem(self, response: httpx.Response) -> Problem:
        if not response.headers.get("Content-Type", "").startswith("application/problem+json"):
            return self._foreign_answer(response)
        response.read()
        problem = response.json()
        if "code" not in problem:
            return self._foreign_answer(response)
        return Problem(
            problem["detail"],
            code=problem["code"],
            retryable=problem["retryable"],
            status=response.status_code,
            run=problem.get("run"),
            retry_after=_retry_after(response),
        )

    def _foreign_answer(self, response: httpx.Response) -> Problem:
        return Problem(
            f"{self._url} answered HTTP {response.status_code}, but not as Tidemark does. Check the URL and any proxy.",
            code="UNEXPECTED_ANSWER",
            retryable=response.status_code in _TEMPORARY_STATUSES,
            status=response.status_code,
            retry_after=_retry_after(response),
        )


def _is_temporary(error: TidemarkError) -> bool:
    # A retryable 404 or 409 tells of a run that is still going, and its caller knows better how to wait for that.
    status = error.status if isinstance(error, Problem) else None
    return error.retryable and (status is None or status in _TEMPORARY_STATUSES)


def _retry_after(response: httpx.Response) -> float | None:
    seconds = response.headers.get("Retry-After", "")
    return float(seconds) if seconds.isdecimal() else None


def _service_url(typed: str) -> str:
    text = typed.strip().rstrip("/").removesuffix("/api/v1")
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
        raise UsageError("The URL must look like https://tidemark.example.com or http://localhost:8080.")
    if url.userinfo:
        raise UsageError("The URL must hold no credentials, since it shows in logs. Give the key separately.")
    return text
