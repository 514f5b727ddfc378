"""The provider. The example DAGs run in a real Airflow: its API server, scheduler and triggerer, on SQLite."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from importlib.metadata import entry_points
from pathlib import Path
from types import SimpleNamespace

import httpx
import pyarrow.parquet
import pytest
from support import ADMIN_KEY, READER_KEY, free_port, running, wait_until

from tidemark.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"


class Airflow:
    def __init__(self, home, tidemark_url):
        self.home = home
        self.port = free_port()
        self.environment = os.environ | {
            "AIRFLOW_HOME": str(home),
            "AIRFLOW__CORE__DAGS_FOLDER": str(EXAMPLES),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
            # It is noon there, so the daily schedule starts no second run.
            "AIRFLOW__CORE__DEFAULT_TIMEZONE": f"Etc/GMT{time.gmtime().tm_hour - 12:+d}",
            "AIRFLOW__CORE__PARALLELISM": "2",
            "AIRFLOW__API__BASE_URL": f"http://127.0.0.1:{self.port}",
            "AIRFLOW_CONN_TIDEMARK_DEFAULT": f"tidemark://:{ADMIN_KEY}@{tidemark_url.removeprefix('http://')}/http",
            "TIDEMARK_LANDING": str(home / "landing"),
        }

    def call(self, *arguments):
        done = subprocess.run(self._command(*arguments), env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self, *arguments):
        return running(self._command(*arguments), self.home / f"{arguments[0]}.log", env=self.environment)

    def answers(self):
        try:
            return httpx.get(f"http://127.0.0.1:{self.port}/execution/health").is_success
        except httpx.TransportError:
            return False

    def query(self, sql, *parameters):
        with closing(sqlite3.connect(self.home / "airflow.db", timeout=60)) as database:
            return database.execute(sql, parameters).fetchall()

    def await_task(self, task, state):
        """Gives the task's try number and its process."""

        def reached():
            assert not self.query("SELECT task_id FROM task_instance WHERE state = 'failed'"), f"See {self.home}."
            return self.query("SELECT try_number, pid FROM task_instance WHERE task_id = ? AND state = ?", task, state)

        return wait_until(reached)[0]

    @staticmethod
    def _command(*arguments):
        return [sys.executable, "-m", "airflow", *arguments]


@pytest.fixture
def airflow(tmp_path, proxy):
    providers = [point.value for point in entry_points(group="apache_airflow_provider")]
    assert "tidemark.airflow:provider_info" in providers, "Install the package first, as .ci/python does."
    airflow = Airflow(tmp_path, proxy.url)
    airflow.call("db", "migrate")
    airflow.call("dags", "reserialize")
    assert airflow.query("SELECT stacktrace FROM import_error") == []
    return airflow


def test_the_example_defers_survives_a_kill_and_starts_its_consumer(service, client, proxy, airflow, monkeypatch):
    monkeypatch.setenv("TIDEMARK_KEY", ADMIN_KEY)
    assert main(["apply", "-f", str(EXAMPLES / "shop.yaml"), "--url", service.url]) == 0
    assert "tidemark.airflow.hooks.TidemarkHook" in airflow.call("providers", "hooks", "--output", "json")
    airflow.call("dags", "trigger", "shop")
    lake = client.subscription("orders", "lake")
    landing = airflow.home / "landing/orders"
    stalled = proxy.inject("/rows", cut_at=0.5, stall=threading.Event())

    with ExitStack() as stack, service.connect("shop") as shop, service.connect("dwh") as dwh:
        stack.callback(stalled.stall.set)
        # The shop stands still, and neither subscription can load yet.
        with shop.transaction():
            shop.execute("LOCK TABLE orders, customers")
            stack.enter_context(airflow.start("api-server", "--host", "127.0.0.1", "--port", str(airflow.port)))
            wait_until(airflow.answers)
            stack.enter_context(airflow.start("scheduler", "--skip-serve-logs"))
            stack.enter_context(airflow.start("triggerer", "--skip-serve-logs"))
            airflow.await_task("orders_changed", "deferred")
            airflow.await_task("mirror_customers", "deferred")

        _, process = airflow.await_task("land_orders", "running")
        wait_until(lambda: stalled.struck)
        os.kill(process, signal.SIGKILL)
        assert [file.suffix for file in landing.iterdir()] == [".part"]
        assert not lake.run_info(1).confirmed

        assert airflow.await_task("land_orders", "success")[0] == 2
        assert airflow.await_task("mirror_customers", "success")[0] == 1
        airflow.await_task("report", "success")
        count = "SELECT count(*) FROM customers"
        assert dwh.execute(count).fetchone() == shop.execute(count).fetchone()

    runs = [run for run in lake.history() if run.has_content][::-1]
    files = sorted(landing.iterdir())
    assert [int(file.name.split(".")[0]) for file in files] == [run.number for run in runs]
    assert [pyarrow.parquet.read_table(file).num_rows for file in files] == [run.row_count for run in runs]
    assert runs[0].row_count == 200
    assert all(run.confirmed for run in runs)
    # Deferring started the operator's key a second time, and that gave the same run.
    assert [run.number for run in client.subscription("customers", "dwh").history()] == [1]


def test_tasks_that_do_not_defer(service, table, reader, tmp_path, monkeypatch):
    connection = {"conn_type": "tidemark", "host": service.url, "password": READER_KEY}
    monkeypatch.setenv("AIRFLOW_CONN_TIDEMARK_DEFAULT", json.dumps(connection))
    monkeypatch.setenv("AIRFLOW_CONN_WRONG", json.dumps(connection | {"password": "wrong"}))
    # Importing Airflow writes to its home.
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    from airflow.exceptions import AirflowFailException
    from airflow.sdk.execution_time.context import OutletEventAccessors

    from tidemark.airflow.hooks import TidemarkHook
    from tidemark.airflow.operators import TidemarkRunOperator
    from tidemark.airflow.sensors import TidemarkChangeSensor

    def execute(run_id):
        task = TidemarkRunOperator(
            task_id="t", subscription=reader.name, folder=str(tmp_path / "rows"), deferrable=False, poll_interval=0.1
        )
        instance = SimpleNamespace(dag_id="d", run_id=run_id, task_id="t", map_index=-1)
        return task.execute({"ti": instance, "outlet_events": OutletEventAccessors()})

    sensor = TidemarkChangeSensor(task_id="s", subscription=reader.name, deferrable=False)
    assert [TidemarkHook(name).test_connection()[0] for name in ("tidemark_default", "wrong")] == [True, False]

    first = execute("monday")
    assert not sensor.poke({})
    table.insert(6, 6)
    assert execute("monday") == first
    assert sensor.poke({})
    execute("tuesday")
    assert pyarrow.parquet.read_table(tmp_path / "rows")["id"].to_pylist() == [1, 2, 3, 4, 5, 6]

    reader.pause()
    with pytest.raises(AirflowFailException, match="SUBSCRIPTION_PAUSED"):
        execute("wednesday")
