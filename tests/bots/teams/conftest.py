import pytest


@pytest.fixture
def platform():
    return "teams"
