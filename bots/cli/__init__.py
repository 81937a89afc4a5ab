"""The sayso command. Its modules import the rest of Sayso only inside a command, so that --help is instant."""

import gc
import sys

import typer

from bots.cli import (
    admin,
    asking,
    backup,
    dbt,
    deciding,
    evaluation,
    models,
    oversight,
    running,
    schedules,
    sources,
    teams,
    tokens,
    workspace,
)
from core.errors import Refusal
from core.faults import unavailable

app = typer.Typer(
    help="A data analyst for Slack and Microsoft Teams that answers with each person's own access.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (running, workspace, admin, oversight, asking, deciding, tokens, evaluation, schedules):
    app.add_typer(commands.app)
for commands in (backup, dbt, models, sources, teams):
    app.add_typer(commands.app)


def main() -> None:
    gc.disable()  # collecting while modules load costs a tenth of a second; `opened` turns it on again
    try:
        app(prog_name="sayso")
    except Exception as error:
        if not (refusal := error if isinstance(error, Refusal) else unavailable(error)):
            raise
        typer.echo(" ".join(str(refusal).split()), err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # Python would collect all that is loaded on its way out, which takes seconds with litellm
