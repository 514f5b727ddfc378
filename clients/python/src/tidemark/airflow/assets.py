"""The assets that Tidemark's operator updates."""

from airflow.sdk import Asset

from tidemark.airflow.hooks import TidemarkHook


def tidemark_asset(subscription: str, conn_id: str = TidemarkHook.default_conn_name) -> Asset:
    """The asset of `entity/subscriber` or of a replication, for another DAG's `schedule`."""
    return Asset(f"tidemark://{conn_id}/{subscription}")
