"""Making and editing a schedule. Its card shows a preview, the owner, the destination and the next three runs."""

import re
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from pydantic import Field
from sqlalchemy import Connection, delete

from core.access.policy import Read
from core.actions.action import Action, Arguments, Call, Command, Request, Tool
from core.actions.plan import Decision, Effect, Plan
from core.actions.recipes import Recipe
from core.errors import NotUnderstood, Refusal
from core.features.briefs.composer import Composer
from core.features.briefs.outline import Outline, find_outline
from core.rendering.formats import capitalised, one_line
from core.rendering.reply import Fact, Reply
from core.semantic.compiler import compile_query
from core.semantic.plain import read_question
from core.settings import Settings
from core.store.columns import new_id
from core.store.database import Database
from core.store.schema import schedules
from core.workspace.chosen import tables_named
from core.workspace.reader import Reader
from core.workspace.rules import DialKind
from scheduler.conditions import read_condition
from scheduler.destinations import DESTINATION, Destinations
from scheduler.dispatch import check_owner, least_role
from scheduler.phrases import timing_for
from scheduler.pinning import view_at
from scheduler.rights import ID, OfSchedule, Rights
from scheduler.schedule import Schedule, find_schedule, save_schedule
from scheduler.templates import fill_template

_OFTEN = "every|each|daily|weekly|monthly|quarterly|hourly|on the|on weekdays|(?:on |with )?cron"
_WHEN = rf"(?P<when>(?:{_OFTEN})\b(?:[^:]|:\d){{0,120}}?)"
_VERB = r"(?P<verb>post|send|e-?mail|schedule|investigate)"
_IF = r"(?:,? (?:only )?(?:when|if) (?P<condition>[^:]{1,200}?))?"
_TO, _DETAILS = rf"(?: (?P<to>{DESTINATION}))?", r"(?:: (?P<details>.+?))?\.?"
_ORDERS = (
    rf"{_WHEN},? {_VERB} (?:me )?(?P<what>[^:]{{1,600}}?){_TO}{_IF}{_DETAILS}",
    rf"{_VERB} (?:me )?(?P<what>[^:]{{1,600}}?){_TO},? {_WHEN}{_IF}{_DETAILS}",
    rf"(?:edit|move|reschedule) {ID}(?: to)?(?:,? {_WHEN})?{_TO}{_IF}\.?",
)
_FIXED_DATE = re.compile(r"'\d{4}-\d\d|\b20\d\d\b")


class Sentence(Arguments):
    text: str = Field(max_length=2000)


class Wish(Arguments):
    when: str = Field("", description='Such as "every Monday at 9" or "cron 0 9 * * 1". A time zone may follow.')
    what: str = Field(
        "", description='"this" for the results so far; or a brief, dashboard or template; or a question.'
    )
    to: str = Field("", description="here, me, ADDRESS, ADDRESS by e-mail, each member of GROUP, or webhook NAME.")
    condition: str = Field("", description='For an alert: "refund rate yesterday is above 5%", or "anything is found".')
    afresh: bool = Field(False, description="Put `what` to the model anew each time, in place of fixed queries.")
    may_change: bool = Field(False, description="With afresh, only if asked for: runs may change data.")
    schedule: str = Field("", description="To edit one, its id. What is left out then stays.")


class SaveSchedule(Effect):
    name: ClassVar[str] = "schedule"

    before: Schedule | None
    after: Schedule | None

    @property
    def can_undo(self) -> bool:
        return True

    def apply(self, tx: Connection, decision: Decision) -> str:
        return _swap(tx, self.before, self.after, decision)

    def undo(self, tx: Connection, decision: Decision) -> str:
        return _swap(tx, self.after, self.before, decision)


def _swap(tx: Connection, old: Schedule | None, new: Schedule | None, decision: Decision) -> str:
    (schedule_id,) = {schedule.id for schedule in (old, new) if schedule}
    current = find_schedule(tx, schedule_id, locking=True)
    if (current and current.terms) != (old and old.terms):
        raise Refusal("That schedule has been changed since.")
    if new is None:
        tx.execute(delete(schedules).where(schedules.c.id == schedule_id))
        return "It will not run again."
    (slot,) = new.timing.next(decision.now)
    save_schedule(tx, new if new.paused_because else new.but(next_slot=slot))
    return "It is paused." if new.paused_because else f"{schedule_id} runs next on {new.timing.written(slot)}."


