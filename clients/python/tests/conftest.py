"""One service for all tests: the jar with its built-in PostgreSQL and its demo."""

import os
import shlex
import uuid
from pathlib import Path

import pytest
from support import (
    ADMIN_KEY,
    BUCKET_SECRET,
    READER_KEY,
    STRANGER_KEY,
    Proxy,
    Service,
    Table,
    free_port,
    running,
    wait_until,
)

from tidemark import Client, TidemarkError

REPOSITORY = Path(__file__).parents[3]


def service_command():
    if command := os.environ.get("TIDEMARK_TEST_COMMAND"):
        return shlex.split(command)
    jars = list(REPOSITORY.glob("target/tidemark-*.jar"))
    assert len(jars) == 1, "Build one jar with ./mvnw package -DskipTests, or set TIDEMARK_TEST_COMMAND."
    return ["java", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", str(jars[0])]


@pytest.fixture(scope="session", autouse=True)
def plain_environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("TIDEMARK_URL", raising=False)
        patch.delenv("TIDEMARK_KEY", raising=False)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    service = Service(folder, port=free_port(), database_port=free_port(), bucket_port=free_port())
    settings = {
        "server.address": "127.0.0.1",
        "server.port": service.port,
        "tidemark.embedded.port": service.database_port,
        "tidemark.source.lock-timeout": "10m",
        "tidemark.security.keys.admin.secret": ADMIN_KEY,
        "tidemark.security.keys.admin.role": "ADMIN",
        "tidemark.security.keys.reader.secret": READER_KEY,
        "tidemark.security.keys.reader.role": "CONSUMER",
        "tidemark.security.keys.stranger.secret": STRANGER_KEY,
        "tidemark.security.keys.stranger.role": "CONSUMER",
        "tidemark.security.keys.stranger.subscribers": "nobody",
        "tidemark.embedded.demo": "true",
    }
    buckets = {"bucket": ("lake", BUCKET_SECRET), "absent": ("absent", BUCKET_SECRET), "refusing": ("lake", "wrong")}
    for name, (bucket, secret) in buckets.items():
        lake = {"kind": "ICEBERG", "target": "true", "url": f"s3://{bucket}/warehouse", "password": secret}
        lake |= {"username": "tidemark", "endpoint": f"http://127.0.0.1:{service.bucket_port}"}
        settings |= {f"tidemark.connections.{name}.{setting}": value for setting, value in lake.items()}
    command = service_command() + [f"--{name}={value}" for name, value in settings.items()]
    log = folder / "service.log"
    with running(command, log, cwd=folder) as process, Client(service.url, ADMIN_KEY, retry_for=0) as client:

        def answers():
            assert process.poll() is None, log.read_text()
            try:
                return list(client.connections())
            except TidemarkError:
                return False

        wait_until(answers)
        yield service


@pytest.fixture
def client(service):
    with Client(service.url, ADMIN_KEY) as client:
        yield client


@pytest.fixture
def proxy(service):
    with Proxy(service.url) as proxy:
        yield proxy


@pytest.fixture
def table(service, client):
    """A new table of five rows with an entity of its name."""
    with service.connect("shop") as database:
        table = Table(f"t_{uuid.uuid4().hex[:12]}", database)
        table.sql("CREATE TABLE {t} (id int PRIMARY KEY, note text)")
        table.insert(1, 5)
        client.entity(table.name).define(connection="shop", table=table.name, delta={"method": "TRIGGER"})
        yield table


@pytest.fixture
def reader(service, table):
    """The table's subscription, as a consumer sees it."""
    with Client(service.url, READER_KEY) as client:
        yield client.subscription(table.name, "reader")
