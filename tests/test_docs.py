"""The manual's examples work, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from tests.demo import demo as demo
from tests.typist import Typist
from tests.world import apply_text

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BUILDER = "people: {builder@example.com: {role: builder, groups: [staff]}}"


@pytest.mark.parametrize(("heading", "name"), [("Anyone", "viewer"), ("Builders", "builder"), ("Admins", "admin")])
async def test_each_example_request_is_understood(demo, tmp_path, heading, name):
    await apply_text(demo, tmp_path, BUILDER)
    section = (ROOT / "docs/examples.md").read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]
    person, requests = Typist(demo, name), re.findall(r"^\| `(.+?)` \|", section, re.MULTILINE)

    assert requests
    for request in requests:
        said = await person.says(request)
        assert person.answer.turn.status in ("answered", "waiting"), (request, said)


def test_each_link_leads_to_a_page_and_heading_and_each_page_is_listed():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    links = [
        (page, (page.parent / path).resolve() if path else page, anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text())
    ]

    assert not [link for link in links if not link[1].exists() or (link[2] and link[2] not in anchors(link[1]))]
    assert set(PAGES[1:]) <= {target for page, target, _ in links if page == PAGES[0]}
