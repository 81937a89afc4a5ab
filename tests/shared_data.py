"""Public data sets that are kept beside the checkout rather than in it."""

from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared_data(name):
    if not (DATA / name).exists():
        pytest.skip(f"the {name} data set is not beside the checkout")
    return DATA / name
