"""The one state database, used from the event loop without blocking it."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache, partial
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine, Table, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from core.errors import Refusal
from core.faults import DISK_FULL, database_is_away, disk_is_full
from core.store.schema import REVISION
from core.store.shift import Shift

P = ParamSpec("P")
T = TypeVar("T")

Work = Callable[Concatenate[Connection, P], T]

PATIENCE = ContextVar("patience", default=0.0)
"""For how many seconds a transaction is tried again while the database is away. Jobs can wait; callers cannot."""

_THREADS = 4
_RETRY_SECONDS = 0.5


class Database:
    """Store functions take a connection first; `read` and `write` run one of them as one transaction."""

    def __init__(self, url: str, *, migrate: bool = True) -> None:
        self.shift = Shift()
        self._engine = _connect(url)
        self._readers = ThreadPoolExecutor(_THREADS, "db-read")
        # SQLite has one writer at a time, and waiting for its lock is far slower than queueing here.
        self._writers = ThreadPoolExecutor(1 if self._engine.name == "sqlite" else _THREADS, "db-write")
        self._writing: set[Future[Any]] = set()
        self._places_in_line = asyncio.Semaphore(_THREADS)
        self._listeners: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._last_steps: dict[str, Callable[[Connection], object]] = {}
        if migrate:
            self._migrate()

    async def read(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        def run() -> T:
            with self.begin(writing=False) as tx:
                return work(tx, *args, **kwargs)

        loop = asyncio.get_running_loop()
        return await _patiently(lambda: loop.run_in_executor(self._readers, run), database_is_away)

    async def write(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """If the connection is lost during the commit, nobody knows whether it landed, so it is not tried again."""
        committing = False

        def run(tx: Connection) -> T:
            nonlocal committing
            value = work(tx, *args, **kwargs)
            committing = True
            return value

        return await _patiently(partial(self._write, run), lambda error: database_is_away(error) and not committing)

    async def insist(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """For work that does no harm if it lands twice. It also waits for room on a full disk."""
        writing = partial(self._write, lambda tx: work(tx, *args, **kwargs))
        return await _patiently(writing, lambda error: database_is_away(error) or disk_is_full(error))

    async def _write(self, work: Callable[[Connection], T]) -> T:
        async with self._places_in_line:
            return await self.write_first(work)

    async def write_first(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Ahead of most waiting writes: for what a platform is waiting to have acknowledged."""
        topics: set[str] = set()

        def run() -> T:
            with self.begin() as tx:
                tx.info["topics"] = topics
                value = work(tx, *args, **kwargs)
                for step in filter(None, map(self._last_steps.get, sorted(topics - tx.info["unjoined"]))):
                    step(tx)
                return value

        writing = self._writers.submit(run)
        self._writing.add(writing)
        writing.add_done_callback(self._writing.discard)
        value = await asyncio.wrap_future(writing)
        for topic in topics:
            self.wake(topic)
        return value

    async def drain(self) -> None:
        """Wait for the writes that have begun."""
        await asyncio.gather(*map(asyncio.wrap_future, self._writing.copy()), return_exceptions=True)

    def wake(self, topic: str) -> None:
        for listener in self._listeners.get(topic, ()):
            listener.set()

    @contextlib.contextmanager
    def begin(self, *, writing: bool = True) -> Iterator[Connection]:
        afterwards: list[Callable[[], object]] = []
        with self._engine.begin() as tx:
            tx.info.update(topics=set(), unjoined=set(), afterwards=afterwards)
            if tx.dialect.name == "sqlite":
                tx.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield tx
        for step in afterwards:
            step()

    @contextlib.contextmanager
    def listen(self, topic: str) -> Iterator[asyncio.Event]:
        """An event that is set when this process commits a `notify`. Other processes' changes need polling."""
        listener = asyncio.Event()
        self._listeners[topic].add(listener)
        try:
            yield listener
        finally:
            self._listeners[topic].discard(listener)
            if not self._listeners[topic]:
                del self._listeners[topic]

    @contextlib.contextmanager
    def joining(self, topic: str, step: Callable[[Connection], object]) -> Iterator[None]:
        """Makes `step` the last part of each write that notifies this topic, which saves it a commit of its own."""
        self._last_steps[topic] = step
        try:
            yield
        finally:
            self._last_steps.pop(topic, None)

    async def clear_log(self) -> None:
        """SQLite overwrites what is deleted, but its write-ahead log holds the old pages until it is emptied."""

        def run() -> None:
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

        if self._engine.name == "sqlite":
            await asyncio.get_running_loop().run_in_executor(self._writers, run)

    def close(self) -> None:
        self._readers.shutdown()
        self._writers.shutdown()
        self._engine.dispose()

    def _migrate(self) -> None:
        with contextlib.suppress(DBAPIError), self.begin(writing=False) as tx:
            if tx.scalar(text("SELECT version_num FROM alembic_version")) == REVISION:
                return
        from core.store.migrations import upgrade  # Alembic is slow to import, and seldom needed

        try:
            with self.begin() as tx:
                lock(tx, "migrations")
                upgrade(tx)
        except DBAPIError as error:
            cause = DISK_FULL if disk_is_full(error) else str(error.orig).splitlines()[0]
            raise Refusal(f"The state database cannot be opened: {cause}") from None


