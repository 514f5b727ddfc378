"""The service's Iceberg tables as Spark reads and compacts them. It is run by hand: see .ci/spark."""

import base64
import json
import subprocess
import uuid
from pathlib import Path

import pytest
from support import BUCKET_SECRET, READER_KEY

pytest_plugins = ["lake"]

ICEBERG = "org.apache.iceberg.spark.SparkCatalog"


class Spark:
    def __init__(self, process):
        self.process = process

    def sql(self, statement):
        print(statement, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer.startswith("["), f"{statement}: {answer}"
        return [tuple(row.values()) for row in json.loads(answer)]

    def catalog(self, name, **properties):
        self.sql(f"SET spark.sql.catalog.{name}={ICEBERG}")
        for key, value in {"cache-enabled": "false", **properties}.items():
            self.sql(f"SET `spark.sql.catalog.{name}.{key}`={value}")

    def read(self, feed, columns="*", where="true"):
        return self.sql(f"SELECT {columns} FROM rest_{feed.connection}.{feed.name} WHERE {where} ORDER BY id")

    def read_file(self, location):
        self.sql(f"CREATE OR REPLACE TEMPORARY VIEW from_file USING iceberg OPTIONS (path '{location}')")
        return self.sql("SELECT * FROM from_file ORDER BY id")

    def compact(self, feed):
        options = "options => map('rewrite-all', 'true')"
        [(rewritten, *_)] = self.sql(f"CALL {feed.connection}.system.rewrite_data_files('{feed.name}', {options})")
        assert rewritten > 0


@pytest.fixture(scope="module")
def spark(service, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    shell = Path(__file__).parents[3] / "benchmark/spark/shell"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with (folder / "log").open("w") as log, subprocess.Popen([shell, folder], stderr=log, **pipes) as process:
        spark = Spark(process)
        keys = {"s3.access-key-id": "tidemark", "s3.secret-access-key": BUCKET_SECRET}
        s3 = {"io-impl": "org.apache.iceberg.aws.s3.S3FileIO", "client.region": "us-east-1", **keys}
        s3 |= {"s3.endpoint": f"http://127.0.0.1:{service.bucket_port}", "s3.path-style-access": "true"}
        state = {"type": "jdbc", "uri": f"jdbc:postgresql://127.0.0.1:{service.database_port}/tidemark"}
        password = (service.folder / ".tidemark/passwords/tidemark").read_text().strip()
        state |= {"jdbc.user": "tidemark", "jdbc.password": password, "warehouse": folder}
        rest = {"type": "rest", "uri": f"{service.url}/iceberg", "token": READER_KEY}
        spark.catalog("rest_lake", warehouse="lake", **rest)
        spark.catalog("rest_bucket", warehouse="bucket", **rest, **s3)
        # To write, Spark needs the catalog itself, which files tables under the connection's name.
        spark.catalog("lake", **state)
        spark.catalog("bucket", **state, **s3)
        spark.catalog("default_iceberg", type="hadoop", warehouse=folder)
        yield spark


@pytest.mark.parametrize(
    "target",
    [{}, {"write": "COPY"}, {"partitionBy": ["bucket(3, id)"]}, {"connection": "bucket"}],
    ids=["deletes", "copy", "partitions", "s3"],
)
def test_it_equals_the_source_after_deltas_key_changes_either_compaction_and_a_heal(feed, spark, target, request):
    def load_and_check(change):
        applied = feed.load(change)
        assert spark.read(feed) == feed.source()
        if feed.connection == "lake":
            assert spark.read_file(applied["metadataLocation"]) == feed.source()

    if "connection" in target:
        request.getfixturevalue("seaweed")
    feed.table.insert(6, 300)
    feed.put_target(**target).raise_for_status()
    load_and_check(None)
    for n in range(1, 8):
        feed.load(f"UPDATE {{t}} SET note = 'v{n}' WHERE id = {n + 100}; UPDATE {{t}} SET id = -id WHERE id = {n + 9}")
    load_and_check("DELETE FROM {t} WHERE id BETWEEN 200 AND 205")
    operations = spark.sql(f"SELECT operation FROM rest_{feed.connection}.{feed.name}.snapshots")
    assert "write" in target or ("replace",) in operations

    spark.compact(feed)
    assert spark.read(feed) == feed.source()
    load_and_check("UPDATE {t} SET note = 'after Spark' WHERE id IN (1, -10, 101); DELETE FROM {t} WHERE id = 2")
    assert feed.read() == feed.source()
    load_and_check(
        "ALTER TABLE {t} DISABLE TRIGGER USER; DELETE FROM {t} WHERE id > 250; ALTER TABLE {t} ENABLE TRIGGER USER"
    )


def test_a_delta_follows_sparks_expiry_of_every_snapshot_of_ours(feed, spark):
    feed.put_target(mode="APPEND").raise_for_status()
    feed.load()
    feed.load("INSERT INTO {t} VALUES (6, 'before')")
    spark.compact(feed)
    spark.sql(f"CALL lake.system.expire_snapshots('{feed.name}', TIMESTAMP '9999-01-01')")
    feed.load("INSERT INTO {t} VALUES (7, 'after')")
    assert spark.read(feed) == feed.source()


def test_values_are_exact_also_after_spark_has_rewritten_them(feed, spark):
    feed.table.sql("""
        ALTER TABLE {t} ADD b bool, ADD big bigint, ADD small numeric(5,2), ADD wide numeric(38,10), ADD f float8,
            ADD day date, ADD "a time" time, ADD local timestamp, ADD zoned timestamptz, ADD u uuid, ADD raw bytea,
            ADD list text[], ADD j json, ADD never date;
        UPDATE {t} SET note = E'Grüße "🚚"\\n', b = true, big = 9007199254740993, small = -999.99,
            wide = -1234567890123456789012345678.0123456789, f = 0.30000000000000004, day = '0001-01-01',
            "a time" = '23:59:59.999999', local = '1969-12-31 23:59:59.000001', zoned = '2024-03-31 02:30:00.25+05:45',
            u = 'f47ac10b-58cc-4372-a567-0e02b2c3d479', raw = '\\x00ff', list = '{a,NULL,""}', j = '{"a": 1.10}',
            never = 'infinity' WHERE id = 1
    """)
    expected = {
        "note": 'Grüße "🚚"\n',
        "b": True,
        "big": 9007199254740993,
        "string(small)": "-999.99",
        "string(wide)": "-1234567890123456789012345678.0123456789",
        "f": 0.30000000000000004,
        "string(day)": "0001-01-01",
        "`a time`": "23:59:59.999999",
        "string(local)": "1969-12-31 23:59:59.000001",
        "string(zoned)": "2024-03-30 20:45:00.25",
        "u": "f47ac10b-58cc-4372-a567-0e02b2c3d479",
        "raw": base64.b64encode(b"\x00\xff").decode(),
        "list": ["a", None, ""],
        "j": '{"a": 1.10}',
        "never": None,
        "_unfit": '{"never":"infinity"}',
    }
    feed.put_target().raise_for_status()
    feed.load()
    feed.load("UPDATE {t} SET list = '{}' WHERE id = 2")
    assert spark.read(feed, ", ".join(expected), "id = 1") == [tuple(expected.values())]

    spark.compact(feed)
    # This many changes have Tidemark rewrite Spark's file.
    feed.load("DELETE FROM {t} WHERE id > 2")
    feed.load("DELETE FROM {t} WHERE id = 2")
    assert spark.read(feed, ", ".join(expected)) == [tuple(expected.values())]


@pytest.mark.parametrize("partitions", [[], ["bucket(4, u)"]], ids=["whole", "buckets"])
def test_uuids_are_found_by_a_filter(feed, spark, partitions):
    feed.table.sql("ALTER TABLE {t} ADD u uuid; UPDATE {t} SET u = md5(id::text)::uuid")
    # The subscription learns of the column from a run.
    feed.api.post(f"{feed.path}/runs", json={}).raise_for_status()
    feed.put_target(partitionBy=partitions).raise_for_status()
    feed.load()
    feed.load(f"INSERT INTO {{t}} VALUES (6, 'alone', '{uuid.UUID(int=2**127 + 1)}')")

    for number, _, value in feed.source():
        assert spark.read(feed, "id", f"u = '{value}'") == [(number,)]


def test_history_keeps_old_versions_through_a_wider_key_and_a_new_column(feed, spark):
    feed.put_target(mode="HISTORY").raise_for_status()
    feed.load("DELETE FROM {t} WHERE id > 2; UPDATE {t} SET note = 'old'")
    feed.load("ALTER TABLE {t} ALTER id TYPE bigint, ADD more int; UPDATE {t} SET note = 'new', more = 1 WHERE id = 1")

    assert spark.read(feed, "id, note, more", "valid_to IS NULL") == feed.source()
    assert spark.read(feed, "id, note, more", "valid_to IS NOT NULL") == [(1, "old", None)]
