"""Empty databases on real servers, each with a connection that may write."""

import contextlib
import getpass
import os
import secrets
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from sqlalchemy import Connection, NullPool, create_engine, make_url


@dataclass(frozen=True)
class Remote:
    url: str
    connection: Connection

    def run(self, script):
        for statement in filter(str.strip, script.split(";")):
            self.connection.exec_driver_sql(statement)


@contextlib.contextmanager
def new_database(server_url, driver, dropping=""):
    server, name = make_url(server_url), f"source_{secrets.token_hex(6)}"

    def connect(url):
        return create_engine(url.set(drivername=driver), isolation_level="AUTOCOMMIT", poolclass=NullPool).connect()

    with connect(server) as owner:
        owner.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            with connect(server.set(database=name)) as connection:
                yield Remote(server.set(database=name).render_as_string(hide_password=False), connection)
        finally:
            owner.exec_driver_sql(f"DROP DATABASE {name} {dropping}")


def new_postgres():
    if not (url := os.environ.get("SAYSO_TEST_POSTGRES_URL")):
        pytest.skip("SAYSO_TEST_POSTGRES_URL is not set")
    return new_database(url, "postgresql+psycopg", dropping="WITH (FORCE)")


@contextlib.contextmanager
def empty_postgres():
    """Its address, with the driver named."""
    with new_postgres() as remote:
        yield remote.connection.engine.url.render_as_string(hide_password=False)


@pytest.fixture
def postgres():
    with new_postgres() as remote:
        yield remote


@dataclass(frozen=True)
class OwnPostgres:
    """A server that a test may stop, reached only through a socket in its folder."""

    programs: Path
    folder: str

    @property
    def url(self):
        return f"postgresql://postgres@/postgres?host={self.folder}"

    def start(self):
        options = f"-k {self.folder} -c listen_addresses= -c fsync=off"
        self.run("pg_ctl", "start", "-w", "-l", f"{self.folder}/log", "-o", options)

    def stop(self, mode):
        self.run("pg_ctl", "stop", "-m", mode)

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", f"{self.folder}/data", *arguments]
        user = "postgres" if os.geteuid() == 0 else None  # it will not run as root
        subprocess.run(command, check=True, capture_output=True, cwd=self.folder, user=user)


@contextlib.contextmanager
def own_postgres():
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    if not (initdb := shutil.which("initdb", path=os.pathsep.join([*debian, os.environ["PATH"]]))):
        pytest.skip("PostgreSQL's server is not installed")
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
        server = OwnPostgres(Path(initdb).parent, folder)
        server.run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            with contextlib.suppress(subprocess.CalledProcessError):  # the test may have left it stopped
                server.stop("immediate")


@pytest.fixture(scope="module")
def mariadb_server():
    if not (program := shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("mariadbd is not installed")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        common = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        common += ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]
        setup = ["mariadb-install-db", *common, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(setup, check=True, capture_output=True)
        command = [program, *common, "--skip-networking", f"--socket={folder}/socket"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert any("ready for connections" in line for line in server.stderr)
                yield f"mysql://root@localhost/?unix_socket={folder}/socket"
            finally:
                server.kill()


@pytest.fixture
def mariadb(mariadb_server):
    with new_database(mariadb_server, "mysql+pymysql") as remote:
        yield remote
