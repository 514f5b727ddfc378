"""Processes, tables, and a proxy that stands for a bad network."""

import os
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psycopg

ADMIN_KEY = "the-admin-key-of-these-tests"
BUCKET_SECRET = "the-secret-of-the-test-bucket"
STRANGER_KEY = "a-key-that-reaches-no-subscription"
READER_KEY = "the-reader-key-of-these-tests"
PATIENCE = 300


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.2)
    return result


@contextmanager
def running(command, log, **options):
    """A process that is ended with the block, together with its children."""
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(60)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@dataclass
class Service:
    folder: Path
    port: int
    database_port: int
    bucket_port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def connect(self, database):
        password = (self.folder / ".tidemark/passwords/demo").read_text().strip()
        return psycopg.connect(
            host="127.0.0.1", port=self.database_port, dbname=database, user="demo", password=password, autocommit=True
        )


@dataclass
class Table:
    name: str
    database: psycopg.Connection

    def sql(self, statement):
        return self.database.execute(statement.replace("{t}", self.name))

    def insert(self, first, last):
        self.sql(f"INSERT INTO {{t}} SELECT n, md5(n::text) FROM generate_series({first}, {last}) n")


@dataclass
class Fault:
    """What happens to the next `times` requests whose method and path contain `where`."""

    where: str
    times: int = 1
    #: Answers with this status, without asking the service.
    status: int | None = None
    retry_after: int | None = None
    #: Hangs up after this part of the service's answer.
    cut_at: float | None = None
    #: Waits for this before it hangs up.
    stall: threading.Event | None = None
    struck: int = 0


class Proxy(ThreadingHTTPServer):
    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.upstream = httpx.Client(base_url=upstream, timeout=PATIENCE)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.faults = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
        self.upstream.close()

    def inject(self, where, **how):
        self.faults.append(Fault(where, **how))
        return self.faults[-1]

    def fault_for(self, request):
        self.requests.append(request)
        return next((fault for fault in self.faults if fault.where in request and fault.struck < fault.times), None)


class _Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.fault_for(f"{self.command} {self.path}") or Fault("")
        if fault.status:
            fault.struck += 1
            self.answer(fault.status, {"Retry-After": fault.retry_after} if fault.retry_after else {}, b"")
            return
        with self.server.upstream.stream(self.command, self.path, headers=dict(self.headers), content=body) as response:
            content = b"".join(response.iter_raw())
        headers = {name: value for name, value in response.headers.items() if name not in _HOP_HEADERS}
        self.answer(response.status_code, headers, content, fault)
        if fault.stall:
            fault.stall.wait(PATIENCE)

    do_GET = do_POST = do_PUT = do_DELETE = forward

    def answer(self, status, headers, content, fault=None):
        self.send_response_only(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        if fault and fault.cut_at is not None:
            fault.struck += 1
            content = content[: int(len(content) * fault.cut_at)]
        with suppress(ConnectionError):
            self.wfile.write(content)


_HOP_HEADERS = {"connection", "content-length", "keep-alive", "transfer-encoding"}
