"""Iceberg targets while the service is killed or the bucket fails. It is run by hand: see .ci/iceberg-faults."""

import http.client
import itertools
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psycopg
import pytest
from conftest import service_command
from support import ADMIN_KEY, BUCKET_SECRET, READER_KEY, Service, free_port, running, wait_until

pytest_plugins = ["lake"]


class BucketProxy(ThreadingHTTPServer):
    """Once `requests_left` are served, every request meets the `fault`."""

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.upstream_port, self.fault, self.requests_left = upstream_port, None, 0
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests_left -= 1
        fault = self.server.fault if self.server.requests_left < 0 else None
        if fault == "error":
            self.send_error(500)
            return
        upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream_port)
        upstream.request(self.command, self.path, body, dict(self.headers))
        answer = upstream.getresponse()
        content = answer.read()
        upstream.close()
        if fault == "lost answer":
            return
        self.send_response_only(answer.status)
        for name, value in {"Content-Length": len(content), **dict(answer.getheaders())}.items():
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault == "half an answer" else content)

    do_GET = do_HEAD = do_PUT = do_DELETE = forward

    def handle(self):
        with suppress(ConnectionError, http.client.IncompleteRead):
            super().handle()

    def log_message(self, *ignored):
        pass


class Killable(Service):
    def start(self, processes, command):
        self.log = self.folder / f"service-{time.monotonic_ns()}.log"
        self.process = processes.enter_context(running(command, self.log, cwd=self.folder))
        self.restart = lambda: self.start(processes, command)

        def answers():
            assert self.process.poll() is None, self.log.read_text()
            with suppress(httpx.TransportError):
                return httpx.get(f"{self.url}/actuator/health/readiness").is_success

        wait_until(answers)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    service = Killable(tmp_path_factory.mktemp("service"), free_port(), free_port(), free_port())
    service.proxy = BucketProxy(service.bucket_port)
    settings = {"embedded.port": service.database_port, "embedded.demo": "true", "iceberg.sweep-interval": "5s"}
    settings |= {"security.keys.admin.secret": ADMIN_KEY, "security.keys.admin.role": "ADMIN"}
    settings |= {"security.keys.reader.secret": READER_KEY, "security.keys.reader.role": "ADMIN"}
    bucket = {"kind": "ICEBERG", "target": "true", "url": "s3://lake/warehouse", "region": "us-east-1"}
    bucket |= {"username": "tidemark", "password": BUCKET_SECRET}
    bucket |= {"endpoint": f"http://127.0.0.1:{service.proxy.server_port}"}
    settings |= {f"connections.bucket.{name}": value for name, value in bucket.items()}
    command = [*service_command(), "--server.address=127.0.0.1", f"--server.port={service.port}"]
    with ExitStack() as processes:
        service.start(processes, command + [f"--tidemark.{name}={value}" for name, value in settings.items()])
        yield service
    service.proxy.shutdown()
    for log in service.folder.glob("service-*.log"):
        assert " ERROR " not in log.read_text(), log


def assert_each_run_is_one_snapshot(feed):
    runs = [snapshot.summary["tidemark.run"] for snapshot in feed.catalog().load_table(feed.name).snapshots()]
    runs = [run for run in runs if run]
    assert len(runs) == len(set(runs))


def test_a_bucket_that_fails_at_any_request_loses_and_doubles_nothing(feed, seaweed, service):
    feed.table.insert(6, 300)
    feed.put_target("bucket").raise_for_status()
    feed.load()
    failures = 0
    for requests, fault in zip(range(36), itertools.cycle(["error", "lost answer", "half an answer", "error"])):
        service.proxy.fault, service.proxy.requests_left = fault, requests
        feed.table.sql(f"UPDATE {{t}} SET note = '{fault}' WHERE id = {requests + 1}")
        run = feed.api.post(f"{feed.path}/runs", json={}).raise_for_status().json()["number"]
        answer = feed.api.post(f"{feed.path}/target/apply")
        confirmed = feed.api.get(feed.path).json()["unconfirmedRuns"] == 0
        service.proxy.fault = None
        if answer.status_code != 200:
            assert answer.json()["code"] == "TARGET_UNAVAILABLE", (requests, fault, answer.text)
            failures += 1
        if confirmed:
            assert feed.read() == feed.source()
        assert feed.api.post(f"{feed.path}/target/apply").raise_for_status().json()["appliedRun"] == run
        assert feed.read() == feed.source(), (requests, fault)
    print(f"{failures} applies failed")
    assert failures > 10
    assert_each_run_is_one_snapshot(feed)


def test_kills_lose_and_double_nothing(service, table, api, new_feed, seaweed):
    table.insert(6, 20_000)
    targets = {
        "deletes": {},
        "copy": {"write": "COPY", "partitionBy": ["bucket(3, id)"]},
        "append": {"mode": "APPEND"},
        "history": {"mode": "HISTORY"},
        "s3": {"connection": "bucket"},
    }
    feeds = {name: new_feed(name) for name in targets}
    for name, feed in feeds.items():
        feed.put_target(**targets[name]).raise_for_status()
    chance = random.Random(int(os.environ.get("SEED", 18)))

    def catch_up(feed):
        wait_until(lambda: api.post(f"{feed.path}/runs", json={}).status_code == 201)
        wait_until(lambda: api.post(f"{feed.path}/target/apply").status_code == 200)

    def keep_busy(feed):
        with suppress(httpx.TransportError, psycopg.OperationalError):
            while True:
                table.sql("UPDATE {t} SET note = gen_random_uuid() WHERE random() < 0.01")
                catch_up(feed)

    for _ in range(int(os.environ.get("KILLS", 6))):
        with ThreadPoolExecutor(len(feeds)) as threads:
            list(threads.map(catch_up, feeds.values()))
            busy = [threads.submit(keep_busy, feed) for feed in feeds.values()]
            time.sleep(chance.uniform(1, 3))
            service.process.kill()
            for each in busy:
                each.result()
        table.database.close()
        service.restart()
        table.database = service.connect("shop")

    # This completes the runs that the last kill has interrupted.
    for feed in feeds.values():
        catch_up(feed)
    source = feeds["copy"].source()
    for name, feed in feeds.items():
        catch_up(feed)
        rows = feed.read("id", "note", row_filter="valid_to IS NULL" if name == "history" else "true")
        if name == "append":
            # Two runs may bring a row in the same state, so it is their counts that show a run doubled or lost.
            applied = api.get(f"{feed.path}/target").json()["appliedRun"]
            runs = [api.get(f"{feed.path}/runs/{number}").json() for number in range(1, applied + 1)]
            assert len(rows) == sum(run["rows"] for run in runs if run["status"] == "COMPLETE")
            assert set(source) <= set(rows)
        else:
            assert rows == source, name
        assert_each_run_is_one_snapshot(feed)
        if feed.connection == "lake":
            wait_until(lambda feed=feed: api.post(f"{feed.path}/target/apply") and not unused_files(feed))
    table.database.close()


def unused_files(feed):
    table = feed.catalog().load_table(feed.name)
    manifests = {each.manifest_path: each for snapshot in table.snapshots() for each in snapshot.manifests(table.io)}
    entries = [entry for manifest in manifests.values() for entry in manifest.fetch_manifest_entry(table.io)]
    stored = {file.name for file in Path(table.location().removeprefix("file://"), "data").iterdir()}
    return stored - {Path(entry.data_file.file_path).name for entry in entries}
