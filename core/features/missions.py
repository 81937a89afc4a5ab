"""Starting afresh, and stopping."""

from typing import Any

from core.actions.action import Action, Arguments, Call, Command
from core.missions.missions import leave_thread
from core.missions.turns import ask_to_stop
from core.rendering.reply import Reply
from core.store.database import Database

SILENCE = Reply(text="")
"""For when another message says all there is to say."""


class Missions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def actions(self) -> list[Action[Any]]:
        return [
            Action("new_mission", Arguments, self.new, command=Command("new", "new", "Start afresh, with no history")),
            Action("stop", Arguments, self.stop),
        ]

    async def new(self, call: Call, _arguments: Arguments) -> Reply:
        if call.origin.place:
            await self._db.write(leave_thread, call.view.account.id, call.origin.place.conversation)
        return Reply(text="Starting afresh. What would you like to know?", exposure="anyone")

    async def stop(self, call: Call, _arguments: Arguments) -> Reply:
        stopped = await self._db.write(ask_to_stop, call.mission_id or "")
        if stopped:
            return SILENCE
        return Reply(text="Nothing of yours is running here.", exposure="anyone")
