import aiohttp
import pytest


@pytest.fixture
def rate_limits():
    return False


@pytest.fixture
async def http(world):
    async with aiohttp.ClientSession(world.address) as session:
        yield session
