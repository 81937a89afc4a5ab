"""The answers that were given a thumbs-down, for the builders who are cleared to see them."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from core.actions.action import Action, Call, Command
from core.features.catalog import Page
from core.features.memory.hearing import hear
from core.missions.feedback import thumbs_down
from core.missions.results import results_of_turn
from core.rendering.formats import one_line
from core.rendering.reply import Fact, Reply
from core.store.database import Database
from core.workspace.view import View

_PAGE = 5


class Reviewing:
    def __init__(self, db: Database) -> None:
        self._db = db

    def actions(self) -> list[Action[Any]]:
        command = Command("feedback", r"feedback(?: (?P<page>\d{1,4}))?", "Answers that got a thumbs-down")
        return [Action("review_feedback", Page, self.review, "builder", command=command)]

    async def review(self, call: Call, arguments: Page) -> Reply:
        return await self._db.read(_page, call.view, arguments.page)


def _page(tx: Connection, view: View, page: int) -> Reply:
    found = list(islice(_complaints(tx, view), (page - 1) * _PAGE, page * _PAGE + 1))
    if not found:
        return Reply(text=f"There is no {'further ' * (page > 1)}thumbs-down that you are cleared to see.")
    more = f" Say “feedback {page + 1}” for more." if found[_PAGE:] else ""
    return Reply(
        text=f"These answers got a thumbs-down, newest first.{more}",
        facts=tuple(fact for each in found[:_PAGE] for fact in each.facts),
        footprint=frozenset().union(*(each.footprint for each in found[:_PAGE])),
    )


def _complaints(tx: Connection, view: View) -> Iterator[Reply]:
    for complaint in thumbs_down(tx):
        # A model may have told an admin about people and grants, which no footprint covers.
        admins_only = complaint.asker_role == "admin" and complaint.by_model
        if not view.is_cleared(complaint.footprint) or (admins_only and view.account.role != "admin"):
            continue
        results = results_of_turn(tx, complaint.turn_id, with_rows=False)
        footprint = complaint.footprint.union(*(result.footprint for result in results))
        if view.is_cleared(footprint):
            facts = {
                f"Question, {view.when(complaint.at)}": one_line(hear(complaint.question, view.calendar).rest, 300),
                "Answer": one_line(complaint.answer, 500),
                "SQL": one_line(results[-1].sql, 1000) if results else "",
            }
            shown = tuple(Fact(label=label, value=value) for label, value in facts.items() if value)
            yield Reply(text="", facts=shown, footprint=footprint)
