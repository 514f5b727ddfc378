"""What each command does. A command gives its results one by one, so that those before a failure are still shown."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from tidemark import declarations
from tidemark.client import Client
from tidemark.errors import Problem, TidemarkError
from tidemark.model import Json, RunInfo
from tidemark.run import Run


class Unhealthy(TidemarkError):
    code = "UNHEALTHY"


def status(client: Client, args: Namespace) -> Iterator[Json]:
    subscriptions = [client.named(name).get() for name in args.names] or client.subscriptions()
    targets = {(target["entity"], target["subscriber"]): target for target in client.targets()}
    unhealthy = []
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
    subscription = client.named(args.name)
    # A mistyped name must not become a subscription whose runs nobody reads.
    subscription.get()
    request: Json = {"type": "FULL"} if args.full else {}
    info = subscription.run(idempotency_key=args.idempotency_key, **request)
    if subscription.target.find():
        subscription.target.apply(through=info.number)
    yield info.summary()


def pull(client: Client, args: Namespace) -> Iterator[Json]:
    for stored in client.named(args.name).runs():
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
    yield {"name": args.name, "status": client.named(args.name).pause()["status"]}


def resume(client: Client, args: Namespace) -> Iterator[Json]:
    yield {"name": args.name, "status": client.named(args.name).resume()["status"]}


def reinit(client: Client, args: Namespace) -> Iterator[Json]:
    yield {"name": args.name, "status": client.named(args.name).reinit(load=args.load)["status"]}


def _save(stored: Run, folder: Path, format: str) -> Json:
    return stored.info.summary() | {"file": str(stored.save_in(folder, format))}


def _problem(subscription: Json, last: RunInfo | None, target: Json) -> str | None:
    if subscription["status"] == "NEEDS_REINIT":
        return str(subscription["statusReason"])
    error = last.json["error"] if last and last.status == "FAILED" else target.get("error")
    return f"{error['code']}: {error['detail']}" if error else None
