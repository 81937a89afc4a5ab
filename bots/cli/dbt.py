"""Commands for a dbt project."""

from pathlib import Path
from typing import Annotated

import typer

from bots.cli.caller import As, Json, act

app = typer.Typer(name="dbt", help="Bring definitions from dbt.", no_args_is_help=True)


@app.command("import")
def import_definitions(
    folder: Annotated[Path, typer.Argument(metavar="TARGET_FOLDER", help="Where dbt wrote manifest.json.")],
    email: As,
    source: Annotated[str, typer.Option(metavar="NAME", help="Match models to this source's tables only.")] = "",
    as_json: Json = False,
) -> None:
    """Propose a project's descriptions, relationships, dimensions and metrics."""
    act(email, "import_dbt", as_json, folder=str(folder.absolute()), source=source)
