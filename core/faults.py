"""Knows a full disk and a database that is away, whichever library ran into them."""

import errno
import os
from collections.abc import Iterator

from core.errors import Unavailable

DISK_FULL = "The disk that Sayso writes to is full, so that was not done. An admin must make room; then try again."
DATABASE_AWAY = "Sayso's database is not answering. Try again shortly."

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
# DuckDB gives no codes. Its other errors can quote a person's text, which may say anything.
_DUCKDB_STORAGE = ("IOException", "TransactionException", "FatalException")
_SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
_POSTGRES_FULL = "53100"
_POSTGRES_PASSING = ("08", "40", "53300", "57P")
"""No connection, a deadlock, too many connections, and a server that is stopping or starting."""


def disk_is_full(error: BaseException) -> bool:
    return any(map(_found_no_room, _with_causes(error)))


def database_is_away(error: BaseException) -> bool:
    """Whether the same transaction can be expected to succeed in a moment."""
    cause = getattr(error, "orig", None)
    if type(cause).__module__.startswith("psycopg") and any(
        kind.__name__ == "OperationalError" for kind in type(cause).__mro__
    ):
        return (getattr(cause, "sqlstate", None) or "08").startswith(_POSTGRES_PASSING)
    return str(getattr(cause, "sqlite_errorname", "")).startswith("SQLITE_BUSY")


def unavailable(error: BaseException) -> Unavailable | None:
    """What to tell the person, if the cause is one of the two."""
    if disk_is_full(error):
        return Unavailable(DISK_FULL)
    return Unavailable(DATABASE_AWAY) if database_is_away(error) else None


def _found_no_room(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in _NO_ROOM
    if type(error).__name__ in _DUCKDB_STORAGE:
        return any(os.strerror(number) in str(error) for number in _NO_ROOM)
    return getattr(error, "sqlite_errorname", "") in _SQLITE_FULL or getattr(error, "sqlstate", "") == _POSTGRES_FULL


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    """Tidying up after a failed write often fails too, and hides the first error."""
    while error:
        yield error
        error = error.__cause__ or error.__context__
