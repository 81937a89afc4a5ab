import pytest


@pytest.fixture
def rate_limits():
    """Scenarios pack minutes of talk into a second. Each adapter's own tests keep the limits on."""
    return False
