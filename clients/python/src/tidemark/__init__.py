"""The client for Tidemark: what changed in a database since you last asked, deletes included."""

from tidemark.client import Client
from tidemark.errors import Problem, RunFailed, RunNotConfirmed, TidemarkError, Unreachable, UsageError
from tidemark.model import Column, Progress, RunInfo, Schema
from tidemark.run import Run
from tidemark.subscription import Subscription

__all__ = [
    "Client",
    "Column",
    "Problem",
    "Progress",
    "Run",
    "RunFailed",
    "RunInfo",
    "RunNotConfirmed",
    "Schema",
    "Subscription",
    "TidemarkError",
    "Unreachable",
    "UsageError",
]
