import errno
import sqlite3

import duckdb
import psycopg
import pytest
from sqlalchemy.exc import OperationalError

from core.errors import Refusal
from core.faults import DATABASE_AWAY, DISK_FULL, unavailable

NO_SPACE = "No space left on device"


def from_database(error, **codes):
    vars(error).update(codes)
    return after(error, OperationalError("SELECT 1", None, error))


def after(cause, error):
    error.__context__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError(errno.ENOSPC, NO_SPACE), DISK_FULL),
        (after(OSError(errno.EDQUOT, ""), Refusal("It cannot be read.")), DISK_FULL),
        (duckdb.IOException(f'Could not write file "a": {NO_SPACE}'), DISK_FULL),
        (from_database(sqlite3.OperationalError(), sqlite_errorname="SQLITE_FULL"), DISK_FULL),
        (from_database(psycopg.errors.DiskFull()), DISK_FULL),
        (from_database(psycopg.OperationalError("connection refused")), DATABASE_AWAY),
        (from_database(psycopg.errors.AdminShutdown()), DATABASE_AWAY),
        (from_database(psycopg.errors.DeadlockDetected()), DATABASE_AWAY),
        (from_database(sqlite3.OperationalError(), sqlite_errorname="SQLITE_BUSY"), DATABASE_AWAY),
        (from_database(psycopg.errors.ProgramLimitExceeded()), None),
        (from_database(psycopg.DataError()), None),
        (from_database(sqlite3.OperationalError(), sqlite_errorname="SQLITE_ERROR"), None),
        (duckdb.InvalidInputException(NO_SPACE), None),
        (OSError(errno.EACCES, NO_SPACE), None),
    ],
)
def test_a_cause_is_known_by_its_code_and_never_by_a_persons_words(error, words):
    assert str(unavailable(error)) == str(words)
