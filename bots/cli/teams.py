"""Commands that connect Sayso to Microsoft Teams."""

from pathlib import Path
from typing import Annotated

import typer

from core.errors import Refusal

app = typer.Typer(name="teams", help="Set up Microsoft Teams.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def package(
    output: Annotated[Path, typer.Option(help="Where to write the zip.")] = Path("sayso-teams.zip"),
    website: Annotated[
        str, typer.Option(help="Your own page about Sayso. Teams links to it for help, privacy and terms.")
    ] = "https://example.com",
) -> None:
    """Write the app package to upload to Teams, for the bot that TEAMS_APP_ID names."""
    from bots.teams.package import app_package
    from bots.teams.registration import guid
    from core.settings import Settings

    if not (app_id := Settings.read().teams_app_id):
        raise Refusal("Set TEAMS_APP_ID to the bot's Application (client) ID first. docs/teams.md has the steps.")
    if not website.startswith("https://"):
        raise Refusal("--website must start with https://.")
    try:
        output.write_bytes(app_package(guid("TEAMS_APP_ID", app_id), website))
    except OSError as error:
        raise Refusal(f"{output} could not be saved: {error.strerror}.") from None
    typer.echo(f"Wrote {output}. In Teams, choose Apps, Manage your apps, Upload an app.")
    typer.echo("Teams must be able to reach Sayso: the bot's endpoint is a public HTTPS address, plus /api/messages.")
