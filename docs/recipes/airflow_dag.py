"""Stores what changed in Tidemark's entities as one file for each run. Any task may be retried or cleared.

Needs the Airflow connection `tidemark`: schema, host and port of the service, and the API key as its password.
"""

import os
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import requests
from airflow.decorators import dag, task
from airflow.exceptions import AirflowFailException
from airflow.hooks.base import BaseHook

ENTITIES = ["orders", "customers"]
SUBSCRIBER = "nightly"
LANDING = Path(os.environ.get("TIDEMARK_LANDING", "/data/landing"))


def post(path):
    service = BaseHook.get_connection("tidemark")
    port = f":{service.port}" if service.port else ""
    response = requests.post(
        f"{service.schema or 'http'}://{service.host}{port}/api/v1{path}",
        headers={"Authorization": f"Bearer {service.password}"} if service.password else {},
        stream=True,
        timeout=(10, 3600),
    )
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        problem = response.json()
        # AirflowFailException skips the retries, which would not help.
        failure = RuntimeError if problem["retryable"] else AirflowFailException
        raise failure(f"{problem['code']}: {problem['detail']}")
    response.raise_for_status()
    return response


def store(response, file):
    """The file appears whole or not at all: a download that breaks off raises."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".download.") as work:
        draft = Path(work, "body")
        with draft.open("wb") as out:
            out.writelines(response.iter_content(1 << 20))
            out.flush()
            os.fsync(out.fileno())
        draft.replace(file)
    folder = os.open(file.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


@dag(schedule="0 2 * * *", start_date=datetime(2026, 1, 1), catchup=False, max_active_runs=1)
def tidemark_deltas():
    @task(retries=5, retry_delay=timedelta(minutes=1), retry_exponential_backoff=True)
    def extract(entity):
        subscription = f"/subscriptions/{entity}/{SUBSCRIBER}"
        more = True
        while more:
            with post(f"{subscription}/delta?format=parquet") as delta:
                run = int(delta.headers["Tidemark-Run"])
                kind = "replace" if delta.headers["Tidemark-Replace"] == "true" else "delta"
                more = delta.headers["Tidemark-More"] == "true"
                store(delta, LANDING / entity / f"{run:012d}.{kind}.parquet")
            post(f"{subscription}/runs/{run}/ack").close()

    for entity in ENTITIES:
        extract.override(task_id=f"extract_{entity}")(entity)


tidemark_deltas()
