from datetime import timedelta

from bots.server import open_sayso
from core.settings import Settings
from tests.company import NOW
from tests.typist import Typist


async def test_a_change_is_explained_with_a_warning_if_the_data_stops_short_of_the_period(company, shared_workers):
    with open_sayso(Settings(sayso_home=company / "home"), shared_workers, lambda: NOW + timedelta(7)) as sayso:
        viewer = Typist(sayso, "viewer")
        assert "may be incomplete" in await viewer.says("why did revenue change last week")
        assert "may be incomplete" not in await viewer.says("why did revenue change last month")
