"""Commands that set the workspace up."""

from pathlib import Path
from typing import Annotated

import typer

from bots.cli.home import opened, operator
from bots.cli.output import print_applied
from core.errors import Refusal

app = typer.Typer()


@app.command()
def init(file: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("sayso.yaml")) -> None:
    """Write a commented workspace file to start from."""
    from importlib.resources import files

    try:
        with file.open("xb") as target:
            target.write(files("core.workspace").joinpath("starter.yaml").read_bytes())
    except OSError as error:
        raise Refusal(f"{file} was not written: {error.strerror}.") from None
    typer.echo(f"Wrote {file}. Edit it, then run: sayso apply {file}")


@app.command()
def apply(
    file: Annotated[Path, typer.Argument(help="The workspace file.")],
    prune: Annotated[bool, typer.Option("--prune", help="Remove what the file leaves out.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Overwrite what was changed elsewhere.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the difference.")] = False,
) -> None:
    """Check a workspace file, show the difference and apply it."""
    import asyncio

    from core.workspace.file import Mistake, WorkspaceFile

    read = WorkspaceFile.read(file)
    with opened(create=True) as sayso:
        try:
            applying = sayso.applier.apply(
                read.document, file.parent, operator(), prune=prune, force=force, dry_run=dry_run
            )
            applied = asyncio.run(applying)
        except Mistake as mistake:
            raise read.locate(mistake) from None
    print_applied(applied, dry_run=dry_run)


@app.command()
def export() -> None:
    """Print the current workspace as a workspace file."""
    from core.workspace.apply import State
    from core.workspace.export import as_yaml

    with opened() as sayso, sayso.db.begin(writing=False) as tx:
        typer.echo(as_yaml(State.load(tx).document), nl=False)


@app.command()
def link_code(email: Annotated[str, typer.Argument(help="Whose account it opens.")]) -> None:
    """Print a one-time code that links a chat user to an account."""
    from core.linking.accounts import account_named
    from core.linking.codes import HOW_TO_USE, issue_code
    from core.store import audit

    with opened() as sayso, sayso.db.begin() as tx:
        account, now = account_named(tx, email), sayso.clock()
        code = issue_code(tx, account, now)
        audit.record(tx, audit.Entry(now, operator(), "cli", "link_code", detail=account.email))
    typer.echo(code)
    typer.echo(HOW_TO_USE.format(account.email), err=True)
