"""A person's missions: listing, continuing, renaming and deleting them, stopping a turn, and rating an answer."""

from typing import Any

from pydantic import Field

from core.actions.action import Action, Arguments, Call, Command
from core.clock import Clock
from core.errors import Refusal
from core.missions import missions
from core.missions.feedback import rate_turn
from core.missions.missions import Mission
from core.missions.turns import ask_to_stop
from core.rendering.reply import SILENCE, Button, Fact, Menu, Reply
from core.store.database import Database
from core.workspace.view import View

_LISTED = 10
_ID = r"(?P<mission>m_[0-9a-f]+)"


class OfMission(Arguments):
    mission: str | None = None
    """This thread's, if left out."""


class Rename(OfMission):
    title: str = Field(min_length=1, max_length=200)


class Rating(Arguments):
    turn: str
    helpful: bool


class Missions:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        rename = rf"rename (?:{_ID} (?:to )?|(?:this |this mission |mission )?to |mission )(?P<title>.+)"
        return [
            Action("new_mission", Arguments, self.new, command=Command("new", "new", "Start afresh, with no history")),
            Action(
                "list_missions",
                Arguments,
                self.recent,
                command=Command("recent", "recent|missions", "Your latest missions"),
            ),
            Action(
                "continue_mission",
                OfMission,
                self.carry_on,
                command=Command("continue ID", f"continue {_ID}", "Carry a mission on here"),
            ),
            Action(
                "rename_mission",
                Rename,
                self.rename,
                kind="change",
                command=Command("rename to TITLE", rename, "Rename this mission"),
            ),
            Action(
                "confirm_delete_mission",
                OfMission,
                self.confirm_delete,
                command=Command(
                    "delete mission",
                    rf"delete(?: this)?(?: mission)?(?: {_ID})?",
                    "Delete this mission and its results",
                ),
            ),
            Action("delete_mission", OfMission, self.delete, kind="change"),
            Action("rate", Rating, self.rate, kind="create"),
            Action("stop", Arguments, self.stop),
        ]

    async def new(self, call: Call, _arguments: Arguments) -> Reply:
        if call.origin.place:
            await self._db.write(missions.leave_thread, call.view.account.id, call.origin.place.conversation)
        return Reply(text="Starting afresh. What would you like to know?", exposure="anyone")

    async def recent(self, call: Call, _arguments: Arguments) -> Reply:
        return recent_reply(call.view, await self._db.read(missions.recent_missions, call.view.account.id, _LISTED))

    async def carry_on(self, call: Call, arguments: OfMission) -> Reply:
        mission = await self._find(call, arguments)
        if not (place := call.origin.place):
            raise Refusal(f"Here, name the mission with each question: sayso ask --mission {mission.id}")
        await self._db.write(missions.put_on_thread, call.view.account.id, place.conversation, mission.id)
        if not place.person:
            return Reply(text="Carrying on that mission in this thread.", exposure="anyone")
        return Reply(text=f"Carrying on with “{mission.title}”. What next?")

    async def rename(self, call: Call, arguments: Rename) -> Reply:
        mission, title = await self._find(call, arguments), " ".join(arguments.title.strip('"“”').split())
        await self._db.write(missions.rename_mission, mission.id, title)
        return Reply(text=f"This mission is now called “{title}”.")

    async def confirm_delete(self, call: Call, arguments: OfMission) -> Reply:
        mission = await self._find(call, arguments)
        button = Button(label="Delete it", action="delete_mission", arguments={"mission": mission.id})
        return Reply(
            text=f"Delete “{mission.title or 'this mission'}” and its results? This cannot be undone.",
            buttons=(button,),
        )

    async def delete(self, call: Call, arguments: OfMission) -> Reply:
        await self._db.write(missions.delete_mission, (await self._find(call, arguments)).id)
        return Reply(text="Deleted. Messages already in chat, and the audit, remain.")

    async def rate(self, call: Call, arguments: Rating) -> Reply:
        await self._db.write(rate_turn, arguments.turn, call.view.account.id, arguments.helpful, self._clock())
        return Reply(
            text="Thanks, noted."
            if arguments.helpful
            else "Noted. Tell me what was wrong, and I will try again. Builders may review it."
        )

    async def stop(self, call: Call, _arguments: Arguments) -> Reply:
        stopped = await self._db.write(ask_to_stop, call.mission_id or "")
        return SILENCE if stopped else Reply(text="Nothing of yours is running there.")

    async def _find(self, call: Call, arguments: OfMission) -> Mission:
        if not (mission_id := arguments.mission or call.mission_id):
            raise Refusal("There is no mission here yet. Say “recent” to see yours.")
        return await self._db.read(missions.own_mission, call.view.account.id, mission_id.lower())


def recent_reply(view: View, recent: list[Mission]) -> Reply:
    if not recent:
        return Reply(text="You have no missions yet. Ask a question to start one.")
    options = tuple(Button(label=m.title, action="continue_mission", arguments={"mission": m.id}) for m in recent)
    facts = tuple(Fact(label=m.title, value=f"{view.when(m.updated_at)} · {m.id}") for m in recent)
    return Reply(text="Your latest missions:", facts=facts, menus=(Menu(label="Continue", options=options),))
