"""What each command does. A command gives its results one by one, so that those before a failure are still shown."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from tidemark import declarations
from tidemark.client import Client
from tidemark.errors import Problem, TidemarkError, UsageError
from tidemark.model import Json, RunInfo
from tidemark.replication import Replication
from tidemark.replication_run import ReplicationRunInfo
from tidemark.run import Run
from tidemark.subscription import Subscription


class Unhealthy(TidemarkError):
    code = "UNHEALTHY"


def status(client: Client, args: Namespace) -> Iterator[Json]:
    named = [_named(client, name) for name in args.names]
    replications = [each.get() for each in named if isinstance(each, Replication)] if named else client.replications()
    subscriptions = (
        [each.get() for each in named if isinstance(each, Subscription)] if named else client.subscriptions()
    )
    targets = {(target["entity"], target["subscriber"]): target for target in client.targets()}
    unhealthy = []
    for stored in replications:
        if problem := _replication_problem(stored):
            unhealthy.append(stored["name"])
        yield {
            "name": stored["name"],
            "status": stored["status"],
            "tables": sum(stored["tableCounts"].values()),
            "unconfirmed": stored["unconfirmedRuns"],
            "succeeded": stored.get("asOf"),
            "problem": problem,
        }
    for stored in subscriptions:
        subscription = client.subscription(stored["entity"], stored["subscriber"])
        last = subscription.last_run()
        target = targets.get((stored["entity"], stored["subscriber"]), {})
        problem = _problem(stored, last, target)
        if problem:
            unhealthy.append(subscription.name)
        yield {
            "name": subscription.name,
            "status": stored["status"],
            "run": last and last.number,
            "outcome": last and last.status,
            "unconfirmed": stored["unconfirmedRuns"],
            "succeeded": stored.get("lastSuccessAt"),
            "target": target.get("status"),
            "problem": problem,
        }
    if unhealthy:
        raise Unhealthy(f"Stopped or failing: {', '.join(unhealthy)}.")


def tables(client: Client, args: Namespace) -> Iterator[Json]:
    if args.connection:
        for table in client.tables(args.name):
            yield table | {"table": table["name"]}
        return
    replication = client.replication(args.name).find()
    if replication is None:
        raise UsageError(f"There is no replication {args.name}. For the tables of a connection, add --connection.")
    for table in replication["tables"]:
        yield table | {"target": table.get("targetTable"), "problem": _describe(table.get("error"))}


def verify(client: Client, args: Namespace) -> Iterator[Json]:
    found = client.replication(args.name).verify(repair=args.repair)
    wrong = []
    for table in found["tables"]:
        repaired = not table["equal"] and found["repaired"] and not table.get("error")
        if not (table["equal"] or repaired):
            wrong.append(table["table"])
        yield table | {"repaired": repaired or None, "problem": _describe(table.get("error"))}
    if wrong:
        raise Unhealthy(f"Different or not compared: {', '.join(wrong)}.")


def apply(client: Client, args: Namespace) -> Iterator[Json]:
    for declaration in declarations.load(client, args.file):
        try:
            change = declaration.plan()
            answer = {} if args.dry_run else declaration.apply(reinit=args.reinit)
        except Problem as problem:
            problem.args = (f"{declaration.name}: {problem.detail}",)
            raise
        yield {
            "name": declaration.name,
            "action": change.action,
            "fields": change.fields,
            "warnings": answer.get("warnings", []),
        }


def run(client: Client, args: Namespace) -> Iterator[Json]:
    subscription = _named(client, args.name)
    if isinstance(subscription, Replication):
        if args.full:
            raise UsageError("--full is for subscriptions. Use reinit to load a replication again.")
        whole = subscription.run(idempotency_key=args.idempotency_key)
        yield whole.summary()
        _require_whole(whole)
        return
    # A mistyped name must not become a subscription whose runs nobody reads.
    subscription.get()
    request: Json = {"type": "FULL"} if args.full else {}
    info = subscription.run(idempotency_key=args.idempotency_key, **request)
    if subscription.target.find():
        subscription.target.apply(through=info.number)
    yield info.summary()


def pull(client: Client, args: Namespace) -> Iterator[Json]:
    source = _named(client, args.name)
    if isinstance(source, Replication):
        yield from _pull_replication(source, args.folder, args.format)
        return
    for stored in source.runs():
        with stored:
            saved = _save(stored, args.folder, args.format)
        yield saved


def recover(client: Client, args: Namespace) -> Iterator[Json]:
    stored = client.named(args.name).recover()
    if stored is None:
        raise Problem(f"{args.name} has no stored run. Use pull, after a reinit if need be.", code="NOT_FOUND")
    yield _save(stored, args.folder, args.format)


def export(client: Client, args: Namespace) -> Iterator[Json]:
    yield {"file": str(client.entity(args.entity).export(args.file, args.format, args.column))}


def pause(client: Client, args: Namespace) -> Iterator[Json]:
    yield {"name": args.name, "status": _named(client, args.name).pause()["status"]}


def resume(client: Client, args: Namespace) -> Iterator[Json]:
    yield {"name": args.name, "status": _named(client, args.name).resume()["status"]}


def reinit(client: Client, args: Namespace) -> Iterator[Json]:
    source = _named(client, args.name)
    if isinstance(source, Subscription) and args.table:
        raise UsageError("--table is for replications.")
    state = source.reinit(args.table) if isinstance(source, Replication) else source.reinit(load=args.load)
    yield {"name": args.name, "status": state["status"]}


def _named(client: Client, name: str) -> Replication | Subscription:
    if "/" in name:
        return client.named(name)
    replication = client.replication(name)
    if replication.find() is None:
        raise UsageError(f"There is no replication {name}. Name a subscription as entity/subscriber.")
    return replication


def _pull_replication(replication: Replication, folder: Path, format: str) -> Iterator[Json]:
    for stored in replication.runs():
        with stored:
            files = stored.save_in(folder, format)
        for table, file in zip(stored.tables, files, strict=True):
            yield table.info.summary() | {"run": stored.number, "table": table.table, "file": str(file)}
    # A run that left tables out may have had no rows, and then it was not among these.
    if problem := _replication_problem(replication.get()):
        raise Unhealthy(problem)


def _require_whole(run: ReplicationRunInfo) -> None:
    if run.left_out:
        raise Unhealthy(f"Run {run.number} could not read {', '.join(run.left_out)}. The command tables says why.")


def _replication_problem(replication: Json) -> str | None:
    if replication["status"] == "DEGRADED":
        return f"A table cannot be read. See: tidemark tables {replication['name']}"
    return _describe(replication.get("error"))


def _save(stored: Run, folder: Path, format: str) -> Json:
    return stored.info.summary() | {"file": str(stored.save_in(folder, format))}


def _problem(subscription: Json, last: RunInfo | None, target: Json) -> str | None:
    if subscription["status"] == "NEEDS_REINIT":
        return str(subscription["statusReason"])
    error = last.json["error"] if last and last.status == "FAILED" else target.get("error")
    return _describe(error)


def _describe(error: Json | None) -> str | None:
    return f"{error['code']}: {error['detail']}" if error else None
