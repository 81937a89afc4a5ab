import pytest

from bots.server import open_sayso
from core.backup.restoring import restore
from core.settings import Settings
from core.store.schema import REVISION
from tests.company import NOW
from tests.stored_homes.write import STORED, copy_of_home


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def settings(request, tmp_path):
    """Of a home with one of nearly everything."""
    if request.param == "sqlite":
        return Settings(sayso_home=copy_of_home(REVISION, tmp_path / "old"))
    settings = Settings(sayso_home=tmp_path / "old", sayso_database_url=request.getfixturevalue("postgres_url"))
    restore(settings, STORED / REVISION / "backup.zip", "operator", NOW)
    return settings


@pytest.fixture
def old(settings, shared_workers):
    with open_sayso(settings, shared_workers, lambda: NOW) as sayso:
        yield sayso


@pytest.fixture
def new(tmp_path):
    return Settings(sayso_home=tmp_path / "new")
