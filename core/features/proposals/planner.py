"""From a draft of any number of definitions to the one plan that a builder decides."""

from collections.abc import Sequence

from sqlalchemy import Connection

from core.access.clearance import is_cleared
from core.access.policy import Footprint, Policy, Read
from core.actions.action import Call
from core.actions.plan import Plan
from core.data.engine import Engine
from core.errors import Refusal
from core.features.proposals.breakage import check_holds_together, name_not_free, tables_of
from core.features.proposals.changes import as_text, changes_of, overview
from core.features.proposals.consequences import figures, lost_splits
from core.features.proposals.draft import Draft, bind_draft
from core.features.proposals.glossary import Glossary, key_of
from core.features.proposals.redefinition import Change, Redefinition
from core.linking.accounts import all_accounts
from core.rendering.formats import counted, listed, one_line
from core.rendering.reply import File, Reply
from core.semantic.layer import Layer
from core.store.database import Database
from core.workspace.reader import Reader
from core.workspace.view import View, Views

MOST_CHARACTERS = 20_000
"""Of the comparisons in one message, as chat platforms limit its size."""

_MOST_CHANGES_SHOWN = 20
_MOST_WARNINGS = 5


class NoChange(Refusal):
    pass


class Planner:
    def __init__(self, db: Database, views: Views, engine: Engine) -> None:
        self._db = db
        self._views = views
        self._engine = engine

    async def plan(self, call: Call, draft: Draft, period: str | None = None) -> Plan:
        """The action that returns this lists `Redefinition` among its effects. `period` is for the card's figures."""
        view = call.view
        before, after = await bind_draft(draft, view, self._engine)
        will_be = _checked(before, after, view)
        changes = changes_of(before, after, view.layer, will_be)
        whole, shown = as_text(changes), comparison(changes)
        lost = list(lost_splits(view.layer, will_be))[:_MOST_WARNINGS]
        card = Reply(
            text=f"Proposal: {summary(changes)}, for everyone.",
            code=shown,
            files=(_text_file("proposal.txt", whole),) if shown != whole else (),
            findings=(
                *(["Each definition is in full in proposal.txt."] if shown != whole else []),
                *([f"Why: {one_line(draft.why, 500)}"] if draft.why else []),
                *(f"{listed(metrics)} could no longer be split by {dimension}." for dimension, metrics in lost),
            ),
            footprint=frozenset().union(
                *(change.footprint for change in changes), *(_naming(view.layer, *each) for each in lost)
            ),
        )
        deciders = await self._db.read(self._policies_of_deciders, card.footprint | call.context)
        for facts, read in await figures(Reader(self._engine), view, will_be, period):
            if all(is_cleared(policy, read) for policy in deciders):
                card = card.but(facts=(*card.facts, *facts), footprint=card.footprint | read)
        return Plan(Redefinition(before=before, after=after, changes=changes), card, "publish", deciders="builder")

    def _policies_of_deciders(self, tx: Connection, footprint: Footprint) -> list[Policy]:
        builders = [account for account in all_accounts(tx) if account.active and account.role == "builder"]
        return [policy for policy in self._views.snapshot(tx).policies_of(builders) if is_cleared(policy, footprint)]


def comparison(changes: Sequence[Change]) -> str:
    """Each definition before and after or, of a large proposal, just their names."""
    whole = as_text(changes)
    return whole if len(changes) <= _MOST_CHANGES_SHOWN and len(whole) <= MOST_CHARACTERS else overview(changes)


def with_omissions(reply: Reply, omissions: Sequence[str]) -> Reply:
    """Says what was left out of a proposal, and why. A long list is attached."""
    findings = [f"Left out: {one_line(each, 300)}" for each in omissions[:_MOST_WARNINGS]]
    files = reply.files
    if len(omissions) > _MOST_WARNINGS:
        findings.append(f"All {len(omissions):,} that were left out are in left-out.txt.")
        files += (_text_file("left-out.txt", "\n".join(one_line(each, 1000) for each in omissions)),)
    return reply.but(findings=(*reply.findings, *findings), files=files)


def _text_file(name: str, text: str) -> File:
    return File(name=name, content=f"{text}\n".encode(), media_type="text/plain")


def summary(changes: tuple[Change, ...]) -> str:
    if len(changes) <= 3:
        return listed([f"{change.verb} the {change.label}" for change in changes])
    verbs = [change.verb for change in changes]
    return listed([f"{verb} {counted(verbs.count(verb), 'definition')}" for verb in dict.fromkeys(verbs)])


def _checked(before: Glossary, after: Glossary, view: View) -> Layer:
    """The definitions as the proposer would then have them."""
    if before == after:
        raise NoChange("That would change nothing: the definitions say so already.")
    current = Glossary.in_rules(view.workspace.rules)
    for named in (after.metrics, after.dimensions):
        for each in named:
            if key_of(each) in current.by_key and key_of(each) not in before.by_key:
                raise name_not_free(each.name)
    new = current.patched(before, after)
    check_holds_together(current, new, view)
    return Layer(new.definitions, view.catalog, view.options.currency)


def _naming(layer: Layer, dimension: str, metrics: list[str]) -> Footprint:
    parts = (part for name in metrics for part in layer.aggregates(layer.metrics[name]))
    table_ids = {layer.dimensions[dimension].table_id, *(table_id for part in parts for table_id in tables_of(part))}
    return frozenset(map(Read.naming, table_ids))
