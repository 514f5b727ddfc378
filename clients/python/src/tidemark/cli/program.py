"""Arguments and exit codes."""

import logging
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tidemark.cli import commands
from tidemark.cli.output import Output
from tidemark.client import DEFAULT_RETRY_FOR, DEFAULT_URL, Client
from tidemark.errors import TidemarkError, UsageError
from tidemark.files import FORMATS
from tidemark.model import Json

FAILED = 1
WRONG_USAGE = 2
UNHEALTHY = 3
#: EX_TEMPFAIL of sysexits.h.
TRY_LATER = 75
INTERRUPTED = 130

_EPILOG = (
    f"The key comes from TIDEMARK_KEY. Exit codes: 0 done, {FAILED} failed, {WRONG_USAGE} wrong usage,"
    f" {UNHEALTHY} a check found a problem, {TRY_LATER} failed but may succeed later."
)
_RUN_COLUMNS = "run table tables type rows deletes file healed warnings"


def main(arguments: Sequence[str] | None = None) -> int:
    defaults = Namespace(url=None, json=False, retry_for=DEFAULT_RETRY_FOR)
    args = _parser().parse_args(arguments, defaults)
    output = Output(as_json=args.json)
    log = logging.getLogger("tidemark")
    log.addHandler(output)
    items: list[Json] = []
    error: Json | None = None
    code = 0
    try:
        with Client(args.url, retry_for=args.retry_for, on_progress=output.show_progress) as client:
            for item in args.command(client, args):
                items.append(item)
    except TidemarkError as failure:
        error, code = {"code": failure.code, "detail": failure.detail}, _exit_code(failure)
    except OSError as failure:
        error, code = {"code": "FILE_ERROR", "detail": str(failure)}, FAILED
    except KeyboardInterrupt:
        error, code = {"code": "INTERRUPTED", "detail": "Run the command again to go on."}, INTERRUPTED
    finally:
        log.removeHandler(output)
        output.end_progress()
    output.result(items, args.columns, error)
    return code


def _exit_code(failure: TidemarkError) -> int:
    if isinstance(failure, commands.Unhealthy):
        return UNHEALTHY
    if isinstance(failure, UsageError):
        return WRONG_USAGE
    return TRY_LATER if failure.retryable else FAILED


def _parser() -> ArgumentParser:
    # Without defaults of their own, these options work both before and after the command.
    common = ArgumentParser(add_help=False, argument_default=SUPPRESS)
    common.add_argument("--url", help=f"the service (default: TIDEMARK_URL, or {DEFAULT_URL})")
    common.add_argument("--json", action="store_true", help="print JSON instead of a table")
    common.add_argument("--retry-for", type=float, metavar="SECONDS", help="how long to retry a temporary failure")
    parser = ArgumentParser("tidemark", description="Calls a Tidemark service.", epilog=_EPILOG, parents=[common])
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        command: Callable[[Client, Namespace], Iterator[Json]], summary: str, columns: str, *, named: bool = True
    ) -> ArgumentParser:
        added = subparsers.add_parser(command.__name__, help=summary, description=summary, parents=[common])
        added.set_defaults(command=command, columns=columns.split())
        if named:
            added.add_argument("name", metavar="NAME", help="a replication, or a subscription as entity/subscriber")
        return added

    status_columns = "name status tables run outcome unconfirmed succeeded target problem"
    status = add(commands.status, "show how replications and subscriptions are doing", status_columns, named=False)
    status.add_argument("names", nargs="*", metavar="NAME", help="default: all")

    table_columns = "table kind status method key rows target problem"
    tables = add(commands.tables, "list the tables of a replication or a connection", table_columns, named=False)
    tables.add_argument("name", metavar="NAME")
    tables.add_argument("--connection", action="store_true", help="the name is a connection's")

    verify_columns = "table equal missing extra different repaired problem"
    verify = add(commands.verify, "compare a replication's target with its source", verify_columns, named=False)
    verify.add_argument("name", metavar="REPLICATION")
    verify.add_argument("--repair", action="store_true", help="mend the tables that differ")

    apply = add(commands.apply, "define what a file declares", "name action fields warnings", named=False)
    apply.add_argument("-f", "--file", type=Path, required=True)
    apply.add_argument("--dry-run", action="store_true", help="show what would change, and change nothing")
    apply.add_argument("--reinit", action="store_true", help="let a changed subscription load again")

    run = add(commands.run, "extract now, and wait until the run is stored or in its target", _RUN_COLUMNS)
    run.add_argument("--full", action="store_true", help="read everything, not only what changed")
    run.add_argument("--idempotency-key", metavar="KEY", help="the same key gives the same run")

    for saving in (
        add(commands.pull, "save each run as a file, and confirm it once it is on disk", _RUN_COLUMNS),
        add(commands.recover, "save the oldest unconfirmed run, or else the last, without the source", _RUN_COLUMNS),
    ):
        saving.add_argument("folder", type=Path)
        saving.add_argument("--format", type=str.lower, choices=FORMATS, default="parquet")

    export = add(commands.export, "save an entity's rows as they are now", "file", named=False)
    export.add_argument("entity")
    export.add_argument("file", type=Path)
    export.add_argument("--format", type=str.lower, choices=FORMATS, help="default: by the file's suffix")
    export.add_argument("--column", action="append", default=[], help="only this column; may be repeated")

    add(commands.pause, "start no more runs", "name status")
    add(commands.resume, "allow runs again", "name status")
    reinit = add(commands.reinit, "start over with the next run", "name status")
    reinit.add_argument("--load", action="store_true", help="load, even if the subscription began without a load")
    reinit.add_argument("--table", action="append", help="only this table of a replication; may be repeated")
    return parser
