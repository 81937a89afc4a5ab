"""Sends all that a server would write to standard error through the one formatter."""

import logging
import sys
import threading
import warnings

from bots.monitoring.log_lines import OUR_PACKAGES, JsonLines, Readable
from core.events import Event, TurnEnded, WorkerReplaced
from core.logs import Harmless

log = logging.getLogger(__name__)


class _Handler(logging.StreamHandler):  # type: ignore[type-arg]
    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """The usual one prints the record's message and arguments as they are."""


def start_logging(level: str) -> None:
    handler = _Handler()
    handler.setFormatter(Readable() if sys.stderr.isatty() else JsonLines())
    least = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(handlers=[handler], level=max(least, logging.WARNING), force=True)
    for package in OUR_PACKAGES:
        logging.getLogger(package).setLevel(least)
    logging.getLogger("a2a").setLevel(logging.CRITICAL)  # it takes each caller's mistake for an error of its own

    # Python prints these four itself, with their messages.
    sys.excepthook = lambda _type, error, _trace: log.critical("Sayso stopped on an error", exc_info=error)
    threading.excepthook = lambda raised: log.error("A thread failed", exc_info=raised.exc_value)
    sys.unraisablehook = lambda raised: log.warning("An error could not be raised", exc_info=raised.exc_value)
    warnings.showwarning = _show_warning


def log_event(event: Event) -> None:
    match event:
        case TurnEnded():
            facts = {name: Harmless(fact) if isinstance(fact, str) else fact for name, fact in event._asdict().items()}
            log.info("A turn ended", extra={"facts": facts})
        case WorkerReplaced(exit_code=int(code)):
            log.warning("A worker ended with the code %s, and was replaced", code)


def _show_warning(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    file: object = None,
    line: object = None,
) -> None:
    log.warning("%s at %s:%s", Harmless(category.__name__), Harmless(filename), lineno)
