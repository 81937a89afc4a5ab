"""What `allowed` opens, given where the home and the export folders are."""

from dataclasses import replace
from pathlib import Path

from core.data.origins.reach import Reach, overlap
from core.errors import Refusal
from core.workspace.rules import Rules, Source


def reach_of(rules: Rules, home: Path) -> Reach:
    allowed = rules.options.allowed
    closed = (home, *(Path(export.path) for export in rules.exports.values()))
    return Reach(tuple(map(Path, allowed.folders)), allowed.hosts, closed)


def reach_of_use(rules: Rules, home: Path) -> Reach:
    """A source is read through its grants, so it stays shut to `use` even where it lies in an opened place."""
    reach, sources = reach_of(rules, home), rules.sources.values()
    paths, urls = (Path(s.path) for s in sources if s.path), tuple(s.url for s in sources if s.url)
    return replace(reach, closed=(*reach.closed, *paths), closed_urls=urls)


def reach_for(source: Source, rules: Rules, home: Path) -> Reach | None:
    """None when an admin chose the place, as a source or as a named connection."""
    if not source.confined or source.url in rules.options.allowed.connections.values():
        return None
    reach = reach_of(rules, home)
    if source.url:
        reach.url(source.url)
    return reach


def check_allowed(rules: Rules, home: Path) -> None:
    reach = reach_of(rules, home)
    for folder in reach.folders:
        if any(overlap(folder, closed) for closed in reach.closed):
            raise Refusal(f"{folder} overlaps Sayso's home or an export folder. Open a folder apart from them.")
