"""Who a command runs as: someone named on the server's own machine, or else whoever is signed in."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Protocol

import typer

from bots.cli.output import Document, print_answer, print_outcome
from bots.cli.saved_login import Login, current_login
from core.errors import Refusal

_AS = "Whose access to use, on the server's own machine. It is audited."
As = Annotated[str, typer.Option("--as", metavar="EMAIL", help=_AS)]
AsOrMe = Annotated[str | None, typer.Option("--as", metavar="EMAIL", help=f"{_AS} [default: whoever is signed in]")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Out = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Where to save charts and files.")]

WAITING = 3


class Caller(Protocol):
    """Gives the API's documents, in full."""

    folder: Path
    """Where files go unless told."""
    flags: str
    """What a further command needs, to run as the same person."""

    def ask(self, text: str, mission: str | None, files: Sequence[Path], how: Mapping[str, str]) -> Document:
        """`how` says how to read the files."""

    def act(self, action: str, arguments: Mapping[str, object]) -> Document: ...

    def missions(self, limit: int, offset: int) -> Document: ...

    def mission(self, mission_id: str, limit: int, offset: int) -> Document: ...


@contextlib.contextmanager
def calling(email: str | None, *, charts: bool = False) -> Iterator[Caller]:
    if email:
        from bots.cli.home import opened

        with opened(charts=charts) as sayso:
            from bots.cli.local import Local

            yield Local(sayso, email)
        return
    from bots.cli.remote import Remote

    yield Remote(*signed_in())


def signed_in() -> Login:
    if not (login := current_login()):
        raise typer.BadParameter("Sign in with `sayso login URL`, or give --as EMAIL on the server's own machine.")
    return login


def act(email: str | None, action: str, as_json: bool = False, **arguments: object) -> None:
    """Run one action, and print its outcome."""
    with calling(email) as caller:
        outcome = caller.act(action, arguments)
    if "answer" in outcome:
        return finish(caller, outcome["answer"], None, as_json)
    print_outcome(outcome, as_json=as_json, flags=caller.flags)
    if outcome["status"] == "waiting":
        raise typer.Exit(WAITING)
    return None


def finish(caller: Caller, answer: Document, out: Path | None, as_json: bool) -> None:
    print_answer(answer, out or caller.folder, as_json=as_json, flags=caller.flags)
    if answer["status"] == "failed":
        raise Refusal(answer["display"]["failure"])
    if answer["status"] != "answered":
        raise typer.Exit(WAITING)
