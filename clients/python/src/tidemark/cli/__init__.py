"""The `tidemark` command."""

from tidemark.cli.program import main

__all__ = ["main"]
