"""Alembic migrations, run whenever Sayso opens an older database."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from core.errors import Refusal


def upgrade(tx: Connection, revision: str = "head") -> None:
    try:
        command.upgrade(configure(tx), revision)
    except CommandError:
        raise Refusal("The state database was written by a newer Sayso. Upgrade Sayso to open it.") from None


def configure(tx: Connection) -> Config:
    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
