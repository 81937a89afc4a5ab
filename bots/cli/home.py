"""Opens the Sayso on this machine for the length of one command."""

import contextlib
import gc
import getpass
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bots.server import Sayso
    from core.settings import Settings


@contextlib.contextmanager
def opened(
    settings: "Settings | None" = None, *, create: bool = False, charts: bool = False, serving: bool = False
) -> Iterator["Sayso"]:
    from core.data import engine
    from core.settings import Settings
    from core.workers import Workers

    settings = settings or Settings.read()
    if not create:
        settings.require_home()
    warm_ups = [engine.warm_up]
    if charts or serving:
        from core.rendering import exhibit

        warm_ups.append(exhibit.warm_up)
    count = settings.sayso_workers if serving else 1
    # The workers start first, and warm up while this process imports the rest.
    with contextlib.closing(Workers(count, settings.sayso_worker_memory_mb, warm_ups)) as workers:
        from bots.server import open_sayso

        gc.freeze()
        gc.enable()
        with open_sayso(settings, workers) as sayso:
            yield sayso


def operator() -> str:
    """Who is at this machine's keyboard, for the audit."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return "operator"
