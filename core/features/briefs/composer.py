"""Runs an outline as one person, and puts the answers together."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import chain

from core.actions.action import Call, Request
from core.actions.recipes import Recipe
from core.actions.runner import Runner
from core.agent.models import Models
from core.errors import Refusal
from core.features.briefs.brief import Brief, Section
from core.features.briefs.commentary import comment
from core.features.briefs.outline import Outline
from core.missions.results import Result
from core.rendering.formats import counted
from core.rendering.reply import Reply
from core.workspace.view import View

__all__ = ["Brief", "Composer"]

_COMPARE = "compare_metrics"
_MOST_TILES = 6
_TOP_FINDINGS = 3
_NO_COMMENTARY = "The commentary is missing, as the model gave none that could be used"


class Composer:
    def __init__(
        self,
        runner: Runner,
        models: Models,
        present: Callable[[Call, Result], Awaitable[Reply]],
        footer: Callable[[View, Sequence[Result]], tuple[str, ...]],
    ) -> None:
        self._runner = runner
        self._models = models
        self._present = present
        self._footer = footer

    async def compose(
        self, call: Call, outline: Outline, *, commentary: bool = True, tiled: bool = True, notes: Sequence[str] = ()
    ) -> Brief:
        """Unless `tiled`, its sections are exactly the outline's parts, in their order."""
        view = call.view
        parts = {at: part for at, part in enumerate(outline.parts) if part.is_open_to(view)}
        if not parts or not view.is_cleared(outline.context):
            raise Refusal("Your access does not cover any part of that. An admin can widen it.")
        request = _tiles_for([*parts.values()]) if tiled else None
        requests: dict[int | None, Request] = {None: request} if request else {}
        requests |= {at: part.request() for at, part in parts.items()}
        call = replace(call, context=frozenset())  # no model wrote these arguments just now
        outcomes = await asyncio.gather(*(self._run(call, request, at) for at, request in requests.items()))
        made = [each for each in outcomes if isinstance(each, Section)]
        ran = sum(each.part is not None for each in made)
        if not ran:
            raise Refusal(f"No part of that could be run. {outcomes[-1]}")
        compared = (each for each in made if requests[each.part].action == _COMPARE and each.reply.image)
        tiles = next(compared, None) if tiled else None
        sections = [each for each in made if each is not tiles and each.part is not None]
        if tiles and tiles.part is None:
            sections = [each for each in sections if not _is_on_tiles(each.result, requests[None])]
        notable_first = sorted(sections, key=lambda each: not (each.result.words and each.result.words.notable))
        shown = [tiles, *notable_first] if tiles else notable_first

        said, missing = "", False
        if commentary and await self._models.serve(call):
            call.report("Analysing")
            said = await comment(self._models, call, outline.title, shown)
            missing = not said
        notes = (*notes, *_left_out(len(outline.parts) - len(parts), len(parts) - ran))
        results = tuple(each.result for each in made)
        headline = Reply(
            text=shown[0].reply.text,
            image=tiles.reply.image if tiles else None,
            findings=_top_findings(shown),
            footer=(*self._footer(view, results), *[_NO_COMMENTARY] * missing),
            footprint=outline.context,
        )
        brief = _brief(call, outline.title, headline, results, sections, notes, said)
        if failures := dict.fromkeys(str(each) for each in outcomes if isinstance(each, Refusal)):
            why = Reply(
                text=f"Why parts of “{outline.title}” were left out:", findings=tuple(failures)
            )  # only for the asker
            brief = replace(brief, reply=brief.reply.but(details=(*brief.reply.details, why)))
        return replace(brief, tiles=tiles, left_out=len(outline.parts) - ran, failures=tuple(failures))

    async def from_answer(
        self, call: Call, title: str, reply: Reply, results: Sequence[Result], notes: Sequence[str] = ()
    ) -> Brief:
        """The answer's words lead, and each result that stands behind them is a section."""
        sections = await asyncio.gather(*(self._section(call, result, None) for result in results))
        footer = self._footer(call.view, results)
        headline = Reply(text=reply.text, findings=reply.findings, footer=footer, footprint=reply.footprint)
        return _brief(call, title, headline, tuple(results), sections, notes, "")

    async def _run(self, call: Call, request: Request, part: int | None) -> Section | Refusal:
        try:
            result = await self._runner.run(call, request)
        except Refusal as refusal:
            return refusal
        if not isinstance(result, Result):
            return Refusal("It gave no result.")
        return await self._section(call, result, part)

    async def _section(self, call: Call, result: Result, part: int | None) -> Section:
        reply = await self._present(call, result)
        buttons = tuple(button for button in reply.buttons if button.action in ("show_sql", "attach_file"))
        return Section(result, reply.but(buttons=buttons, menus=(), suggestions=(), files=()), part)


def _brief(
    call: Call,
    title: str,
    headline: Reply,
    results: tuple[Result, ...],
    sections: Sequence[Section],
    notes: Sequence[str],
    commentary: str,
) -> Brief:
    reply = headline.but(
        text="\n\n".join(filter(None, ("\n".join((title, *notes)), headline.text, commentary))),
        details=tuple(each.reply.but(question=each.result.shape.title, footer=()) for each in sections),
        footprint=headline.footprint.union(*(result.footprint for result in results)),
        exposure="cleared",
        free_text=True,
    )
    now = call.view.calendar.now
    return Brief(title, results, reply, headline.text, commentary, tuple(notes), None, tuple(sections), 0, now)


def _tiles_for(parts: Sequence[Recipe]) -> Request | None:
    """The metrics of the commonest period. A tile shows a whole metric, so a filtered part gives none."""
    queries = [part.query for part in parts if part.query and part.query.period and not part.query.filters]
    if not queries or any(part.request().action == _COMPARE for part in parts):
        return None
    queries.sort(key=lambda query: bool(query.by))
    ((period, _),) = Counter(query.period for query in [q for q in queries if not q.by] or queries).most_common(1)
    metrics = dict.fromkeys(name for query in queries if query.period == period for name in query.metrics)
    return Request(_COMPARE, {"metrics": [*metrics][:_MOST_TILES], "period": period})


def _is_on_tiles(result: Result, tiles: Request) -> bool:
    query = result.query
    if not query or query.by or query.filters:
        return False
    return query.period == tiles.arguments["period"] and set(query.metrics) <= set(tiles.arguments["metrics"])


def _top_findings(shown: Sequence[Section]) -> tuple[str, ...]:
    """The summary's own come first, as they hold its caveats. Then one line for each other section."""
    found = chain(shown[0].reply.findings, map(_gist, shown[1:]))
    return tuple(dict.fromkeys(found))[:_TOP_FINDINGS]


def _gist(section: Section) -> str:
    """The headline of a series over time is only its total, so its latest change says more."""
    reply = section.reply
    if section.result.shape.grain and reply.findings and not section.result.words:
        return f"{', '.join((section.title, *section.result.shape.filters))}: {reply.findings[0]}"
    return reply.text


def _left_out(hidden: int, failed: int) -> list[str]:
    reasons = ((hidden, "your access does not cover"), (failed, "could not be run"))
    return [f"Left out: {counted(count, 'part')} that {reason}." for count, reason in reasons if count]
