"""Commands that ask as a person, and fetch what they were told."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bots.cli.caller import AsOrMe, Json, Out, act, calling, finish
from bots.cli.output import print_answer, print_json, print_table, say, with_files_saved

app = typer.Typer()

Limit = Annotated[int, typer.Option(min=1, max=100, help="How many, from the latest.")]
Offset = Annotated[int, typer.Option(min=0, max=1_000_000, help="How many of the latest to skip.")]


@app.command()
def sql(statement: Annotated[str, typer.Argument(metavar="SQL")], email: AsOrMe = None, as_json: Json = False) -> None:
    """Run a query, or ask for a change, with a person's access."""
    act(email, "run_sql", as_json, sql=statement)


@app.command()
def ask(
    text: Annotated[str, typer.Argument(help="A question, or a chat command.")] = "",
    email: AsOrMe = None,
    file: Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Upload this file first.")] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How the file writes dates.")
    ] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The file's decimal mark.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The file's encoding.")] = None,
    mission: Annotated[str | None, typer.Option(metavar="ID", help="Carry on this mission.")] = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Ask a question with a person's access."""
    how = {name: value for name, value in (("dates", dates), ("decimal", decimal), ("encoding", encoding)) if value}
    with calling(email, charts=True) as caller:
        answer = caller.ask(text, mission, file or (), how)
    finish(caller, answer, out, as_json)


@app.command()
def missions(email: AsOrMe = None, limit: Limit = 20, offset: Offset = 0, as_json: Json = False) -> None:
    """List a person's missions, from every way in."""
    with calling(email) as caller:
        page = caller.missions(limit, offset)
    if as_json:
        return print_json(page)
    print_table([(each["id"], each["updated_at"][:10], each["title"]) for each in page["items"]])
    return say(_more(page["next"]) if page["items"] else "There are no missions yet.")


@app.command()
def get(
    what: Annotated[str, typer.Argument(metavar="ID", help="A mission's id, or a result's.")],
    email: AsOrMe = None,
    limit: Limit = 10,
    offset: Offset = 0,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Show a mission's questions and answers, or a result's rows."""
    if what.startswith("r_"):
        return act(email, "get_result", as_json, result=what)
    with calling(email) as caller:
        mission = caller.mission(what, limit, offset)
    if as_json:
        return print_json(mission | {"turns": [with_files_saved(t, out or caller.folder) for t in mission["turns"]]})
    for turn in reversed(mission["turns"]):
        say(f"> {turn['question']}\n")
        text = "Still working on it." if turn["status"] == "running" else turn["display"]["text"] or turn["text"]
        shown = turn | {"mission": "", "display": turn["display"] | {"text": text, "suggestions": []}}
        print_answer(shown, out or caller.folder, as_json=False, flags=caller.flags)
    return say(_more(mission["next"]))


def _more(offset: int | None) -> str:
    return f"For earlier ones, add --offset {offset}." if offset else ""
