"""Commands about schedules. To make or manage one, put the chat command to `sayso ask`."""

from typing import Annotated

import typer

from bots.cli.caller import AsOrMe, Json, act
from core.errors import Refusal

app = typer.Typer()
schedule = typer.Typer(help="List schedules, and preview a timetable.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(schedule, name="schedule")


@schedule.command()
def preview(
    cron: Annotated[str, typer.Argument(help='Standard cron, or words such as "every Monday at 9".')],
    zone: Annotated[str, typer.Option(help="A time zone, such as Europe/Berlin.")] = "UTC",
    after: Annotated[
        str | None, typer.Option(metavar="TIME", help="An ISO time; in the zone, without an offset.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=10_000)] = 3,
    as_json: Json = False,
) -> None:
    """Print when a timetable would run."""
    import json
    from datetime import datetime

    from scheduler.phrases import read_timing
    from scheduler.slots import Timing

    timing = read_timing(cron, zone, week_starts=0) or Timing(cron, zone)
    try:
        start = datetime.fromisoformat(after) if after else datetime.now(timing.tzinfo)
    except ValueError:
        raise Refusal(f"{after} is not an ISO time, such as 2027-01-11T09:00.") from None
    slots = timing.next(start if start.tzinfo else start.replace(tzinfo=timing.tzinfo), count)
    local = [slot.astimezone(timing.tzinfo) for slot in slots]
    typer.echo(
        json.dumps([slot.isoformat() for slot in local])
        if as_json
        else "\n".join(f"{timing.written(s)} {s:%Z}" for s in local)
    )


@schedule.command("list")
def list_all(email: AsOrMe = None, as_json: Json = False) -> None:
    """List the schedules that a person looks after."""
    act(email, "list_schedules", as_json)
