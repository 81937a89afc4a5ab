import contextlib
import gc
import shutil

import pytest

from bots.server import open_sayso
from core.data import engine
from core.settings import Settings
from core.store.database import Database
from core.workers import Workers
from tests import quick_sqlite
from tests.company import NOW, WORKSPACE, write_company
from tests.database_servers import empty_postgres
from tests.drawn_once import remember_charts
from tests.fakes.model import FakeModel
from tests.fakes.slack import FakeSlack
from tests.fakes.teams import FakeTeams
from tests.world import World, apply_text

PLATFORMS = {"slack": FakeSlack, "teams": FakeTeams}


def pytest_addoption(parser):
    parser.addoption("--examples", type=int, default=5, help="how many cases Schemathesis tries on each operation")
    parser.addoption("--full-soak", action="store_true", help="soak with 2,000 requests from 100 people")
    parser.addoption("--soak-seed", type=int, default=1, help="which requests and faults the soak draws")


def pytest_configure():
    """With litellm loaded, each full collection takes a good part of a second."""
    gc.set_threshold(50_000, 20, 100)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def quick_databases():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.store.database.create_engine", quick_sqlite.create_engine)
        yield


@pytest.fixture(scope="session")
def shared_workers():
    with contextlib.closing(Workers(2, 2048, [engine.warm_up, remember_charts])) as workers:
        yield workers


@pytest.fixture(scope="session")
async def applied_company(tmp_path_factory, shared_workers):
    folder = write_company(tmp_path_factory.mktemp("company")).parent
    with open_sayso(Settings(sayso_home=folder / "home"), shared_workers, lambda: NOW) as sayso:
        await apply_text(sayso, folder, WORKSPACE)
    return folder


@pytest.fixture
def company(applied_company, tmp_path):
    """A folder of the test's own, with the company's files and a home to which its workspace was applied."""
    return shutil.copytree(applied_company, tmp_path / "company")


@pytest.fixture
def sayso(company, shared_workers):
    with open_sayso(Settings(sayso_home=company / "home"), shared_workers, lambda: NOW) as opened:
        yield opened


@pytest.fixture
def postgres_url():
    """Of an empty database."""
    with empty_postgres() as url:
        yield url


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'state.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def db(database_url):
    with contextlib.closing(Database(database_url)) as database:
        yield database


@pytest.fixture
async def model():
    async with FakeModel().running() as fake:
        yield fake


@pytest.fixture(params=PLATFORMS)
def platform(request):
    """A module about one platform overrides this."""
    return request.param


@pytest.fixture
def rate_limits():
    """A module whose people type faster than any could overrides this."""
    return True


@pytest.fixture
async def world(platform, rate_limits, company, shared_workers, model):
    async with PLATFORMS[platform](rate_limits).running() as chat:
        world = World(company, shared_workers, chat, model)
        await world.start()
        yield world
        await world.stop()
