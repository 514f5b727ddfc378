"""The command line."""

import json

import pyarrow.parquet
import pytest
from support import ADMIN_KEY

from tidemark.cli import main


@pytest.fixture
def cli(service, monkeypatch, capsys):
    """Runs a command, checks its exit code, and gives what it printed."""
    monkeypatch.setenv("TIDEMARK_URL", service.url)
    monkeypatch.setenv("TIDEMARK_KEY", ADMIN_KEY)

    def run(*arguments, exits=0):
        code = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert code == exits, printed
        return json.loads(printed.out) if "--json" in arguments else printed

    return run


@pytest.fixture
def declare(tmp_path, table):
    def write(text):
        file = tmp_path / "tidemark.yaml"
        file.write_text(text.replace("$T", table.name), encoding="utf-8-sig", newline="\r\n")
        return file

    return write


def actions(result):
    return [(item["action"], *item["fields"]) for item in result["items"]]


def test_pull_saves_and_confirms_and_recover_saves_again(cli, table, reader, tmp_path):
    assert "000000000001.replace.parquet" in cli("pull", reader.name, tmp_path / "a/b").out
    table.sql("DELETE FROM {t} WHERE id = 2")
    [delta] = cli("pull", reader.name, tmp_path / "a/b", "--json")["items"]
    assert cli("pull", reader.name, tmp_path / "a/b").out == ""

    [recovered] = cli("--json", "recover", reader.name, tmp_path, "--format", "NDJSON")["items"]

    assert pyarrow.parquet.read_table(delta["file"]).to_pylist() == [{"_op": "D", "id": 2, "note": None}]
    assert (tmp_path / recovered["file"]).read_text() == '{"_op":"D","id":2}\n'
    assert reader.get()["unconfirmedRuns"] == 0


def test_pull_confirms_nothing_that_it_could_not_write(cli, reader, tmp_path):
    (tmp_path / "file").touch()

    assert "FILE_ERROR" in cli("pull", reader.name, tmp_path / "file", exits=1).err
    assert reader.get()["unconfirmedRuns"] == 1


def test_run_ends_when_the_rows_are_in_the_target(cli, service, client, table, reader):
    reader.register()
    client.subscription(table.name, "reader").target.define(kind="TABLE", connection="dwh", table=table.name)

    first = cli("run", reader.name, "--idempotency-key", "monday", "--json")

    with service.connect("dwh") as dwh:
        assert dwh.execute(f"SELECT count(*) FROM {table.name}").fetchone() == (5,)
        assert cli("run", reader.name, "--idempotency-key", "monday", "--json") == first
        assert cli("run", reader.name, "--json")["items"][0]["rows"] == 0
        assert cli("run", reader.name, "--full", "--json")["items"][0]["rows"] == 5
        dwh.execute(f"ALTER TABLE {table.name} ADD CHECK (id < 6)")
    table.insert(6, 6)
    assert "TARGET_ERROR" in cli("run", reader.name, exits=1).err
    assert "TARGET_ERROR" in cli("status", reader.name, exits=3).out


def test_status_and_the_controls(cli, table, reader):
    reader.define(onGap="STOP")
    cli("run", reader.name)
    cli("pause", reader.name)
    assert cli("status", reader.name).out.split()[:2] == ["NAME", "STATUS"]
    assert cli("run", reader.name, "--json", exits=1)["error"]["code"] == "SUBSCRIPTION_PAUSED"
    cli("resume", reader.name)
    table.sql("ALTER TABLE {t} DISABLE TRIGGER USER")
    cli("run", reader.name, exits=1)

    [line] = [item for item in cli("status", "--json", exits=3)["items"] if item["name"] == reader.name]
    assert (line["status"], line["unconfirmed"]) == ("NEEDS_REINIT", 1)
    assert line["problem"]

    cli("reinit", reader.name)
    assert cli("run", reader.name, "--json")["items"][0]["replace"]
    cli("status", reader.name)


def test_exit_codes_tell_usage_from_an_outage(cli, proxy):
    proxy.inject("GET", status=503)

    cli("status", "--url", proxy.url, "--retry-for", 0, exits=75)
    assert "entity/subscriber" in cli("run", "orders", exits=2).err
    assert "NOT_FOUND" in cli("run", "orders/mistyped", exits=1).err


def test_a_terminal_gets_a_progress_bar(cli, reader, tmp_path, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")

    assert "Downloading run 1" in cli("pull", reader.name, tmp_path, "--format", "csv").err


def test_export_needs_no_subscription(cli, table, tmp_path):
    cli("export", table.name, tmp_path / "ids.csv", "--column", "id")

    assert sorted((tmp_path / "ids.csv").read_text().split()) == ["1", "2", "3", "4", "5", "id"]


DECLARATIONS = """
spring.datasource.password: ${NOT_SET}
tidemark:
  connections: {shop: {url: ignored}}
  subscriptions:
    $T_v:
      mirror:
        init-mode: with_data
        filters: [{field: id, op: le, value: 4}]
        target: {kind: TABLE, connection: "${WAREHOUSE:dwh}", table: public.$T_v}
  entities:
    $T_v:
      connection: shop
      table: public.$T
      mask: {note: NULL}
      delta: {method: compare}
"""


def test_apply_plans_then_defines_in_order(cli, client, table, declare):
    file = declare(DECLARATIONS)
    assert actions(cli("apply", "-f", file, "--dry-run", "--json")) == [("create",)] * 3
    assert client.entity(f"{table.name}_v").find() is None

    assert actions(cli("apply", "-f", file, "--json")) == [("create",)] * 3
    assert actions(cli("apply", "-f", file, "--json")) == [("keep",)] * 3
    assert client.entity(f"{table.name}_v").get()["mask"] == {"note": "NULL"}

    cli("run", f"{table.name}_v/mirror")
    file = declare(DECLARATIONS.replace("filters:", "#"))
    assert actions(cli("apply", "-f", file, "--dry-run", "--json")) == [("keep",), ("update", "filters"), ("keep",)]
    refusal = cli("apply", "-f", file, exits=1).err
    assert f"REINIT_REQUIRED: subscriptions.{table.name}_v.mirror" in refusal
    cli("apply", "-f", file, "--reinit")
    assert cli("run", f"{table.name}_v/mirror", "--json")["items"][0]["rows"] == 5


def test_apply_takes_text_as_it_was_typed(cli, table, reader, declare):
    table.sql("UPDATE {t} SET note = (ARRAY['NO', '010', '1.10', '2026-01-01', 'other'])[id]")
    filters = "[{field: note, op: IN, value: [NO, 010, 1.10, 2026-01-01]}]"

    cli("apply", "-f", declare(f"subscriptions: {{$T: {{reader: {{filters: {filters}}}}}}}"))

    assert next(reader.runs()).row_count == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "declares nothing"),
        ("entities: [a]", "entities must be a mapping"),
        ("tidemark: {entitys: {}}", "'entitys' is not a section"),
        ("entities:\n  a: {}\n  a: {}", "line 3: 'a' is given twice"),
        ("entities: {a: {table: '${NOT_SET}'}}", "entities.a uses ${NOT_SET}"),
        ("password: secret: x", "line 1"),
        ("entities: &a {b: *a}", "refers to itself"),
    ],
)
def test_apply_names_a_mistake(cli, tmp_path, text, cause):
    (tmp_path / "wrong.yaml").write_text(text)

    message = cli("apply", "-f", tmp_path / "wrong.yaml", exits=2).err

    assert cause in message
    assert "secret" not in message
