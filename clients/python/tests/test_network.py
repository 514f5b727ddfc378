"""Broken connections and a service that asks for patience."""

import tracemalloc

import pytest
from support import READER_KEY

from tidemark import Client, Problem, Unreachable

ROWS = 6000


@pytest.fixture
def behind_proxy(proxy, table):
    with Client(proxy.url, READER_KEY, retry_for=30) as client:
        subscription = client.subscription(table.name, "reader")
        subscription.define(packageRows=1000)
        yield subscription


@pytest.fixture
def pauses(monkeypatch):
    """Makes the pauses between attempts pass at once."""

    class Clock(list):
        sleep = list.append

        def monotonic(self):
            return sum(self)

    clock = Clock()
    monkeypatch.setattr("tidemark.transport.time", clock)
    return clock


def test_rows_resume_behind_the_last_one(proxy, table, behind_proxy, pauses):
    table.insert(6, ROWS)
    cuts = proxy.inject("/rows", times=4, cut_at=0.3)

    with next(behind_proxy.runs()) as run:
        ids = [row["id"] for row in run.rows()]

    assert ids == list(range(1, ROWS + 1))
    assert cuts.struck == 4
    assert len({request for request in proxy.requests if "/rows" in request}) == 5
    assert pauses == [0.25] * 4


@pytest.mark.parametrize(
    ("format", "where"), [("ndjson", "/rows"), ("csv", "/packages/3"), ("excel", "/packages/1"), ("parquet", "/rows")]
)
def test_a_saved_file_is_what_the_service_sends_in_one_piece(
    proxy, table, behind_proxy, pauses, tmp_path, format, where
):
    table.insert(6, ROWS)
    cuts = proxy.inject(where, times=2, cut_at=0.6)

    [file] = behind_proxy.pull(tmp_path, format)

    whole = proxy.upstream.get(f"/api/v1{behind_proxy.path}/runs/1/rows?format={format}", auth=("", READER_KEY))
    assert file.read_bytes() == whole.content
    assert cuts.struck == 2
    assert list(tmp_path.iterdir()) == [file]


def test_arrow_fetches_only_the_broken_package_again(proxy, table, behind_proxy, pauses):
    table.insert(6, ROWS)
    proxy.inject("/packages/4", cut_at=0.5)

    assert next(behind_proxy.runs()).to_arrow()["id"].to_pylist() == list(range(1, ROWS + 1))
    assert sum("/packages/" in request for request in proxy.requests) == 7


def test_a_download_that_keeps_breaking_leaves_no_file_and_no_confirmation(proxy, behind_proxy, pauses, tmp_path):
    proxy.inject("/rows", times=1000, cut_at=0.5)

    with pytest.raises(Unreachable):
        behind_proxy.pull(tmp_path)

    assert list(tmp_path.iterdir()) == []
    assert behind_proxy.get()["unconfirmedRuns"] == 1


def test_a_lost_answer_to_a_start_or_a_confirmation_does_no_harm(proxy, behind_proxy, pauses, tmp_path):
    lost = [proxy.inject("/ack", cut_at=0), proxy.inject(f"POST /api/v1{behind_proxy.path}/runs", cut_at=0)]

    behind_proxy.pull(tmp_path)

    assert [fault.struck for fault in lost] == [1, 1]
    assert [(run.number, run.confirmed) for run in behind_proxy.history()] == [(1, True)]


@pytest.mark.parametrize("status", [429, 503])
def test_it_waits_as_long_as_asked_up_to_its_limit(proxy, behind_proxy, pauses, status):
    proxy.inject("GET", times=2, status=status, retry_after=12)
    assert behind_proxy.get()["status"] == "ACTIVE"
    assert pauses == [12, 12]

    proxy.inject("GET", times=3, status=status, retry_after=12)
    with pytest.raises(Problem) as refusal:
        behind_proxy.get()
    assert (refusal.value.status, refusal.value.retryable) == (status, True)
    assert pauses == [12] * 4


def test_other_failures_are_not_retried(proxy, behind_proxy, pauses):
    proxy.inject("GET", status=500)

    with pytest.raises(Problem, match="HTTP 500"):
        behind_proxy.get()
    assert pauses == []


def test_rows_need_far_less_memory_than_the_run_has(table, reader):
    table.sql("INSERT INTO {t} SELECT n, encode(sha512(n::text::bytea), 'hex') FROM generate_series(6, 80000) n")
    run = next(reader.runs())

    tracemalloc.start()
    try:
        count = sum(1 for _ in run.rows())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert count == 80_000
    assert peak < run.info.json["bytes"] / 4
