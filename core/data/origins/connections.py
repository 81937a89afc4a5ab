"""From a source's URL to a SQLAlchemy engine that reads, gives up in time, and fails without showing a secret."""

import contextlib
from collections.abc import Iterator
from typing import Any

from sqlalchemy import URL, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from core.data.origins.secrets import SecretUrl
from core.errors import Refusal

CONNECT_SECONDS = 10

_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
_EXTRAS = {"postgresql+psycopg": "postgres", "mysql+pymysql": "mysql", "trino": "trino"}


def engine_for(url: SecretUrl, seconds: float, **options: Any) -> Engine:
    """Connects only when used. `seconds` limits each statement; `options` go to `create_engine`."""
    address = _address(url)
    arguments = {name: value for name, value in _timeouts(address, seconds).items() if name not in address.query}
    try:
        engine = create_engine(
            address, **{"poolclass": NullPool, "hide_parameters": True, "connect_args": arguments} | options
        )
    except (ImportError, NoSuchModuleError):
        extra = _EXTRAS.get(address.drivername)
        step = f"Run `pip install 'sayso[{extra}]'`" if extra else "Install its SQLAlchemy dialect beside Sayso"
        raise Refusal(f"The driver for {address.drivername} is not installed. {step}.") from None

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _record: object) -> None:
        if statements := _session(address.get_backend_name(), connection, seconds):
            with contextlib.closing(connection.cursor()) as cursor:
                for statement in statements:
                    cursor.execute(statement)
            connection.commit()

    return engine


@contextlib.contextmanager
def scrubbed(url: SecretUrl, doing: str = "The database cannot be read") -> Iterator[None]:
    """Turns whatever a driver raises into a Refusal. Drivers share no base class, and some quote the URL."""
    try:
        yield
    except (Refusal, MemoryError):
        raise
    except Exception as error:
        cause = url.scrub(str(getattr(error, "orig", None) or error)).strip().partition("\n")[0]
        raise Refusal(f"{doing}: {cause[:300].rstrip('.') or type(error).__name__}.") from None


def _address(url: SecretUrl) -> URL:
    try:
        address = make_url(url.revealed)
    except (ArgumentError, ValueError):
        raise Refusal(f"{url.written} is not a database URL. Write it as postgresql://user@host/database.") from None
    return address.set(drivername=_DRIVERS.get(address.drivername, address.drivername))


def _timeouts(address: URL, seconds: float) -> dict[str, int]:
    match address.drivername.partition("+")[2]:
        case "psycopg" | "psycopg2":
            return {"connect_timeout": CONNECT_SECONDS}
        case "pymysql" | "mysqldb":
            return {"connect_timeout": CONNECT_SECONDS, "read_timeout": int(seconds) + CONNECT_SECONDS}
    return {}


def _session(backend: str, connection: Any, seconds: float) -> list[str]:
    match backend:
        case "postgresql":
            return [
                "SET default_transaction_read_only = on",
                f"SET statement_timeout = {int(seconds * 1000)}",
                "SET TIME ZONE 'UTC'",
            ]
        case "mysql" | "mariadb":
            is_mariadb = "mariadb" in str(getattr(connection, "server_version", backend)).lower()
            limit = f"max_statement_time = {seconds}" if is_mariadb else f"max_execution_time = {int(seconds * 1000)}"
            return ["SET SESSION TRANSACTION READ ONLY", f"SET SESSION {limit}", "SET time_zone = '+00:00'"]
        case "sqlite":
            return ["PRAGMA query_only = ON"]
    return []
