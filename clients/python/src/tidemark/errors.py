"""What the client raises."""


class TidemarkError(Exception):
    """The base of all errors here. If it is `retryable`, the same call can succeed later by itself."""

    code = "ERROR"
    retryable = False

    @property
    def detail(self) -> str:
        """The cause and the remedy, for a person."""
        return str(self.args[0])

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


class Problem(TidemarkError):
    """The service refused a call. Branch on `code`, which never changes."""

    def __init__(
        self,
        detail: str,
        *,
        code: str = "ERROR",
        retryable: bool = False,
        status: int | None = None,
        run: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(detail)
        self.code = code
        self.retryable = retryable
        self.status = status
        self.run = run
        self.retry_after = retry_after


class RunFailed(Problem):
    """A run failed or was cancelled while the client waited for it."""


class Unreachable(TidemarkError):
    """The service did not answer, or the connection broke."""

    code = "UNREACHABLE"
    retryable = True


class RunNotConfirmed(TidemarkError):
    """A run cannot be confirmed or passed over, because its rows may not be safe with the reader."""

    code = "RUN_NOT_CONFIRMED"


class UsageError(TidemarkError, ValueError):
    """An argument or a file of declarations is wrong."""

    code = "USAGE"
