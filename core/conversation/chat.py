"""Takes messages and clicks from the inbox, finds out who sent them, and puts the replies in the outbox."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from sqlalchemy import Connection

from core.actions.action import Call, Origin
from core.actions.registry import Request
from core.clock import Clock
from core.conversation import linking
from core.conversation.conversation import Answer, Conversation
from core.conversation.progress import Pace, Progress
from core.delivery.buttons import find_button
from core.delivery.inbox import STOP, Click, Message, store_event
from core.delivery.outbox import Outgoing, post
from core.delivery.platform import Platform
from core.errors import Refusal
from core.linking.links import linked_account
from core.missions.missions import mission_on, put_on_thread, start_mission
from core.missions.turns import Turn, end_turn, start_turn, turn_of_message
from core.rendering.reply import Reply
from core.store.columns import loads
from core.store.database import Database
from core.store.dispatcher import Commit
from core.store.jobs import Job
from core.workspace.view import View, Views

_MOST_ATTEMPTS = 4
_INTERRUPTED = Reply(
    text="I was interrupted several times while working on this, and gave up. Ask again.", exposure="anyone"
)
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
        async with Progress(
            self._db, self._platforms[message.place.platform], message.place, turn, self._pace
        ) as progress:
            call = Call(view, _origin(message), turn.mission_id, turn.id, message.result_id, report=progress.report)
            if resumed and job.attempts > _MOST_ATTEMPTS:
                answer = Answer(replace(turn, status="failed", transcript=()), _INTERRUPTED)
            else:
                answer = await self._conversation.take_turn(call, turn)

        def commit(tx: Connection) -> None:
            end_turn(tx, answer.turn, self._clock())
            post(tx, _outgoing(message, answer.reply, call).but(replacing=progress.message_id))

        return commit

    async def on_click(self, job: Job) -> Commit | None:
        click = loads(Click, job.payload)
        view = await self._admit(click)
        if not isinstance(view, View):
            return view
        call = Call(view, _origin(click), await self._db.read(mission_on, view.account.id, click.place.conversation))
        if click.button_id == STOP.id:
            reply = await self._conversation.run(call, Request("stop", {}))
        elif click.button_id == linking.ACCEPT_OFFER:
            reply = await self._conversation.run(call, Request("whoami", {}))
        elif not (stored := await self._db.read(find_button, click.button_id)) or stored.account_id != view.account.id:
            reply = _NOT_YOURS
        elif says := stored.button.says:
            result_id = str(stored.button.arguments.get("result", "")) or None
            return lambda tx: store_event(
                tx, Message(f"{click.key} says", click.sender, click.place, says, stored.mission_id, result_id)
            )
        else:
            call = replace(call, mission_id=stored.mission_id)
            reply = await self._conversation.run(call, Request(stored.button.action or "", stored.button.arguments))
        return (lambda tx: post(tx, _outgoing(click, reply, call))) if reply.text else None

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
        mission_id = message.mission_id or current or start_mission(tx, account_id, now)
        if mission_id != current:
            put_on_thread(tx, account_id, thread, mission_id)
        return start_turn(tx, mission_id, message.text, now, key), False


def _origin(event: Message | Click) -> Origin:
    return Origin(event.sender.platform, event.sender, event.place)


def _outgoing(event: Message | Click, reply: Reply, call: Call) -> Outgoing:
    return Outgoing(
        reply=reply, place=event.place, asker=event.sender, account_id=call.view.account.id, mission_id=call.mission_id
    )


def _telling(event: Message | Click, reply: Callable[[Connection], Reply]) -> Commit:
    return lambda tx: post(tx, Outgoing(reply=reply(tx), place=event.place, asker=event.sender))
