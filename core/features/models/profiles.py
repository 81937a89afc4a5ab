"""Builders make profiles, and assign them to channels and groups."""

from dataclasses import replace
from typing import Any, ClassVar, Literal

from sqlalchemy import Connection

from core.access.policy import Read
from core.actions.action import Action, Arguments, Call, Command
from core.actions.plan import Decision, Effect, Plan
from core.agent.allowed import allowed_model
from core.agent.profiles import AgentProfile, all_profiles, put_profile
from core.errors import Refusal
from core.features.admin.rules import channel_key
from core.rendering.reply import Fact, Reply
from core.store.database import Database
from core.workspace.view import View

_NAME = r"(?P<name>[\w-]{1,40})"
_MOST_CHARACTERS = 2_000
_HOW = """profile set NAME model MODEL|none
profile set NAME tables TABLES|none
profile set NAME instructions TEXT|none
profile assign|unassign NAME to here|CHANNEL ID|GROUP
profile remove NAME"""

Profiles = dict[str, AgentProfile | None]


class Named(Arguments):
    name: str


class Setting(Named):
    part: str
    value: str


class Assignment(Named):
    do: str
    to: str


class ProfileChange(Effect):
    name: ClassVar[str] = "profile_change"

    before: Profiles
    after: Profiles

    @property
    def can_undo(self) -> bool:
        return True

    def apply(self, tx: Connection, decision: Decision) -> str:
        _swap(tx, self.before, self.after)
        return "The profiles are changed."

    def undo(self, tx: Connection, decision: Decision) -> str:
        _swap(tx, self.after, self.before)
        return "The profiles are as they were."


class Profiling:
    def __init__(self, db: Database) -> None:
        self._db = db

    def actions(self) -> list[Action[Any]]:
        changes: dict[str, tuple[type[Named], Any, str]] = {
            "set_profile": (Setting, self.set, rf"set {_NAME} (?P<part>model|tables|instructions)[\s:=]+(?P<value>.+)"),
            "assign_profile": (Assignment, self.assign, rf"(?P<do>assign|unassign) {_NAME} (?:to|from) (?P<to>.+)"),
            "remove_profile": (Named, self.remove, f"remove {_NAME}"),
        }
        listing = Command("profiles", "profiles|profile list", "The agent's model, instructions and tables, by channel")
        return [
            Action("list_profiles", Arguments, self.show, "builder", command=listing),
            *(
                Action(
                    name, typed, plan, "builder", "change", Command("", f"profile {how}", ""), None, (ProfileChange,)
                )
                for name, (typed, plan, how) in changes.items()
            ),
        ]

    async def show(self, call: Call, _arguments: Arguments) -> Reply:
        profiles = await self._db.read(all_profiles)
        facts = tuple(Fact(label=name, value=_described(call.view, each)) for name, each in profiles.items())
        return Reply(text="The profiles:" if facts else "There are no profiles yet.", code=_HOW, facts=facts)

    async def set(self, call: Call, setting: Setting) -> Plan:
        profiles, name, value = await self._db.read(all_profiles), setting.name.lower(), setting.value.strip()
        old, value = profiles.get(name, AgentProfile(name)), "" if value.lower() == "none" else value
        match setting.part.lower():
            case "model":
                new = replace(old, model=(await self._db.read(allowed_model, value)).name if value else None)
            case "tables":
                names = filter(None, map(str.strip, value.split(",")))
                new = replace(old, table_ids=tuple({call.view.catalog.find(n).table.id: n for n in names}))
            case _:
                if len(value) > _MOST_CHARACTERS:
                    raise Refusal(f"Instructions go in every prompt, so keep them to {_MOST_CHARACTERS:,} characters.")
                new = replace(old, instructions=value)
        return _plan(call.view, f"Set the {setting.part.lower()} of the profile {name}.", profiles, {name: new})

    async def assign(self, call: Call, assignment: Assignment) -> Plan:
        profiles = await self._db.read(all_profiles)
        name, to = _existing(profiles, assignment.name), channel_key(assignment.to.strip(), call.origin)
        kind: Literal["channels", "groups"] = (
            "channels" if to.startswith(("slack:", "teams:", "playground:")) else "groups"
        )
        adding = assignment.do.lower() == "assign"
        if kind == "groups":
            to = to.lower().removeprefix("group ")
            if adding and to not in (*call.view.workspace.rules.groups, "everyone"):
                raise Refusal(f"There is no group named {to}. For a channel, say “here” in it, or give its id.")
        after: Profiles = {}
        for each in profiles.values() if adding else [profiles[name]]:  # a channel or group has one profile
            targets: Any = tuple(
                sorted({*getattr(each, kind)} - {to} | ({to} if adding and each.name == name else set()))
            )
            after[each.name] = replace(each, **{kind: targets})
        text = f"Assign the profile {name} to {to}." if adding else f"Take the profile {name} from {to}."
        return _plan(call.view, text, profiles, after)

    async def remove(self, call: Call, named: Named) -> Plan:
        profiles = await self._db.read(all_profiles)
        name = _existing(profiles, named.name)
        return _plan(call.view, f"Remove the profile {name}.", profiles, {name: None})


def _existing(profiles: dict[str, AgentProfile], name: str) -> str:
    if name.lower() not in profiles:
        raise Refusal(f"There is no profile named {name}. “profiles” lists them.")
    return name.lower()


def _plan(view: View, text: str, profiles: dict[str, AgentProfile], wanted: Profiles) -> Plan:
    if not (after := {name: new for name, new in wanted.items() if new != profiles.get(name)}):
        raise Refusal("That is how it stands already, so there is nothing to change.")
    kept = [new for new in after.values() if new]
    card = Reply(
        text=text,
        facts=tuple(Fact(label=new.name, value=_described(view, new)) for new in kept),
        findings=("Whoever it applies to can learn its instructions.",) * any(new.instructions for new in kept),
        footprint=frozenset(Read.naming(id_) for new in kept for id_ in new.table_ids if id_ in view.catalog.visible),
    )
    change = ProfileChange(before={name: profiles.get(name) for name in after}, after=after)
    return Plan(change, card, "change", always_ask=True)


def _swap(tx: Connection, old: Profiles, new: Profiles) -> None:
    current = all_profiles(tx)
    if any(current.get(name) != profile for name, profile in old.items()):
        raise Refusal("That profile has changed since. Ask again.")
    for name, profile in new.items():
        put_profile(tx, name, profile)


def _described(view: View, profile: AgentProfile) -> str:
    visible = view.catalog.visible
    tables = dict.fromkeys(visible[id_].name if id_ in visible else "others" for id_ in profile.table_ids)
    parts = {
        "model": profile.model,
        "tables": ", ".join(tables),
        "assigned to": ", ".join((*profile.channels, *profile.groups)) or "nobody",
        "instructions": profile.instructions,
    }
    return "; ".join(f"{label}: {value}" for label, value in parts.items() if value)
