"""The service's Iceberg tables as PyIceberg reads them, in a folder and in SeaweedFS. It shares no code with us."""

import json
import uuid
from pathlib import Path

import pytest
from pyiceberg.exceptions import NoSuchTableError, UnauthorizedError
from pyiceberg.table import StaticTable
from support import ADMIN_KEY, STRANGER_KEY, wait_until

pytest_plugins = ["lake"]


@pytest.mark.parametrize(
    "target",
    [{}, {"write": "COPY"}, {"partitionBy": ["bucket(3, id)"]}, {"connection": "bucket"}],
    ids=["deletes", "copy", "partitions", "s3"],
)
def test_it_equals_the_source_after_deltas_key_changes_compaction_and_a_heal(feed, target, request):
    if "connection" in target:
        request.getfixturevalue("seaweed")
    feed.table.insert(6, 300)
    feed.put_target(**target).raise_for_status()
    feed.load()
    for n in range(1, 9):
        feed.load(
            f"UPDATE {{t}} SET note = 'v{n}' WHERE id IN (1, {n + 100}); UPDATE {{t}} SET id = -id WHERE id = {n + 9}"
        )
        assert feed.read() == feed.source()
    last = feed.load("DELETE FROM {t} WHERE id BETWEEN 200 AND 205")
    table = feed.catalog().load_table(feed.name)
    if "write" in target:
        assert {snapshot.summary["total-delete-files"] for snapshot in table.snapshots()} == {"0"}
    else:
        assert "replace" in [snapshot.summary.operation.value for snapshot in table.snapshots()]
    assert feed.read(row_filter="id = 1") == [(1, "v8")]
    from_file = StaticTable.from_metadata(last["metadataLocation"], table.io.properties).scan().to_arrow().sort_by("id")
    assert [tuple(row.values()) for row in from_file.to_pylist()] == feed.source()

    feed.load(
        "ALTER TABLE {t} DISABLE TRIGGER USER; DELETE FROM {t} WHERE id > 250; ALTER TABLE {t} ENABLE TRIGGER USER"
    )
    assert feed.read() == feed.source()


def test_values_are_exact(feed):
    feed.table.sql("""
        ALTER TABLE {t} ADD b bool, ADD big bigint, ADD small numeric(5,2), ADD wide numeric(38,10), ADD f float8,
            ADD day date, ADD "a time" time, ADD local timestamp, ADD zoned timestamptz, ADD u uuid, ADD raw bytea,
            ADD list text[], ADD j json, ADD free numeric, ADD never date;
        UPDATE {t} SET note = E'Grüße "🚚"\\n', b = true, big = 9007199254740993, small = -999.99,
            wide = -1234567890123456789012345678.0123456789, f = 0.30000000000000004, day = '0001-01-01',
            "a time" = '23:59:59.999999', local = '1969-12-31 23:59:59.000001', zoned = '2024-03-31 02:30:00.25+05:45',
            u = 'f47ac10b-58cc-4372-a567-0e02b2c3d479', raw = '\\x00ff', list = '{a,NULL,""}', j = '{"a": 1.10}',
            free = 1.000000000000000000000000000000000000000010, never = 'infinity' WHERE id = 1
    """)
    feed.put_target().raise_for_status()
    feed.load()
    feed.load("UPDATE {t} SET list = '{}' WHERE id = 2")

    plain = ["id", "note", "b", "big", "small", "wide", "f", "day", "local", "zoned", "raw", "list"]
    query = ", ".join(f'"{name}"' for name in plain)
    expected = feed.table.sql(f'SELECT {query}, "a time"::text, j::text, free::text FROM {{t}} ORDER BY id').fetchall()
    assert feed.read(*plain, "a time", "j", "free") == expected
    _, identifier, never, unfit = feed.read("id", "u", "never", "_unfit")[0]
    assert (identifier, never) == (uuid.UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479"), None)
    assert json.loads(unfit) == {"never": "infinity"}


def test_history_keeps_old_versions_through_a_wider_key(feed):
    feed.put_target(mode="HISTORY").raise_for_status()
    feed.load("DELETE FROM {t} WHERE id > 2; UPDATE {t} SET note = 'old'")
    feed.load("ALTER TABLE {t} ALTER id TYPE bigint; UPDATE {t} SET note = 'new' WHERE id = 1")

    assert feed.read("id", "note", row_filter="valid_to IS NULL") == feed.source()
    [(_, note, closed)] = feed.read("id", "note", "valid_to", row_filter="valid_to IS NOT NULL")
    assert (note, [(closed,)]) == ("old", feed.read("valid_from", row_filter="note = 'new'"))


def test_the_catalog_shows_a_caller_its_own_tables_and_takes_no_writes(feed):
    feed.put_target().raise_for_status()
    feed.load()

    assert ("shop", feed.table.name) in feed.catalog().list_tables("shop")
    assert feed.catalog(STRANGER_KEY).list_namespaces() == []
    with pytest.raises(NoSuchTableError):
        feed.catalog(STRANGER_KEY).load_table(feed.name)
    with pytest.raises(UnauthorizedError):
        feed.catalog("wrong")
    with pytest.raises(NotImplementedError):
        feed.catalog(ADMIN_KEY).drop_table(feed.name)
    path = f"{feed.service.url}/iceberg/v1/lake/namespaces/shop/tables/{feed.table.name}"
    assert feed.api.delete(path).status_code == 405


def test_a_bucket_that_is_missing_or_refuses_us_is_named(feed, seaweed):
    assert "does not exist" in feed.put_target("absent").json()["detail"]
    assert "refuses us" in feed.put_target("refusing").json()["detail"]


def test_a_run_stays_unconfirmed_while_the_storage_fails(feed):
    feed.put_target().raise_for_status()
    feed.load()
    data = Path(feed.catalog().load_table(feed.name).location().removeprefix("file://"), "data")
    away = data.rename(data.with_name("away"))
    data.touch()
    feed.table.sql("INSERT INTO {t} VALUES (6, 'late')")
    feed.api.post(f"{feed.path}/runs", json={}).raise_for_status()

    assert feed.api.post(f"{feed.path}/target/apply").json()["code"] == "TARGET_UNAVAILABLE"
    assert feed.api.get(feed.path).json()["unconfirmedRuns"] == 1
    data.unlink()
    away.rename(data)
    wait_until(lambda: feed.api.get(feed.path).json()["unconfirmedRuns"] == 0)
    assert feed.read() == feed.source()
