import pytest

from bots.server import open_sayso
from core.settings import Settings
from tests.core.features.changes.office import Office


@pytest.fixture
def office(company, shared_workers):
    office = Office(company)
    with open_sayso(Settings(sayso_home=company / "home"), shared_workers, lambda: office.now) as office.sayso:
        yield office
