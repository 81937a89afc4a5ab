"""Commands that run Sayso, or connect it to a chat platform."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Annotated

import typer

from bots.cli.home import opened, operator
from bots.cli.output import print_answer
from core.errors import Refusal

app = typer.Typer()
slack = typer.Typer(help="Set up Slack.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(slack, name="slack")

_DEMO_QUESTION = "revenue by month in the last 24 months"


@app.command()
def demo(
    once: Annotated[bool, typer.Option("--once", help="Ask one question here, save its chart and exit.")] = False,
) -> None:
    """Try Sayso on a sample company, in your browser. Needs no token and no model."""
    import asyncio
    import tempfile

    from core.settings import Settings

    with tempfile.TemporaryDirectory(prefix="sayso-demo-") as scratch:
        apart = {"sayso_home": Path(scratch, "home"), "sayso_database_url": None}
        with opened(Settings.read().model_copy(update=apart), create=True, serving=True) as sayso:
            from bots.cli.local import call_as
            from bots.playground.company import write_company
            from core.workspace.file import WorkspaceFile

            async def run() -> None:
                file = WorkspaceFile.read(write_company(Path(scratch, "company"), sayso.clock().date()))
                await sayso.applier.apply(file.document, file.path.parent, operator())
                if not once:
                    from bots.monitoring.log import start_logging
                    from bots.serving import playing

                    start_logging(sayso.settings.sayso_log_level)
                    return await _until_stopped(playing(sayso), "The playground is at {}. Press Ctrl+C to stop.")
                typer.echo(f"> {_DEMO_QUESTION}\n")
                call = call_as(sayso, "admin@example.com")
                turn = (await sayso.desk.answer_here(call, _DEMO_QUESTION)).turn
                answer = (await sayso.service.answer(call, turn.id, full=True)).model_dump()
                # The scratch home goes with this command, so there is no mission to carry on.
                answer["display"]["suggestions"] = []
                return print_answer(answer | {"mission": "", "files": answer["files"][:1]}, Path.cwd(), as_json=False)

            asyncio.run(run())


@app.command()
def serve() -> None:
    """Run the server: chat, schedules, the API, MCP and A2A."""
    import asyncio

    from bots.monitoring.log import start_logging
    from core.settings import Settings

    settings = Settings.read()
    start_logging(settings.sayso_log_level)
    with opened(settings, serving=True) as sayso:
        from bots.serving import serving

        asyncio.run(_until_stopped(serving(sayso), "Sayso is listening at {}."))


@app.command()
def doctor() -> None:
    """Check each part that is set up, and name the next step."""
    import asyncio

    from bots.doctor import examine
    from core.settings import Settings

    found = [(part, check) for part, checks in asyncio.run(examine(Settings.read())).items() for check in checks]
    for part, check in found:
        typer.echo(f"{check.state:<9}{part:<11}{check.text}")
    if problems := dict.fromkeys(part for part, check in found if check.state == "problem"):
        raise Refusal(f"To put right: {', '.join(problems)}.")


@slack.command()
def manifest() -> None:
    """Print the manifest to create the Slack app from."""
    from importlib.resources import files

    typer.echo(files("bots.slack").joinpath("manifest.json").read_text(encoding="utf-8"), nl=False)


async def _until_stopped(service: AbstractAsyncContextManager[str], announcement: str) -> None:
    import asyncio
    import signal

    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with service as address:
        typer.echo(announcement.format(address))
        await stop.wait()
