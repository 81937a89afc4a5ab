"""Commands that back Sayso up, restore it, and replace its secret key."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.home import opened, operator
from core.errors import Refusal

if TYPE_CHECKING:
    from core.backup.archive import Manifest
    from core.backup.rotation import Rotation

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[str, typer.Argument(help="A new file, or a folder in which it gets a dated name.")] = ".",
    without_key: Annotated[bool, typer.Option("--without-key", help="Leave the home's secret key out.")] = False,
) -> None:
    """Write the state and the whole home to one archive. Safe while serving."""
    place = Path(file)
    if file.endswith("/") and not place.is_dir():
        raise Refusal(f"There is no folder {file}. Make it first.")
    with opened() as sayso:
        from core.backup.saving import back_up
        from core.rendering.formats import listed

        now, staged = sayso.clock(), sayso.approvals.staged_files
        target = place / f"sayso-backup-{now:%Y-%m-%d-%H%M%S}.zip" if place.is_dir() else place
        made = back_up(sayso.db, sayso.settings, staged, target, operator(), now, with_key=not without_key)
    typer.echo(f"Wrote {target} ({target.stat().st_size / 1e6:,.1f} MB): {_contents(made.manifest)}.")
    typer.echo("It holds every table and result, unmasked and not encrypted, so guard it as you guard the data.")
    if made.holds_key:
        typer.echo("It also holds the secret key, which opens the saved model keys in it.")
    else:
        typer.echo("It does not hold the secret key. Keep that too: a restore needs it as SAYSO_SECRET_KEY.")
    if made.lost:
        raise Refusal(f"It lacks {listed(made.lost, 10)}, as the home no longer has the files. Run `sayso doctor`.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="What `sayso backup` wrote.")],
    lost_key: Annotated[bool, typer.Option("--lost-key", help="Go on without the backup's secret key.")] = False,
) -> None:
    """Restore a backup into an empty home and database. Nothing is posted again."""
    import gc

    from core.backup import restoring
    from core.clock import system_clock
    from core.rendering.formats import counted
    from core.settings import Settings

    gc.enable()
    settings = Settings.read()
    restored = restoring.restore(settings, file, operator(), system_clock(), lost_key=lost_key)
    made = f"{restored.manifest.made_at:%Y-%m-%d %H:%M %Z}"
    typer.echo(f"Restored {settings.home} as it was at {made}: {_contents(restored.manifest)}.")
    typer.echo(
        f"Nothing is posted again. Dropped {counted(restored.dropped_jobs, 'unfinished job')}; "
        "schedules and pipelines carry on at their next time."
    )
    typer.echo("Accounts, grants, links and tokens that were revoked since then are back: revoke them again.")
    if restored.rotation:
        _tell_losses(restored.rotation, new_hashes=True)
    typer.echo("Stop the old server, then run `sayso doctor` and `sayso serve`.")


@app.command()
def rotate_key(
    new_hashes: Annotated[bool, typer.Option("--new-hashes", help="Also change what hash masks show.")] = False,
    lost: Annotated[bool, typer.Option("--lost", help="The old key is gone: go on with the one at hand.")] = False,
) -> None:
    """Replace the secret key, and seal the saved keys again. Safe while serving."""
    import asyncio

    from core.backup import rotation
    from core.clock import system_clock
    from core.rendering.formats import counted
    from core.settings import Settings
    from core.store.database import Database

    settings = Settings.read()
    settings.require_home()
    with contextlib.closing(Database(settings.database_url)) as db:
        if lost:
            done = rotation.give_up_key(db, settings, operator(), system_clock())
        else:
            done = rotation.rotate_key(db, settings, operator(), system_clock(), new_hashes=new_hashes)
        asyncio.run(db.clear_log())
    typer.echo(f"The new secret key is in force, with {counted(done.sealed, 'saved key')} sealed again.")
    _tell_losses(done, new_hashes=new_hashes or lost)
    if settings.sayso_next_secret_key and not lost:
        typer.echo("Now set SAYSO_SECRET_KEY to the new key everywhere, unset SAYSO_NEXT_SECRET_KEY, and restart.")
    typer.echo("Earlier backups still go with the old key, so make a new one.")


def _contents(manifest: "Manifest") -> str:
    from core.rendering.formats import counted, listed

    nouns = {"accounts": "account", "tables": "table", "missions": "mission", "audit": "audit row"}
    return listed([counted(manifest.state[table].rows, noun) for table, noun in nouns.items()])


def _tell_losses(done: "Rotation", *, new_hashes: bool) -> None:
    from core.rendering.formats import counted, listed

    if done.unopened:
        typer.echo(f"{counted(done.unopened, 'saved model key')} cannot be opened, and must be saved again.")
    typer.echo(f"Hash masks show {'new values' if new_hashes else 'the same values as before'}.")
    if done.stale_tables:
        typer.echo(f"These may hold the old values, so make them again: {listed(done.stale_tables, 100)}.")