async def _patiently(attempt: Callable[[], Awaitable[T]], is_passing: Callable[[DBAPIError], bool]) -> T:
    deadline = time.monotonic() + PATIENCE.get()
    while True:
        try:
            return await attempt()
        except DBAPIError as error:
            if time.monotonic() >= deadline or not is_passing(error):
                raise
        await asyncio.sleep(_RETRY_SECONDS)


def notify(tx: Connection, topic: str) -> None:
    tx.info["topics"].add(topic)


def keep_short(tx: Connection) -> None:
    """Nothing joins this write for what it has notified so far. The listeners are only woken."""
    tx.info["unjoined"] |= tx.info["topics"]


def seen_to(tx: Connection, topic: str) -> None:
    """Takes a `notify` back. On PostgreSQL it stands, as a write beside this one may have left more to do."""
    if tx.dialect.name == "sqlite":
        tx.info["topics"].discard(topic)


def after_commit(tx: Connection, step: Callable[[], object]) -> None:
    """For what cannot be rolled back, such as removing a file."""
    tx.info["afterwards"].append(step)


async def woken(listener: asyncio.Event, seconds: float) -> None:
    """Wait for a listener, or until it is time to poll."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await listener.wait()
    listener.clear()


def lock(tx: Connection, name: str) -> None:
    """Hold a named lock until the transaction ends. On SQLite, a writer already holds the only one."""
    if tx.dialect.name == "postgresql":
        tx.execute(text("SELECT pg_advisory_xact_lock(hashtextextended(:name, 0))"), {"name": name})


def insert_new(tx: Connection, table: Table, **values: Any) -> bool:
    """Insert a row unless one with the same key exists, and say which it was."""
    return tx.execute(_insert(tx.dialect.name, table).returning(*table.primary_key), values).first() is not None


def insert_missing(tx: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    tx.execute(_insert(tx.dialect.name, table), rows)


def upsert(tx: Connection, table: Table, **values: Any) -> None:
    tx.execute(_insert(tx.dialect.name, table, tuple(values)), values)


@cache
def _insert(dialect: str, table: Table, overwriting: tuple[str, ...] = ()) -> Any:
    """Building a statement takes longer than running it, so each is built once."""
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    if not overwriting:
        return insert.on_conflict_do_nothing()
    key = [table.c.id] if "id" in overwriting else table.primary_key
    return insert.on_conflict_do_update(index_elements=key, set_={name: insert.excluded[name] for name in overwriting})


def _connect(address: str) -> Engine:
    try:
        url = make_url(address.replace("postgres://", "postgresql://", 1))
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("sqlite", "postgresql"):
        raise Refusal("SAYSO_DATABASE_URL must be a sqlite:/// or postgresql:// address.")
    if url.get_backend_name() == "postgresql":
        try:
            return create_engine(
                url.set(drivername="postgresql+psycopg"),
                pool_size=2 * _THREADS,
                pool_pre_ping=True,
                hide_parameters=True,
                connect_args={"connect_timeout": 10},
            )
        except ImportError:
            raise Refusal("PostgreSQL needs its driver: install Sayso with the [postgres] extra.") from None
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": 30, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")

    return engine
