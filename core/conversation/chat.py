"""Takes messages and clicks from the inbox, finds out who sent them, and puts the replies in the outbox."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from core.actions.action import Call, Request
from core.actions.origin import Origin
from core.clock import Clock
from core.conversation import linking
from core.conversation.answer import MOST_ATTEMPTS, given_up, keep
from core.conversation.conversation import Conversation
from core.conversation.progress import Pace, Progress
from core.delivery.buttons import find_button
from core.delivery.inbox import HOME, STOP, Click, Message, store_event
from core.delivery.key_form import KEY_ENTERED
from core.delivery.outbox import Outgoing, post
from core.delivery.platform import Platform
from core.errors import Refusal
from core.features.uploads.holding import Dropped
from core.linking.links import linked_account
from core.missions.missions import mission_on, put_on_thread, start_mission, still_there
from core.missions.turns import Turn, start_turn, turn_of_message
from core.rendering.formats import one_line
from core.rendering.reply import Button, Reply
from core.store.columns import loads
from core.store.database import Database
from core.store.dispatcher import Commit
from core.store.jobs import Job
from core.workspace.view import View, Views

_BUILT_IN = {STOP.id: "stop", HOME: "home", KEY_ENTERED: "keep_key", linking.ACCEPT_OFFER: "whoami"}
"""Buttons that mean the same for everyone, and the actions they run."""
_NOT_YOURS = Reply(text="That button belongs to someone else's answer, or has expired. Ask me yourself instead.")


class Chat:
    def __init__(
        self,
        db: Database,
        views: Views,
        conversation: Conversation,
        platforms: Mapping[str, Platform],
        clock: Clock,
        pace: Pace,
    ) -> None:
        self._db = db
        self._views = views
        self._conversation = conversation
        self._platforms = platforms
        self._clock = clock
        self._pace = pace

    async def on_message(self, job: Job) -> Commit:
        message = loads(Message, job.payload)
        view = await self._admit(message)
        if not isinstance(view, View):
            return view
        turn, resumed = await self._db.write(self._begin_turn, view, message)
        platform = self._platforms[message.place.platform]
        async with Progress(self._db, platform, message.place, turn, self._pace) as progress:
            call = Call(view, _origin(message), turn.mission_id, turn.id, message.result_id)
            call = replace(call, report=progress.report, show_plan=progress.show_plan)
            call = call if message.by_sayso or message.pressed else replace(call, own_words=message.text)
            if resumed and job.tries > MOST_ATTEMPTS:
                answer = given_up(turn)
            else:
                files = [Dropped(each, partial(platform.fetch, each)) for each in message.attachments]
                answer = await self._conversation.take_turn(call, turn, message.quoted, files, resumed=resumed)
        reply = answer.reply.but(question=one_line(message.quoted or message.text)) if message.unseen else answer.reply

        def commit(tx: Connection) -> None:
            keep(tx, answer, self._clock())
            asked = _outgoing(message, reply, call).but(question="" if message.by_sayso else message.text)
            for card in answer.cards:
                post(tx, asked.but(reply=card, turn_id=None, awaited=False))
            post(tx, asked.but(replacing=progress.message_id))

        return commit

    async def on_click(self, job: Job) -> Commit | None:
        click = loads(Click, job.payload)
        view = await self._admit(click)
        if not isinstance(view, View):
            return view
        call = Call(view, _origin(click), await self._db.read(mission_on, view.account.id, click.place.conversation))
        if action := _BUILT_IN.get(click.button_id):
            reply = await self._conversation.run(call, Request(action, {}))
        elif not (stored := await self._db.read(find_button, click.button_id)) or not stored.is_open_to(view.account):
            reply = _NOT_YOURS
        else:
            if stored.account_id == view.account.id and stored.mission_id:
                call = replace(call, mission_id=stored.mission_id)
            if stored.button.says:
                return partial(store_event, event=_said_by(stored.button, click, call))
            reply = await self._conversation.run(call, Request(stored.button.action or "", stored.button.arguments))
        return partial(post, outgoing=_outgoing(click, reply, call)) if reply.text else None

    async def _admit(self, event: Message | Click) -> View | Commit:
        """The sender's view, or else what to tell them. There is no fallback account."""
        profile, now = await self._platforms[event.sender.platform].profile(event.sender), self._clock()
        if not profile.member:
            return _telling(event, lambda tx: linking.turn_away(tx, event, now))
        if isinstance(event, Message) and linking.is_about_linking(event):
            return _telling(event, lambda tx: linking.link_by_code(tx, event, now))
        try:
            view = await self._db.read(self._view_of_sender, event)
        except Refusal as refusal:
            reply = Reply(text=str(refusal))
            return _telling(event, lambda _: reply)
        return view or _telling(event, lambda tx: linking.meet_stranger(tx, event, profile, now))

    def _view_of_sender(self, tx: Connection, event: Message | Click) -> View | None:
        account = linked_account(tx, event.sender)
        return self._views.of(tx, account.id) if account else None

    def _begin_turn(self, tx: Connection, view: View, message: Message) -> tuple[Turn, bool]:
        account_id, thread, now = view.account.id, message.place.conversation, self._clock()
        key = f"{message.key} as {account_id}"
        if interrupted := turn_of_message(tx, key):
            return interrupted, True
        current = mission_on(tx, account_id, thread)
        mission_id = still_there(tx, message.mission_id) or current or start_mission(tx, account_id, now)
        if mission_id != current:
            put_on_thread(tx, account_id, thread, mission_id)
        return start_turn(
            tx, mission_id, message.text, now, key, None if message.place.person or message.by_sayso else thread
        ), False


def _origin(event: Message | Click) -> Origin:
    return Origin(event.sender.platform, event.sender, event.place)


def _said_by(button: Button, click: Click, call: Call) -> Message:
    result_id = str(button.arguments.get("result", "")) or None
    text = button.says or ""
    return Message(
        f"{click.key} says", click.sender, click.place, text, call.mission_id, result_id, unseen=True, pressed=True
    )


def _outgoing(event: Message | Click, reply: Reply, call: Call | None = None) -> Outgoing:
    outgoing = Outgoing(reply=reply, place=event.place, asker=event.sender, awaited=isinstance(event, Message))
    return (
        outgoing.but(account_id=call.view.account.id, mission_id=call.mission_id, turn_id=call.turn_id)
        if call
        else outgoing
    )


def _telling(event: Message | Click, reply: Callable[[Connection], Reply]) -> Commit:
    return lambda tx: post(tx, _outgoing(event, reply(tx)))
