import pytest


@pytest.fixture
def platform():
    return "slack"
