"""Replications in the client, on the command line and in Airflow's trigger."""

import json
import uuid
from types import SimpleNamespace
from unittest.mock import MagicMock

import pyarrow.parquet
import pytest
from support import ADMIN_KEY

from tidemark import RunNotConfirmed
from tidemark.cli import main


@pytest.fixture
def shop(service, client):
    """A replication's name, which is also that of a schema with two tables."""
    name = f"r_{uuid.uuid4().hex[:12]}"
    with service.connect("shop") as database:

        def sql(statements):
            database.execute(statements.replace("$", name))

        sql("CREATE SCHEMA $; CREATE TABLE $.a (id int PRIMARY KEY); CREATE TABLE $.b (id int PRIMARY KEY)")
        sql("INSERT INTO $.a VALUES (1), (2); INSERT INTO $.b VALUES (3)")
        replication = client.replication(name)
        fields = {"connection": "shop", "tables": [f"{name}.a", f"{name}.b"], "method": "TRIGGER"}
        yield SimpleNamespace(name=name, sql=sql, replication=replication, fields=fields)
        replication.delete()


@pytest.fixture
def items(service, monkeypatch, capsys):
    monkeypatch.setenv("TIDEMARK_KEY", ADMIN_KEY)

    def run(*arguments, exits=0):
        code = main(["--json", "--url", service.url, *map(str, arguments)])
        printed = capsys.readouterr()
        assert code == exits, printed
        return json.loads(printed.out)["items"]

    return run


def test_a_run_is_confirmed_only_when_all_its_tables_were_taken(shop, items, tmp_path):
    assert len(shop.replication.dry_run(shop.fields)["tables"]) == 2
    assert shop.replication.find() is None
    shop.replication.define(shop.fields)

    runs = shop.replication.runs()
    with next(runs) as run:
        assert [row["id"] for row in run.tables[0].rows()] == [1, 2]
    with pytest.raises(RunNotConfirmed):
        next(runs)

    shop.sql("DELETE FROM $.a WHERE id = 1")
    taken = []
    for run in shop.replication.runs():
        with run:
            taken += [(table.table[-1], table.replace, table.to_arrow()["id"].to_pylist()) for table in run.tables]
    assert taken == [("a", True, [1, 2]), ("b", True, [3]), ("a", False, [1])]

    items("reinit", shop.name, "--table", "b")
    [pulled] = items("pull", shop.name, tmp_path)
    assert pulled["file"].endswith(f"{shop.name}.b/000000000003.0001.replace.parquet")
    assert pyarrow.parquet.read_table(pulled["file"])["id"].to_pylist() == [3]
    assert shop.replication.get()["unconfirmedRuns"] == 0


def test_the_command_line_applies_runs_and_verifies(shop, items, service, tmp_path):
    file = tmp_path / "tidemark.yaml"
    declared = shop.fields | {"target": {"connection": "dwh"}, "overrides": {"b": {"target-table": "renamed"}}}
    file.write_text(json.dumps({"tidemark": {"replications": {shop.name: declared}}}))
    assert [item["action"] for _ in range(2) for item in items("apply", "-f", file)] == ["create", "keep"]

    assert items("run", shop.name)[0]["rows"] == 3
    assert [table["rows"] for table in items("tables", shop.name)] == [2, 1]
    assert f"{shop.name}.a" in [table["table"] for table in items("tables", "--connection", "shop")]
    with service.connect("dwh") as dwh:
        dwh.execute(f"DELETE FROM {shop.name}.a WHERE id = 1")
    assert [table["missing"] for table in items("verify", shop.name, exits=3)] == [1, 0]
    items("verify", shop.name, "--repair")
    items("verify", shop.name)

    assert items("pause", shop.name)[0]["status"] == "PAUSED"
    items("resume", shop.name)
    items("status", shop.name)
    shop.sql("DROP TABLE $.a")
    shop.replication.run()
    assert items("status", shop.name, exits=3)[0]["status"] == "DEGRADED"


def test_a_name_in_brackets_is_the_name(items, table, client, tmp_path):
    name = f"a.{table.name}"
    client.entity(name).define(connection="shop", table=table.name, delta={"method": "TRIGGER"})
    (tmp_path / "a.yaml").write_text(f'subscriptions: {{"[{name}]": {{nightly: {{}}}}}}')

    items("apply", "-f", tmp_path / "a.yaml")

    assert client.subscription(name, "nightly").find()


def test_every_try_of_the_operator_gets_the_same_run(shop, client, service, monkeypatch, tmp_path):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    connection = {"conn_type": "tidemark", "host": service.url, "password": ADMIN_KEY}
    monkeypatch.setenv("AIRFLOW_CONN_TIDEMARK_DEFAULT", json.dumps(connection))
    # Airflow reads its settings when it is imported.
    from tidemark.airflow.operators import TidemarkRunOperator

    shop.replication.define(shop.fields)
    operator = TidemarkRunOperator(
        task_id="t", replication=shop.name, folder=str(tmp_path / "out"), deferrable=False, poll_interval=0.1
    )
    task = SimpleNamespace(dag_id="d", run_id="r", task_id="t", map_index=-1)
    context = {"ti": task, "outlet_events": MagicMock()}

    tries = [operator.execute(context) for _ in range(2)]

    assert [(each["run"], each["rows"]) for each in tries] == [(1, 3), (1, 3)]
    assert len(list(tmp_path.glob("out/*/*.replace.parquet"))) == 2
    assert shop.replication.get()["unconfirmedRuns"] == 0
