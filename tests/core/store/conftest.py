import contextlib
import os
import secrets

import pytest
from sqlalchemy import create_engine, make_url

from core.store.database import Database


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path / 'state.db'}"
        return
    if not (address := os.environ.get("SAYSO_TEST_POSTGRES_URL")):
        pytest.skip("SAYSO_TEST_POSTGRES_URL is not set")
    server = make_url(address).set(drivername="postgresql+psycopg")
    name, engine = f"sayso_{secrets.token_hex(6)}", create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield server.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def db(database_url):
    with contextlib.closing(Database(database_url)) as database:
        yield database