class Planning:
    def __init__(
        self,
        db: Database,
        rights: Rights,
        composer: Composer,
        destinations: Destinations,
        reader: Reader,
        settings: Settings,
    ) -> None:
        self._db = db
        self._rights = rights
        self._composer = composer
        self._destinations = destinations
        self._reader = reader
        self._settings = settings

    def actions(self) -> list[Action[Any]]:
        anonymous = "|".join(re.sub(r"\?P<\w+>", "?:", order) for order in _ORDERS)
        sentence = Command("every Monday at 9 post this here", f"(?P<text>{anonymous})", "Schedule a brief or an alert")
        tool = Tool(
            "Schedule a recurring brief or an alert, or edit one. For new queries, run them first.",
            "if final",
            cues="every|each|daily|weekly|monthly|schedul|alert|remind",
        )
        take_over = Command("", rf"(?:take over|accept definitions for) {ID}", "")
        return [
            Action("read_schedule", Sentence, _read_sentence, command=sentence),
            Action("schedule", Wish, self.schedule, kind="publish", tool=tool, effects=(SaveSchedule,)),
            Action("take_over_schedule", OfSchedule, _take_over, command=take_over),
        ]

    async def schedule(self, call: Call, wish: Wish) -> Plan:
        """Whoever edits a schedule becomes its owner, and accepts today's definitions."""
        view = call.view
        before = await self._rights.one(call, wish.schedule) if wish.schedule else None
        outline, prompt = (
            (before.outline, before.prompt) if before and not wish.what else await self._content(call, wish)
        )
        named = tables_named(view, f"{prompt or ''} {wish.condition}")
        after = Schedule(
            id=before.id if before else new_id("sch"),
            owner_id=view.account.id,
            timing=before.timing
            if before and not wish.when
            else timing_for(view, wish.when, before.timing if before else None),
            destination=before.destination
            if before and not wish.to
            else await self._destinations.read(call, wish.to or "here"),
            outline=outline,
            prompt=prompt,
            definitions=view.layer.definitions,
            context=(before.context if before else frozenset())
            | (call.context if prompt or wish.condition else frozenset())
            | frozenset(map(Read.naming, named)),
            condition=await read_condition(self._reader, view, wish.condition)
            if wish.condition
            else before and before.condition,
            may_change=bool(prompt) and wish.may_change,
        )
        if before and after.says_as(before):
            after = after.but(publication=before.publication)
        check_owner(view, after)
        if after.may_change and after.destination.runs_as_reader and after.destination.target != view.account.id:
            raise Refusal("A schedule that runs with other people's access cannot be allowed to change anything.")
        role = least_role(view, after)
        kind: DialKind = "create" if role == "viewer" and after.destination.kind == "person" else "publish"
        card = await self._card(call, after, before)
        return Plan(
            SaveSchedule(before=before, after=after), card, kind, role, always_ask=after.may_change or bool(before)
        )

    async def _content(self, call: Call, wish: Wish) -> tuple[Outline, str | None]:
        view, what = call.view, wish.what.strip() or "this"
        if wish.afresh:
            return Outline(title=capitalised(one_line(what, 80)), parts=()), what
        name, _, details = what.partition(":")
        if outline := await self._db.read(find_outline, call, what):
            return outline, None
        if filled := fill_template(view, self._settings.home, name.strip(), details.strip()):
            return filled.outline, filled.prompt
        if query := await read_question(what, view.layer, view.calendar, partial(self._reader.values, view), None):
            return Outline(title=capitalised(what), parts=(Recipe(capitalised(what), query),)), None
        raise NotUnderstood(
            f"I have nothing called “{name}” to schedule. Name a template, a brief or a metric, or say “this”."
        )

    async def _card(self, call: Call, schedule: Schedule, before: Schedule | None) -> Reply:
        view, timing, to = call.view, schedule.timing, schedule.destination
        preview = Reply(text="", exposure="cleared", free_text=True)
        if not schedule.prompt:
            as_of_now = replace(call, view=view_at(view, schedule, view.calendar.now), reads_only=True)
            preview = (await self._composer.compose(as_of_now, schedule.outline, commentary=False)).reply
        if schedule.condition and schedule.condition.query:
            watched = await self._reader.query(
                view, compile_query(schedule.condition.query, view.layer, view.calendar).sql, 1
            )
            preview = preview.but(footprint=preview.footprint | watched.footprint)
        await self._destinations.check(call, to, preview.but(footprint=preview.footprint | schedule.footprint))
        fixed = [
            part.title or "A query"
            for part in schedule.outline.parts
            if _FIXED_DATE.search(f"{part.sql} {part.query and part.query.period}")
        ]
        facts = {
            "Preview, as of now": preview.text,
            "Asked afresh each time": schedule.prompt,
            "Only if": schedule.condition and schedule.condition.words,
            "Goes to": to.name,
            "Owner": view.account.email,
            "Access used": "Each reader's own" if to.runs_as_reader else "The owner's",
            "Runs": "May change data, as far as the owner's autonomy dial allows"
            if schedule.may_change
            else "Read only",
            "When": timing.words,
            "Next runs": "; ".join(timing.written(slot) for slot in timing.next(view.calendar.now, 3)),
            "Fixed dates, so the same period each time": "; ".join(fixed),
            "Published": before and before.publication and _still_published(schedule),
        }
        return preview.but(
            text=f"{'Update' if before else 'Schedule'} “{schedule.outline.title}” for {to.name}.",
            facts=tuple(Fact(label=label, value=value) for label, value in facts.items() if value),
            footprint=preview.footprint | schedule.footprint,
            **dict.fromkeys(("details", "findings", "buttons", "menus", "suggestions", "files"), ()),
        )


def _still_published(edited: Schedule) -> str:
    if edited.publication:
        return f"Still to {edited.publication.group}, as its callers get the same as before"
    return f"No longer, as this changes its owner or what its callers would get. “publish {edited.id}” does it again"


async def _read_sentence(_call: Call, sentence: Sentence) -> Request:
    readings = (re.fullmatch(order, sentence.text, re.IGNORECASE | re.DOTALL) for order in _ORDERS)
    if not (found := next(filter(None, readings), None)):
        raise Refusal("Write it as: every Monday at 9, post revenue by region here.")
    parts = {name: words for name, words in found.groupdict().items() if words}
    verb, details = parts.pop("verb", "").lower(), parts.pop("details", None)
    if details:
        parts["what"] += f": {details}"
    if verb.endswith("mail"):
        parts["to"] = f"{parts.get('to', 'to me')} by e-mail"
    elif re.match(r"(?i).*?\bsend me\b", sentence.text):
        parts.setdefault("to", "to me")
    return Request("schedule", parts | {"afresh": verb == "investigate"})


async def _take_over(_call: Call, arguments: OfSchedule) -> Request:
    return Request("schedule", {"schedule": arguments.schedule})
