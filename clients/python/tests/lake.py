"""Fixtures for Iceberg targets: SeaweedFS, and a feed whose table PyIceberg reads."""

import json

import httpx
import pytest
from pyarrow.fs import S3FileSystem
from pyiceberg.catalog.rest import RestCatalog
from support import ADMIN_KEY, BUCKET_SECRET, READER_KEY, free_port, running, wait_until

CREDENTIALS = {"s3.access-key-id": "tidemark", "s3.secret-access-key": BUCKET_SECRET}


@pytest.fixture(scope="module")
def seaweed(service, tmp_path_factory):
    """The S3 server, with the bucket of the connection `bucket` but without that of `absent`."""
    folder = tmp_path_factory.mktemp("seaweed")
    identity = {
        "name": "tidemark",
        "credentials": [{"accessKey": "tidemark", "secretKey": BUCKET_SECRET}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    options = {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "dir": folder, "master.telemetry": "false"}
    options |= {f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer") for kind in ("", ".grpc")}
    options |= {"master.volumeSizeLimitMB": 16, "volume.max": 50, "s3": "true", "s3.config": folder / "s3.json"}
    options |= {"s3.port": service.bucket_port, "s3.port.grpc": free_port(), "s3.port.iceberg": 0}
    command = ["weed", "server"] + [f"-{name}={value}" for name, value in options.items()]
    s3 = S3FileSystem(
        access_key="tidemark",
        secret_key=BUCKET_SECRET,
        region="us-east-1",
        endpoint_override=f"http://127.0.0.1:{service.bucket_port}",
        allow_bucket_creation=True,
    )

    def takes_files():
        try:
            s3.create_dir("lake")
            with s3.open_output_stream("lake/ready") as file:
                file.write(b"ready")
        except OSError:
            return False
        return True

    with running(command, folder / "log", cwd=folder):
        wait_until(takes_files)
        yield s3


class Feed:
    def __init__(self, service, table, api, subscriber):
        self.service, self.table, self.api = service, table, api
        self.path = f"/subscriptions/{table.name}/{subscriber}"
        self.name = f"shop.{table.name}" if subscriber == "reader" else f"{subscriber}.{table.name}"
        self.connection = "lake"
        api.put(self.path, json={}).raise_for_status()

    def put_target(self, connection="lake", **more):
        self.connection = connection
        target = {"kind": "ICEBERG", "connection": connection, "table": self.name, **more}
        return self.api.put(f"{self.path}/target", json=target)

    def load(self, change=None, type="DELTA"):
        if change:
            self.table.sql(change)
        self.api.post(f"{self.path}/runs", json={"type": type}).raise_for_status()
        answer = self.api.post(f"{self.path}/target/apply")
        assert answer.status_code == 200, answer.text
        return answer.json()

    def catalog(self, key=READER_KEY):
        uri = f"{self.service.url}/iceberg"
        return RestCatalog("tidemark", uri=uri, token=key, warehouse=self.connection, **CREDENTIALS)

    def read(self, *columns, **scan):
        rows = self.catalog().load_table(self.name).scan(**scan).to_arrow().to_pylist()
        return sorted((tuple(row[column] for column in columns or row) for row in rows), key=lambda row: row[0])

    def source(self):
        return self.table.sql("SELECT * FROM {t} ORDER BY id").fetchall()


@pytest.fixture
def api(service):
    headers = {"Authorization": f"Bearer {ADMIN_KEY}", "Prefer": "wait=120"}
    with httpx.Client(base_url=f"{service.url}/api/v1", headers=headers, timeout=150) as api:
        yield api


@pytest.fixture
def new_feed(service, table, api):
    return lambda subscriber: Feed(service, table, api, subscriber)


@pytest.fixture
def feed(new_feed, api):
    feed = new_feed("reader")
    yield feed
    api.delete(feed.path).raise_for_status()
