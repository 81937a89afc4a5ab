"""Commands that show the operator what is going on, and what went on."""

import sys
from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.home import opened
from bots.cli.output import print_reply, say

if TYPE_CHECKING:
    from core.features.admin.audit_report import Line

app = typer.Typer()

_SHOWN = 50


class Outcome(StrEnum):
    done = "done"
    waiting = "waiting"
    refused = "refused"
    failed = "failed"
    stopped = "stopped"


@app.command()
def status() -> None:
    """Show people, sources, the model, approvals and the queue."""
    with opened() as sayso, sayso.db.begin(writing=False) as tx:
        print_reply(sayso.administration.status(tx))


@app.command()
def access(email: Annotated[str, typer.Argument(metavar="EMAIL")]) -> None:
    """Explain what a person can see, and through which grants."""
    with opened() as sayso, sayso.db.begin(writing=False) as tx:
        from core.features.admin.access_report import explain_access

        print_reply(explain_access(tx, email))


@app.command()
def audit(
    person: Annotated[str | None, typer.Option(metavar="EMAIL", help="Or an operator's login.")] = None,
    action: Annotated[str | None, typer.Option(metavar="NAME", help="As in run_sql.")] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="Even one that was dropped.")] = None,
    outcome: Outcome | None = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="2027-01-31 or 2027-01-31T09:00.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="A date includes its whole day.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=10**12, metavar="N", help=f"The latest N. [default: {_SHOWN}, or all with --csv]"),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")] = False,
) -> None:
    """Show who did what, and where the answer went."""
    with opened() as sayso:
        from core.features.admin.audit_report import AuditReport, Wanted

        report = AuditReport(
            sayso.db, Wanted(person, action, table, outcome, since, until, limit or (None if as_csv else _SHOWN))
        )
        if as_csv:
            _print_csv(report)
        elif (shown := _print_readably(report)) == _SHOWN and not limit:
            typer.echo(f"These are the latest {_SHOWN}. For more, use --limit or --csv.", err=True)
        elif not shown:
            typer.echo("Nothing in the audit matches.", err=True)


def _print_csv(lines: Iterable["Line"]) -> None:
    import csv
    import io

    from core.data.formulas import defused
    from core.features.admin.audit_report import Line

    out = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="")
    out.write("\N{BYTE ORDER MARK}")  # by which Excel knows the encoding
    writer = csv.writer(out)
    writer.writerow(Line._fields)
    writer.writerows([cell and defused(cell) for cell in line] for line in lines)
    out.detach()


def _print_readably(lines: Iterable["Line"]) -> int:

    shown = 0
    for line in lines:
        who = f"{line.who}, by the agent" if line.by else line.who
        parts = {
            "Given": line.arguments,
            "SQL": line.sql,
            "Tables": line.tables,
            "Rules": line.rules,
            "Went to": line.answer_went,
            "Detail": line.detail,
        }
        body = [f"  {label:<9}" + f"\n{'':11}".join(text.splitlines()) for label, text in parts.items() if text]
        say("\n".join([" ".join(f"{line.at} {who} ({line.origin}): {line.action}, {line.outcome}".split()), *body]))
        shown += 1
    return shown
