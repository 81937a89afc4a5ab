import pytest

from tests.typist import Typist


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture
def admin(sayso):
    return Typist(sayso, "admin")
