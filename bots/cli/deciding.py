"""Commands that settle approvals."""

from typing import Annotated

import typer

from bots.cli.asking import As, Json, act, call_as, finish, take_turn
from bots.cli.home import opened

app = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID", help="The approval's id.")]


@app.command()
def pending(email: As, as_json: Json = False) -> None:
    """List the approvals that wait for a person."""
    act(email, "pending", as_json)


@app.command()
def approve(approval_id: Id, email: As, as_json: Json = False) -> None:
    """Give an approval. A mission that was waiting for it carries on."""
    import asyncio

    with opened() as sayso:
        from bots.cli import output
        from core.actions.action import Request
        from core.actions.approval import find_approvals
        from core.features.deciding import resumption
        from core.store.schema import approvals

        async def run() -> None:
            outcome = await sayso.runner.run(call_as(sayso, email), Request("approve", {"approval": approval_id}))
            (given,) = await sayso.db.read(find_approvals, approvals.c.id == approval_id.lower())
            # A mission in chat carries on there, and someone else's is not the approver's to see.
            here = not given.origin.place and given.email == email.lower()
            text = await sayso.db.read(resumption, given)
            if here and text:
                answer = await take_turn(sayso, email, text, given.mission_id, typed=False)
                return finish(answer, sayso.settings.saved_dir, as_json)
            return output.print_outcome(outcome, as_json=as_json)

        asyncio.run(run())


@app.command()
def decline(approval_id: Id, email: As, as_json: Json = False) -> None:
    """Decline an approval."""
    act(email, "decline", as_json, approval=approval_id)


@app.command()
def undo(approval_id: Id, email: As, as_json: Json = False) -> None:
    """Reverse an approved change, unless what it changed has changed again."""
    act(email, "undo", as_json, approval=approval_id)
