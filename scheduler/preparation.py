"""Works out what a schedule has to say."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from core.actions.action import Call
from core.actions.runner import Runner
from core.agent.history import said
from core.agent.prompt import question
from core.conversation.answer import Answer
from core.conversation.conversation import Conversation
from core.errors import Refusal
from core.features.briefs.composer import Brief, Composer
from core.missions.turns import Turn
from core.rendering.plain import plain_text
from core.rendering.reply import Reply
from core.workspace.reader import Reader
from core.workspace.view import View
from scheduler.conditions import crosses_threshold, found_something, measure
from scheduler.destinations import Destinations
from scheduler.freshness import staleness
from scheduler.schedule import Schedule

NOTHING_TO_REPORT = Reply(text="Nothing to report: its condition does not hold for the data that you can see.")


class Preparation:
    def __init__(
        self, composer: Composer, conversation: Conversation, runner: Runner, reader: Reader, destinations: Destinations
    ) -> None:
        self._composer = composer
        self._conversation = conversation
        self._runner = runner
        self._reader = reader
        self._destinations = destinations

    async def brief(
        self, call: Call, turn: Turn, schedule: Schedule, notes: Sequence[str], last_run: datetime | None
    ) -> Brief | None:
        """None if its condition does not hold."""
        condition, call = schedule.condition, replace(call, context=schedule.context)
        measured = await measure(self._runner, call, condition) if condition and condition.query else None
        if condition and measured and not crosses_threshold(measured, condition):
            return None
        if schedule.prompt:
            audience = await self._destinations.audience(schedule.destination)
            answer = await self._conversation.investigate(call, replace(turn, text=schedule.prompt), audience)
            if answer.turn.status == "waiting":
                raise Refusal("It asked for a change that needs your approval. Say “pending” to see it.")
            brief = await self._composer.from_answer(call, schedule.outline.title, answer.reply, answer.results)
        else:
            brief = await self._composer.compose(call, schedule.outline)
        if condition and not condition.query and not found_something(brief.results):
            return None
        if schedule.prompt and schedule.destination.kind in ("email", "webhook"):
            # A model's words can name hidden data. In chat, the courier looks for that.
            for reply in (brief.reply, *brief.reply.details):
                await self._destinations.check(call, schedule.destination, reply)
        if measured:
            brief = replace(brief, reply=brief.reply.but(footprint=brief.reply.footprint | measured.footprint))
        because = [f"Alert: {condition.words}."] if condition else []
        stale = await staleness(self._reader, call.view, brief.results, last_run)
        return brief.noting([*notes, *because, *stale])


def answered(turn: Turn, view: View, brief: Brief | None) -> Answer:
    """As a later question in its mission, or a program that fetches the mission, will find it."""
    turn = replace(turn, status="answered")
    if brief is None:
        return Answer(turn, NOTHING_TO_REPORT)
    followed = next((result.id for result in brief.results if result.query), None)
    transcript = (question(view, turn.text), said(in_words(brief.reply)))
    turn = replace(turn, transcript=transcript, footprint=brief.reply.footprint, result_id=followed)
    # Its picture is of the tiles, and would be taken for that of the result that is followed.
    return Answer(turn, brief.reply.but(image=None), brief.results)


def in_words(reply: Reply) -> str:
    return "\n\n".join(map(plain_text, (reply, *reply.details)))
