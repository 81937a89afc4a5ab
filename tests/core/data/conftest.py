from contextlib import closing

import pytest

from tests.core.data.readers import Shop, one_worker


@pytest.fixture(scope="session")
def query_workers():
    with closing(one_worker()) as workers:
        yield workers


@pytest.fixture(scope="session")
def shop_dir(tmp_path_factory):
    """One for all tests, so that the worker keeps its instance and each test meets what earlier ones left there."""
    return tmp_path_factory.mktemp("tables")


@pytest.fixture
def shop(query_workers, shop_dir):
    return Shop(query_workers, shop_dir)
