"""The reader's loop: what is delivered, and what is confirmed."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ADMIN_KEY, READER_KEY, wait_until

from tidemark import Client, Problem, RunNotConfirmed, UsageError


def sync(subscription, copy):
    numbers = []
    for run in subscription.runs():
        with run:
            numbers.append(run.number)
            if run.replace:
                copy.clear()
            for row in run.rows():
                if row["_op"] == "D":
                    copy.pop(row["id"], None)
                else:
                    copy[row["id"]] = row["note"]
    return numbers


def content(table):
    return dict(table.sql("SELECT id, note FROM {t}").fetchall())


def test_a_reader_follows_its_table(table, reader):
    copy = {99: "left from earlier"}
    assert sync(reader, copy) == [1]
    table.sql("DELETE FROM {t} WHERE id = 1; UPDATE {t} SET note = 'new' WHERE id = 2")

    assert sync(reader, copy) == [2]
    assert sync(reader, copy) == []
    assert copy == content(table)
    assert reader.get()["unconfirmedRuns"] == 0


def test_a_backlog_longer_than_a_page_comes_in_order_and_then_what_is_new(table, reader):
    reader.register()
    for row in range(6, 28):
        table.insert(row, row)
        reader.run()
    reader.run()
    table.insert(28, 28)
    copy = {}

    assert sync(reader, copy) == [*range(1, 23), 24]
    assert copy == content(table)


def test_an_empty_load_is_delivered_since_it_replaces(table, reader):
    table.sql("DELETE FROM {t}")
    copy = {1: "gone"}

    assert sync(reader, copy) == [1]
    assert copy == {}


def test_a_gap_arrives_as_a_healed_load(table, reader):
    sync(reader, {})
    table.sql("ALTER TABLE {t} DISABLE TRIGGER USER; DELETE FROM {t} WHERE id = 3")

    run = next(reader.runs())

    assert run.replace
    assert run.healed
    assert sorted(row["id"] for row in run.rows()) == [1, 2, 4, 5]


def test_an_exception_leaves_the_run_unconfirmed(reader):
    def fail_after_reading():
        with next(reader.runs()) as run:
            list(run.rows())
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail_after_reading()

    assert sync(reader, {}) == [1]


@pytest.mark.parametrize("take", [lambda run: None, lambda run: next(run.rows()), lambda run: next(run.batches())])
def test_a_run_that_was_not_read_to_its_end_is_neither_confirmed_nor_passed(reader, take):
    reader.define(packageRows=2)
    runs = reader.runs()
    with next(runs) as run:
        take(run)

    with pytest.raises(RunNotConfirmed):
        run.confirm()
    with pytest.raises(RunNotConfirmed):
        next(runs)
    assert sync(reader, {}) == [1]


def test_it_waits_for_a_run_of_another_caller_and_then_makes_its_own(service, table, reader):
    copy = {}
    sync(reader, copy)
    waiting = []
    with Client(service.url, READER_KEY, on_progress=waiting.append) as client, ThreadPoolExecutor() as pool:
        with table.database.transaction():
            table.sql("LOCK TABLE {t}")
            table.insert(6, 6)
            other, _ = reader.start("another caller", type="FULL")
            assert other.live
            syncing = pool.submit(sync, client.subscription(table.name, "reader"), copy)
            wait_until(lambda: waiting)
        syncing.result()

    assert reader.last_run().number == other.number + 1
    assert copy == content(table)


def test_a_failed_run_is_raised_and_the_next_call_ends_current(table, reader):
    copy = {}
    sync(reader, copy)
    table.insert(6, 6)
    table.sql("REVOKE SELECT ON {t} FROM demo")
    with pytest.raises(Problem) as failure:
        sync(reader, copy)
    assert (failure.value.code, failure.value.retryable) == ("MISSING_PRIVILEGE", False)
    table.sql("GRANT SELECT ON {t} TO demo")
    table.insert(7, 7)

    sync(reader, copy)

    assert copy == content(table)
    assert reader.last_run().number > failure.value.run


def test_stored_runs_come_before_the_refusal_of_a_new_one(reader):
    reader.register()
    reader.run()
    reader.pause()
    copy = {}

    with pytest.raises(Problem, match=r"SUBSCRIPTION_PAUSED.*resume"):
        sync(reader, copy)
    assert len(copy) == 5


def test_recovery_and_rewind_give_a_confirmed_run_again(reader):
    reader.register()
    assert reader.recover() is None
    sync(reader, {})

    assert len(list(reader.recover().rows())) == 5
    reader.rewind(1)
    assert sync(reader, {}) == [1]


def test_reading_leaves_the_definition_alone(reader):
    reader.define(filters=[{"field": "id", "op": "LE", "value": 2}])
    copy = {}

    sync(reader, copy)

    assert sorted(copy) == [1, 2]


def test_a_subscription_with_a_target_is_not_read(client, table, reader):
    reader.register()
    client.subscription(table.name, "reader").target.define(kind="TABLE", connection="dwh", table=table.name)

    with pytest.raises(UsageError, match="has a target"):
        next(reader.runs())


@pytest.mark.parametrize(("key", "code"), [("", "UNAUTHENTICATED"), (READER_KEY, "FORBIDDEN")])
def test_a_key_decides_what_may_be_called(service, key, code):
    with Client(service.url, key) as client, pytest.raises(Problem) as refusal:
        list(client.connections())

    assert refusal.value.code == code


@pytest.mark.parametrize("key", [f" {ADMIN_KEY}\r\n", lambda: ADMIN_KEY])
def test_a_key_may_come_from_a_file_or_a_function(service, key):
    with Client(f"{service.url}/api/v1/", key) as client:
        assert "shop" in [connection["name"] for connection in client.connections()]


def test_wrong_arguments_are_refused_without_showing_a_secret(service):
    for call in (
        lambda: Client(service.url.removeprefix("http://")),
        lambda: Client(service.url.replace("//", "//me:secret@")),
        lambda: list(Client(service.url, "secret\nsecret").entities()),
        lambda: Client(service.url).subscription("..", "entities"),
    ):
        with pytest.raises(UsageError) as refusal:
            call()
        assert "secret" not in str(refusal.value)
