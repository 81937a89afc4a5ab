"""The demo's company, whose planted anomaly the analyses and templates should find."""

from datetime import UTC, datetime

import pytest

from bots.playground.company import write_company
from bots.server import open_sayso
from core.settings import Settings
from tests.world import apply_text

MONDAY = datetime(2027, 1, 4, 9, tzinfo=UTC)


@pytest.fixture(scope="module")
async def demo(tmp_path_factory, shared_workers):
    folder = tmp_path_factory.mktemp("demo")
    workspace = write_company(folder, MONDAY.date()).read_text()
    events = [f"{user},{step},2026-12-20" for step, users in (("visit", 10), ("cart", 4)) for user in range(users)]
    (folder / "data/events.csv").write_text(
        "\n".join(["user_id,event,day", *events, "0,pay,2026-12-21", "9,pay,2026-12-21"])
    )
    with open_sayso(Settings(sayso_home=folder / "home"), shared_workers, lambda: MONDAY) as sayso:
        await apply_text(sayso, folder, workspace)
        yield sayso
