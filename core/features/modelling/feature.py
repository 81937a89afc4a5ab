"""`model TABLES`, and the short profile that leads to it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.actions.action import Action, Arguments, Call, Command
from core.actions.plan import Plan
from core.agent.models import Models
from core.data.catalog import VisibleTable
from core.errors import Refusal
from core.features.modelling.choice import tables_meant
from core.features.modelling.dictionary import headings_of, read_dictionary
from core.features.modelling.drafting import draft_of
from core.features.modelling.joins import find_joins, settle
from core.features.modelling.metrics import mixes_currencies
from core.features.modelling.polishing import ask_for_polish, polished
from core.features.modelling.survey import Surveyed, Surveyor, naming
from core.features.proposals.draft import Draft
from core.features.proposals.planner import Planner, with_omissions
from core.features.proposals.redefinition import Redefinition
from core.rendering.formats import counted, listed
from core.rendering.reply import Button, Fact, Reply
from core.workspace.bind_definitions import bind_described
from core.workspace.export import join_entry
from core.workspace.reader import Reader
from core.workspace.view import View

_MOST_TABLES, _TABLES_PROFILED = 100, 12
_NAME = r'(?:[\w.-]*\w|"[^"]+")'
_TABLES = rf"(?P<tables>{_NAME}(?:(?:\s*,\s*(?:and\s+)?|\s+and\s+){_NAME})*)"
_MODEL = rf"model\s+(?!(?:list|key)$){_TABLES}(?:\s+(?:with|using)\s+(?P<dictionary>{_NAME}))?\.?"


class OfTables(Arguments):
    tables: str


class ToModel(OfTables):
    dictionary: str = ""


class Modelling:
    def __init__(self, reader: Reader, planner: Planner, models: Models) -> None:
        self._reader = reader
        self._planner = planner
        self._models = models

    def actions(self) -> list[Action[Any]]:
        model = Command("model TABLES", _MODEL, "Propose joins, dimensions, metrics and descriptions", is_loose=True)
        return [
            Action("model_tables", ToModel, self.model, "builder", "publish", model, effects=(Redefinition,)),
            Action("survey_tables", OfTables, self.survey, command=Command("", rf"survey\s+{_TABLES}", "")),
        ]

    async def survey(self, call: Call, arguments: OfTables) -> Reply:
        tables, surveyor = tables_meant(call.view, arguments.tables), Surveyor(self._reader, call.view)
        shown = [await surveyor.survey(visible) for visible in tables[:_TABLES_PROFILED]]
        first = f" These are the first {len(shown)}." * (len(shown) < len(tables))
        model, may_model = f"model {arguments.tables}", call.view.account.has_role("builder")
        return Reply(
            text=f"{counted(len(tables), 'table')}.{first}",
            facts=tuple(Fact(label=table.name, value=_profile(table)) for table in shown),
            footer=(f"For a proposal of joins, dimensions and metrics, say: {model}",) * may_model,
            suggestions=(Button(label="Propose definitions", says=model),) * may_model,
            footprint=surveyor.reads,
        )

    async def model(self, call: Call, arguments: ToModel) -> Plan | Reply:
        view, surveyor = call.view, Surveyor(self._reader, call.view)
        tables, dictionaries = _chosen(call, arguments)
        call.report("Querying")
        draft, omissions = await _drafted(tables, surveyor, view)
        plain, notes, reads = draft.descriptions, [], surveyor.reads | naming(tables)
        if await self._models.serve(call):
            call.report("Analysing")
            if polish := await ask_for_polish(self._models, call, draft, tables):
                draft = polished(draft, polish, view.layer.definitions, tables)
            else:
                notes.append("The model gave nothing that could be used, so the names come from the columns alone.")
        texts = dict(draft.descriptions)
        for dictionary in dictionaries:
            entries = await read_dictionary(self._reader, view, dictionary, tables)
            texts, reads = texts | entries.texts, reads | entries.footprint
            rest = f", and has {counted(entries.unmatched, 'row')} about other things" * bool(entries.unmatched)
            notes.append(f"{dictionary.name} describes {len(entries.texts):,} of these tables and columns{rest}.")
        # A stock sentence from an earlier proposal gives way to a better one.
        texts = {at: text for at, text in texts.items() if _described(view, at) in {"", plain.get(at, "")} - {text}}
        draft = draft.model_copy(update={"descriptions": texts})
        if draft == Draft():
            text = f"I found nothing to add to the definitions of {listed([visible.name for visible in tables])}."
            return Reply(text=text, findings=(*notes, *omissions[:5]), footprint=reads)
        plan = await self._planner.plan(call, draft)
        card = plan.card.but(findings=(*plan.card.findings, *notes), footprint=plan.card.footprint | reads)
        return replace(plan, card=with_omissions(card, omissions), always_ask=True)


def _chosen(call: Call, arguments: ToModel) -> tuple[list[VisibleTable], list[VisibleTable]]:
    """The tables to model, and the dictionaries to read."""
    catalog, named = call.view.catalog, tables_meant(call.view, arguments.tables)
    given = [catalog.find(arguments.dictionary.strip('"'))] if arguments.dictionary else []
    if given and not headings_of(given[0]):
        raise Refusal(f"{given[0].name} is no data dictionary. Upload one with the columns table, column, description.")
    at_hand = [*named, *(visible for id_, visible in catalog.visible.items() if id_ in call.chosen)]
    dictionaries = given or list({visible.table.id: visible for visible in at_hand if headings_of(visible)}.values())
    tables = [visible for visible in named if visible not in dictionaries] or named
    if private := [visible.name for visible in tables if visible.table.is_private]:
        raise Refusal(f"{private[0]} is private. Publish it before building shared definitions on it.")
    if len(tables) > _MOST_TABLES:
        raise Refusal(f"That is {len(tables):,} tables, and one proposal covers {_MOST_TABLES}. Name fewer.")
    return tables, dictionaries


async def _drafted(tables: Sequence[VisibleTable], surveyor: Surveyor, view: View) -> tuple[Draft, list[str]]:
    """The rest of a small source is surveyed too, so that a table added later finds its joins."""
    chosen, sources = {visible.table.id for visible in tables}, {visible.table.source for visible in tables}
    neighbours = [visible for visible in view.catalog.visible.values() if visible.table.source in sources]
    around, omissions = [], []
    for visible in neighbours if len(neighbours) <= _MOST_TABLES else tables:
        try:
            around.append(await surveyor.survey(visible))
        except Refusal as refusal:
            omissions += [f"{visible.name}: {refusal}"] * (visible.table.id in chosen)
    own = [table for table in around if table.id in chosen and table.rows]
    found, doubts = await find_joins(around, chosen, surveyor)
    joins, left_out = settle(found, view)
    names = {table.id: table.name for table in around}
    omissions += [*doubts, *(f"{join_entry(join, names)}: {why}." for join, why in left_out.items())]
    omissions += [f"{table.name}: it has no rows." for table in around if table.id in chosen and not table.rows]
    omissions += [f"Amounts in {table.name}: it mixes currencies." for table in own if mixes_currencies(table)]
    return draft_of(own, around, joins, view), omissions


def _described(view: View, place: str) -> str:
    table, column = bind_described(place, view.catalog)
    return view.descriptions(table.id).get(column, "")


def _profile(table: Surveyed) -> str:
    visible = table.visible
    rows = "Rows limited to your access" if visible.filtered else counted(visible.table.row_count, "row")
    rows = "Read live" if visible.table.live and not visible.filtered else rows
    kinds = {
        "unique": [field.name for field in table.keys[:1]],
        "dates": [field.name for field in table.fields if field.column.is_time],
        "mostly empty": [field.name for field in table.fields if field.filled * 2 < table.rows],
    }
    told = (f"{kind}: {listed(names)}" for kind, names in kinds.items() if names)
    return "; ".join((f"{rows}, {counted(len(visible.columns), 'column')}", *told))
