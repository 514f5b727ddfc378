"""The client for Tidemark: what changed in a database since you last asked, deletes included."""

from tidemark.client import Client
from tidemark.errors import Problem, RunFailed, RunNotConfirmed, TidemarkError, Unreachable, UsageError
from tidemark.model import Column, Progress, RunInfo, Schema
from tidemark.replication import Replication
from tidemark.replication_run import ReplicationRun, ReplicationRunInfo, TableRows
from tidemark.run import Run
from tidemark.subscription import Subscription

__all__ = [
    "Client",
    "Column",
    "Problem",
    "Progress",
    "Replication",
    "ReplicationRun",
    "ReplicationRunInfo",
    "Run",
    "RunFailed",
    "RunInfo",
    "RunNotConfirmed",
    "Schema",
    "Subscription",
    "TableRows",
    "TidemarkError",
    "Unreachable",
    "UsageError",
]
