"""Commands that ask as a person."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bots.cli.home import opened, operator
from core.errors import Refusal

if TYPE_CHECKING:
    from bots.server import Sayso
    from core.actions.action import Call
    from core.conversation.answer import Answer
    from core.features.uploads.holding import Dropped

app = typer.Typer()

As = Annotated[str, typer.Option("--as", metavar="EMAIL", help="Whose access to use. It is audited.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]

WAITING = 3


@app.command()
def sql(statement: Annotated[str, typer.Argument(metavar="SQL")], email: As, as_json: Json = False) -> None:
    """Run a query, or ask for a change, with a person's access."""
    act(email, "run_sql", as_json, sql=statement)


@app.command()
def ask(
    email: As,
    text: Annotated[str, typer.Argument(help="A question, or a chat command.")] = "",
    file: Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Upload this file first.")] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How the file writes dates.")
    ] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The file's decimal mark.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The file's encoding.")] = None,
    mission: Annotated[str | None, typer.Option(metavar="ID", help="Carry on this mission.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where to save charts and files. [default: the home]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Ask a question with a person's access."""
    import asyncio

    with opened(charts=True) as sayso:
        from core.data.files import ReadOptions
        from core.features.uploads.holding import Dropped

        files = [Dropped.local(path, path.name, ReadOptions(dates, decimal, encoding)) for path in file or ()]
        answer = asyncio.run(take_turn(sayso, email, text, mission, files=files))
    finish(answer, out or sayso.settings.saved_dir, as_json)


def finish(answer: "Answer", folder: Path, as_json: bool) -> None:
    from bots.cli import output

    output.print_answer(answer, folder, as_json=as_json)
    if answer.turn.status == "failed":
        raise Refusal(answer.reply.text)
    if answer.turn.status != "answered":
        raise typer.Exit(WAITING)


def act(email: str, action: str, as_json: bool = False, **arguments: object) -> None:
    """Run one action as a person, and print its outcome."""
    import asyncio

    with opened() as sayso:
        from bots.cli import output
        from core.actions.action import Request
        from core.actions.plan import Waiting

        outcome = asyncio.run(sayso.runner.run(call_as(sayso, email), Request(action, arguments)))
    output.print_outcome(outcome, as_json=as_json)
    if isinstance(outcome, Waiting):
        raise typer.Exit(WAITING)


def call_as(sayso: "Sayso", email: str) -> "Call":
    from core.actions.action import Call
    from core.actions.origin import Origin
    from core.linking.accounts import account_named

    with sayso.db.begin(writing=False) as tx:
        return Call(sayso.views.of(tx, account_named(tx, email).id), Origin("cli", operator=operator()))


async def take_turn(
    sayso: "Sayso",
    email: str,
    text: str,
    mission_id: str | None = None,
    *,
    typed: bool = True,
    files: Sequence["Dropped"] = (),
) -> "Answer":
    from dataclasses import replace

    from core.missions.missions import own_mission, start_mission
    from core.missions.turns import end_turn, start_turn

    call = replace(call_as(sayso, email), own_words=text if typed else "")
    account_id, now = call.view.account.id, sayso.clock()
    with sayso.db.begin() as tx:
        mission_id = own_mission(tx, account_id, mission_id).id if mission_id else start_mission(tx, account_id, now)
        turn = start_turn(tx, mission_id, text, now)
    answer = await sayso.conversation.take_turn(
        replace(call, mission_id=mission_id, turn_id=turn.id), turn, files=files
    )
    await sayso.db.write(end_turn, answer.turn, sayso.clock())
    return answer
