"""Commands that settle approvals."""

from typing import Annotated

import typer

from bots.cli.caller import AsOrMe, Json, act

app = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID", help="The approval's id.")]


@app.command()
def pending(email: AsOrMe = None, as_json: Json = False) -> None:
    """List the approvals that wait for a person."""
    act(email, "pending", as_json)


@app.command()
def approve(approval_id: Id, email: AsOrMe = None, as_json: Json = False) -> None:
    """Give an approval. A mission that was waiting for it carries on."""
    act(email, "approve", as_json, approval=approval_id)


@app.command()
def decline(approval_id: Id, email: AsOrMe = None, as_json: Json = False) -> None:
    """Decline an approval."""
    act(email, "decline", as_json, approval=approval_id)


@app.command()
def undo(approval_id: Id, email: AsOrMe = None, as_json: Json = False) -> None:
    """Reverse an approved change. Refused if what it changed has changed again."""
    act(email, "undo", as_json, approval=approval_id)
