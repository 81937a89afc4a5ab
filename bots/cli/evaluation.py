"""Measures the configured model on questions whose answers are known."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.caller import As, Json
from bots.cli.home import opened
from bots.cli.output import say
from core.errors import Refusal

if TYPE_CHECKING:
    from bots.server import Sayso
    from core.evaluation.cases import Case
    from core.evaluation.report import Mark, Report

app = typer.Typer()


@app.command("eval")
def evaluate(
    email: As,
    file: Annotated[Path | None, typer.Argument(help="JSON Lines, each with a question and its gold_sql.")] = None,
    verified: Annotated[bool, typer.Option("--verified", help="Ask the questions of the verified answers.")] = False,
    threshold: Annotated[float, typer.Option(min=0, max=1, metavar="0..1", help="Exit with 1 below this score.")] = 0,
    as_json: Json = False,
) -> None:
    """Score the model on questions with known answers."""
    import asyncio
    import json

    if not file and not verified:
        raise typer.BadParameter("Give a FILE, or --verified.")
    with opened(charts=True) as sayso:
        from core.evaluation.cases import read_cases

        report = asyncio.run(examine(sayso, email, read_cases(file) if file else [], verified=verified))
    if as_json:
        typer.echo(json.dumps(report.as_json()))
    else:
        say(report.as_text())
    if report.score < threshold:
        raise Refusal(f"The score, {report.score:.1%}, is below the threshold of {threshold:.1%}.")


async def examine(sayso: "Sayso", email: str, cases: "list[Case]", *, verified: bool = False) -> "Report":
    from bots.cli.local import call_as
    from core.evaluation.examiner import Examiner

    call, examiner = call_as(sayso, email), Examiner(sayso.db, sayso.runner, sayso.conversation, sayso.clock)
    if not await sayso.models.serve(call):
        raise Refusal("There is no model to evaluate. An admin can run `sayso model set`.")
    if not (cases := [*cases, *(await examiner.verified_cases(call) if verified else ())]):
        raise Refusal(f"There is no verified answer that {email} may see. A builder says “verify” after a right one.")
    return await examiner.examine(call, cases, _show_progress)


def _show_progress(mark: "Mark") -> None:
    if sys.stderr.isatty():
        typer.echo(f"{'FAIL' if mark.fault else 'ok':<5}{mark.name}", err=True)
