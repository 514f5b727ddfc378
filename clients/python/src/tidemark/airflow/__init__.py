"""The provider for Airflow 3. Airflow loads this module while it starts, so it imports nothing of Airflow's."""

from typing import Any


def provider_info() -> dict[str, Any]:
    return {
        "package-name": "tidemark",
        "name": "Tidemark",
        "description": "Runs Tidemark's replications and subscriptions, and waits for changes.",
        "connection-types": [{"connection-type": "tidemark", "hook-class-name": "tidemark.airflow.hooks.TidemarkHook"}],
    }
