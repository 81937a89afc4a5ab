import pytest

from tests.core.semantic.shop import Shop


@pytest.fixture(scope="session")
def shop():
    return Shop()
