"""Commands with which the operator manages sources. They act at once."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.home import opened, operator
from bots.cli.output import say
from core.errors import Refusal

if TYPE_CHECKING:
    from core.features.sources.direct import DirectSources

app = typer.Typer(name="source", help="Connect files and databases.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME")]
Place = Annotated[
    str,
    typer.Argument(
        metavar="PLACE", help="A path, a named connection, or a URL in single quotes with its secrets as ${NAME}."
    ),
]
Include = Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Only such tables, as in 'sales.*'.")]


@app.command()
def add(
    name: Name,
    place: Place,
    include: Include = None,
    live: Annotated[bool, typer.Option("--live", help="Query it where it is, and copy nothing.")] = False,
    refresh: Annotated[str | None, typer.Option(metavar="WHEN", help="As in 'every day at 6', or never.")] = None,
    incremental: Annotated[
        list[str] | None, typer.Option(metavar="TABLE=COLUMN[:KEY,...]", help="Fetch only its newer rows.")
    ] = None,
    reload: Annotated[str | None, typer.Option(metavar="WHEN", help="When those are read whole.")] = None,
    dates: Annotated[str | None, typer.Option(help="day-first or month-first.")] = None,
    decimal: Annotated[str | None, typer.Option(help="point or comma.")] = None,
    encoding: Annotated[str | None, typer.Option(help="As in windows-1250.")] = None,
) -> None:
    """Add a source, and load its tables."""
    given = {"include": include, "live": live, "refresh": refresh, "reload": reload}
    given |= {"dates": dates, "decimal": decimal, "encoding": encoding}
    settings: dict[str, object] = {key: value for key, value in given.items() if value}
    settings["incremental"] = dict(map(_increment, incremental or []))
    _change("add_source", lambda sources: sources.add(name, place, settings), create=True)


@app.command("list")
def list_all() -> None:
    """Show each source, its tables, and whether its refresh is failing."""
    from core.workspace.source_status import status_of
    from core.workspace.stored import load_workspace

    with opened() as sayso, sayso.db.begin(writing=False) as tx:
        workspace = load_workspace(tx)
    for name, source in workspace.rules.sources.items():
        say(f"{name}: {source.path or source.url}\n  {status_of(workspace, name, in_full=True)}")
        say(f"  {', '.join(sorted(table.name for table in workspace.tables_of(name).values()))}")
    if not workspace.rules.sources:
        say("There are no sources. Add one with `sayso source add`.")


@app.command()
def refresh(
    name: Name, whole: Annotated[bool, typer.Option("--whole", help="Read incremental tables whole.")] = False
) -> None:
    """Bring a source up to date now."""
    _change("refresh_source", lambda sources: sources.refresh(name, whole=whole))


@app.command()
def remove(name: Name) -> None:
    """Remove a source, with its tables and their grants, joins and descriptions."""
    _change("remove_source", lambda sources: sources.remove(name))


@app.command()
def browse(place: Place, include: Include = None, page: Annotated[int, typer.Option(min=1)] = 1) -> None:
    """List what a place or a source holds, and copy nothing."""
    import asyncio

    from core.features.sources.browsing import page_of

    with opened(create=True) as sayso:
        shown = page_of(asyncio.run(sayso.sources.browse(place, include or [])), page)
    say("\n".join([*shown.lines, shown.caption if shown.is_last else f"{shown.caption}. Next: --page {page + 1}"]))


def _increment(text: str) -> tuple[str, dict[str, object]]:
    table, _, rest = text.partition("=")
    column, _, key = rest.partition(":")
    if not table or not column:
        raise Refusal("Write --incremental as TABLE=COLUMN, or as in orders=updated_at:id if rows are changed too.")
    return table, {"column": column, "key": key.split(",") if key else []}


def _change(action: str, work: Callable[["DirectSources"], Awaitable[list[str]]], *, create: bool = False) -> None:
    import asyncio

    with opened(create=create) as sayso:
        say("\n".join(asyncio.run(sayso.sources.audited(operator(), action, work(sayso.sources)))))
