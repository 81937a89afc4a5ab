"""Sends a statement to its warehouse from a thread, and stops it there when time is up or the task is cancelled."""

import asyncio
import contextlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from core.data.engine import QueryLimits
from core.data.live.cells import encode_column
from core.data.live.dialects import dialect_named
from core.data.live.remote import Remote
from core.data.live.sessions import Session, session_on
from core.data.origins.connections import engine_for
from core.data.origins.secrets import reveal
from core.data.rows import Rows
from core.errors import Refusal

_AT_ONCE = 8
_BATCH = 1000
_CELL_BYTES = 16
_CANCEL_EVERY = 0.2
_SERVER_GRACE = 5
"""Seconds after our own limit at which the warehouse gives up by itself, should this process have died."""

_threads = ThreadPoolExecutor(_AT_ONCE, "live")  # its own, so that slow queries never hold up the state database


async def run_remote(remote: Remote, timezone: str, limits: QueryLimits) -> Rows:
    run = _Run(remote, timezone, limits)
    future = _threads.submit(run.rows)
    try:
        async with asyncio.timeout(limits.seconds):
            return await asyncio.wrap_future(future)
    except TimeoutError:
        raise Refusal(f"That took longer than {limits.seconds:g} seconds, and was stopped. Ask for less.") from None
    finally:
        if not future.cancel() and not future.done():
            threading.Thread(target=run.stop, name="live-stop").start()


class _Run:
    def __init__(self, remote: Remote, timezone: str, limits: QueryLimits) -> None:
        self._remote, self._timezone, self._limits = remote, timezone, limits
        self._session: Session | None = None
        self._stopped, self._ended = threading.Event(), threading.Event()

    def stop(self) -> None:
        """Again and again, since a cancellation that arrives before its query is lost."""
        self._stopped.set()
        while not self._ended.is_set():
            with contextlib.suppress(Exception):
                if self._session:
                    self._session.cancel()
            self._ended.wait(_CANCEL_EVERY)

    def rows(self) -> Rows:
        with contextlib.ExitStack() as ending:
            ending.callback(self._ended.set)
            url = reveal(self._remote.live.url, os.environ)
            engine = engine_for(url, self._limits.seconds + _SERVER_GRACE)
            if engine.dialect.name != self._remote.live.dialect:
                raise Refusal("The live source is now another kind of database. Ask an admin to refresh it.")
            try:
                connection = engine.raw_connection()
            except Exception:  # drivers share no base class, and their words name hosts and users
                raise Refusal("The live source cannot be reached. An admin can refresh it to see why.") from None
            ending.callback(connection.invalidate)
            session = self._session = session_on(connection.driver_connection, dialect_named(engine.dialect.name))
            try:
                session.prepare(self._timezone)
                return self._fetch(session)
            except Refusal:
                raise
            except Exception as error:
                raise Refusal(session.explain(error)) from None
            finally:
                with contextlib.suppress(Exception):
                    session.close()

    def _fetch(self, session: Session) -> Rows:
        remote = self._remote
        cursor = self._execute(session, remote.sql)
        type_names = session.type_names()
        kept, is_all = self._keep(cursor)
        count = len(kept)
        if not is_all:
            [(counted,)] = self._execute(session, f"SELECT count(*) FROM ({remote.sql}) AS counted").fetchall()
            count = max(counted, count + 1)  # the data may have changed in between
        encoded = [
            encode_column(heading, type_name, whole, [row[index] for row in kept], self._timezone)
            for index, (heading, type_name, whole) in enumerate(
                zip(remote.headings, type_names, remote.whole, strict=True)
            )
        ]
        cells = zip(*(values for _, values in encoded), strict=True)
        return Rows(tuple(column for column, _ in encoded), tuple(cells), count)

    def _execute(self, session: Session, sql: str) -> Any:
        self._check_not_stopped()
        return session.execute(sql)

    def _keep(self, cursor: Any) -> tuple[list[Any], bool]:
        """The rows that fit the limits, and whether those are all."""
        kept: list[Any] = []
        room = self._limits.megabytes << 20
        while batch := cursor.fetchmany(min(_BATCH, self._limits.rows + 1)):
            self._check_not_stopped()
            for row in batch:
                room -= sum(_CELL_BYTES + (len(value) if isinstance(value, str) else 0) for value in row)
                if room < 0 and not kept:
                    raise Refusal(
                        f"A single row of that result is over {self._limits.megabytes} MB. Select less of it."
                    )
                if room < 0 or len(kept) == self._limits.rows:
                    return kept, False
                kept.append(row)
        return kept, True

    def _check_not_stopped(self) -> None:
        if self._stopped.is_set():
            raise Refusal("That query was stopped.")
