"""What differs between drivers: how a session is set up, how a query is stopped, and which errors may be told."""

import re
from typing import Any

from core.data.live.dialects import POSTGRES, TRINO, Dialect
from core.data.table import quote_text

CHANGED = "The live source has changed, or no longer lets Sayso read that. Ask an admin to refresh it."


class Session:
    """Any DB-API driver. The text of its errors is never passed on, as it may quote a hidden value."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._cursor: Any = None

    def prepare(self, timezone: str) -> None:
        """There is no common way to set a time zone, so the warehouse's own holds."""

    def execute(self, sql: str) -> Any:
        self.close()
        self._cursor = self._new_cursor()
        self._cursor.execute(sql)  # with no parameters, so that the driver takes no % or ? for one
        return self._cursor

    def close(self) -> None:
        """Ends the last query, whose rows may still be coming."""
        if self._cursor is not None:
            self._cursor.close()

    def _new_cursor(self) -> Any:
        return self._connection.cursor()

    def type_names(self) -> list[str]:
        return [str(column[1]) for column in self._cursor.description]

    def cancel(self) -> None:
        """Called from another thread."""
        if cancel := getattr(self._cursor, "cancel", None) or getattr(self._connection, "cancel", None):
            cancel()

    def explain(self, error: Exception) -> str:
        return _failed(type(error).__name__)


class _Postgres(Session):
    # These arise before any row is read, and name only types, functions and the query's own columns.
    _TOLD = frozenset({"42803", "42804", "42846", "42883", "42725", "42702", "42P10", "42P20", "42809"})

    def prepare(self, timezone: str) -> None:
        from psycopg.types.string import TextLoader

        for type_name in ("date", "time", "timestamp", "timestamptz", "interval"):  # Python's have no infinity
            self._connection.adapters.register_loader(type_name, TextLoader)
        self._connection.read_only = True
        settings = {
            "TimeZone": timezone,
            "DateStyle": "ISO",
            "standard_conforming_strings": "on",
            "search_path": "pg_catalog",  # so that an allowed name cannot mean someone's own function
            "cursor_tuple_fraction": "1",
        }
        calls = ", ".join(["pg_catalog.set_config(%s, %s, true)"] * len(settings))
        self._connection.execute(f"SELECT {calls}", [part for setting in settings.items() for part in setting])

    def _new_cursor(self) -> Any:
        """A named cursor streams, and takes nothing but one query."""
        return self._connection.cursor("sayso")

    def type_names(self) -> list[str]:
        known = (self._connection.adapters.types.get(column.type_code) for column in self._cursor.description)
        codes = (column.type_code for column in self._cursor.description)
        return [info.name if info and info.oid == code else "" for info, code in zip(known, codes, strict=True)]

    def cancel(self) -> None:
        self._connection.cancel_safe()

    def explain(self, error: Exception) -> str:
        state = getattr(error, "sqlstate", None)
        if state in ("42703", "42P01", "42501"):
            return CHANGED
        if state in self._TOLD and (diagnosis := getattr(error, "diag", None)):
            return f"PostgreSQL refused that query: {diagnosis.message_primary}."
        return super().explain(error)


class _Trino(Session):
    _TOLD = re.compile(
        r"Cannot apply operator: [\w(), <>=+*/%-]+$|Unexpected parameters \([\w(), ]*\) for function \w+"
    )

    def prepare(self, timezone: str) -> None:
        self.execute(f"SET TIME ZONE {quote_text(timezone)}").fetchall()

    def explain(self, error: Exception) -> str:
        kind = getattr(error, "error_name", None) or type(error).__name__
        if kind in ("TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND", "COLUMN_NOT_FOUND", "PERMISSION_DENIED"):
            return CHANGED
        told = self._TOLD.match(re.sub(r"^line \d+:\d+: ", "", getattr(error, "message", "")))
        if told and kind in ("TYPE_MISMATCH", "FUNCTION_NOT_FOUND"):
            return f"Trino refused that query: {told[0]}."
        return _failed(kind)


def session_on(connection: Any, dialect: Dialect) -> Session:
    return {POSTGRES: _Postgres, TRINO: _Trino}.get(dialect, Session)(connection)


def _failed(kind: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", kind).lower()
    return f"That query failed on the live source ({words}). If it looks right, ask an admin to check your grants."
