"""Administration in chat, where every change is confirmed by a card."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import Connection

from core.access.policy import Read
from core.actions.action import Action, Arguments, Call, Command, Request, Tool
from core.actions.plan import Plan
from core.actions.registry import Registry
from core.clock import Clock
from core.errors import Refusal
from core.features.admin import listings
from core.features.admin.access_report import explain_access
from core.features.admin.change import AccessChange, check_admin_stays
from core.features.admin.commands import EDITS, EMAIL
from core.features.admin.edit import Edit, Editor
from core.features.admin.preview import ENDS_AT_ONCE, lines_between, warnings_for
from core.features.admin.status import show_status
from core.linking.accounts import account_named
from core.linking.codes import HOW_TO_USE, issue_code
from core.rendering.reply import Reply
from core.store.database import Database
from core.workspace.apply import State

ADMINS_ONLY = frozenset({Read.naming("administration")})
"""No grant covers it, so what a model goes on to write about people and rules stays out of channels too."""

_READS = ("user|group|grant|channel list", "policy", "status", "access EMAIL")
_GRAMMAR = (*(command.summary for _, command in EDITS.values()), *_READS)


class Person(Arguments):
    email: str


class Typed(Arguments):
    command: str


class Administration:
    def __init__(
        self, db: Database, editor: Editor, registry: Registry, model: Callable[[Connection], str | None], clock: Clock
    ) -> None:
        self._db = db
        self._editor = editor
        self._registry = registry
        self._model = model
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        tool = Tool(
            f"Run an admin command. The person confirms each change. Commands: {'; '.join(_GRAMMAR)}",
            "if final",
            cues="grant|revoke|role|group|disabl|enabl|polic|audience|access",
        )
        how = Command("admin", "admin(?: help)?", "Manage people, groups, grants, channels and the policy")
        return [
            *self._for_agent(),
            Action("admin_help", Arguments, _help, "admin", command=how),
            Action(
                "link_code",
                Person,
                self.link_code,
                "admin",
                "create",
                Command("", f"link[ -]code (?:for )?{EMAIL}", ""),
                is_say_so=True,
            ),
            Action("administer", Typed, self.administer, "admin", "change", tool=tool),
        ]

    def _for_agent(self) -> list[Action[Any]]:
        def listing(name: str, report: Callable[[Connection], Reply], pattern: str) -> Action[Any]:
            return Action(name, Arguments, partial(self._report, report), "admin", command=Command("", pattern, ""))

        status = Command("status", "status", "People, sources, approvals and the queue")
        access = Command("access EMAIL", f"access (?:of |for )?{EMAIL}", "What a person can see, and why")
        return [
            *(
                Action(name, edit, self.plan, "admin", "change", command, effects=(AccessChange,))
                for name, (edit, command) in EDITS.items()
            ),
            listing("list_users", listings.list_users, "user list"),
            listing("list_groups", listings.list_groups, "group list"),
            listing("list_grants", listings.list_grants, "grant list"),
            listing("list_channels", listings.list_channels, "channel list"),
            listing("show_policy", listings.show_policy, "policy"),
            Action("show_status", Arguments, partial(self._report, self.status), "admin", command=status),
            Action("show_access", Person, self.access, "admin", command=access),
        ]

    async def plan(self, call: Call, edit: Edit) -> Plan:
        old = await self._db.read(State.load)
        new = await self._editor.edited(old, edit, call.origin)
        check_admin_stays(new, call.view.account)
        return await asyncio.to_thread(_plan_between, old, new, edit.summary)

    async def administer(self, _call: Call, typed: Typed) -> Request:
        request = self._registry.read_command(typed.command)
        if request and request.action == "link_code":
            raise Refusal(f"You never see a link code. Tell the person to send this themselves: {typed.command}")
        if not request or request.action not in {action.name for action in self._for_agent()}:
            raise Refusal("That is not one of the admin commands. Write it exactly as the tool describes.")
        return request

    async def link_code(self, _call: Call, person: Person) -> Reply:
        account = await self._db.read(account_named, person.email)
        code = await self._db.write(issue_code, account, self._clock())
        return Reply(text=HOW_TO_USE.format(account.email), code=f"link {code}", footprint=ADMINS_ONLY)

    async def access(self, call: Call, person: Person) -> Reply:
        return await self._report(partial(explain_access, email=person.email), call, person)

    def status(self, tx: Connection) -> Reply:
        return show_status(tx, self._model(tx), self._clock())

    async def _report(self, report: Callable[[Connection], Reply], _call: Call, _arguments: Arguments) -> Reply:
        return (await self._db.read(report)).but(footprint=ADMINS_ONLY)


def _plan_between(old: State, new: State, summary: str) -> Plan:
    if not (lines := lines_between(old, new)):
        raise Refusal("That is how it stands already, so there is nothing to change.")
    leaves = {a.id for a in old.accounts if a.active} - {a.id for a in new.accounts if a.active}
    findings = (*warnings_for(old, new), *([ENDS_AT_ONCE] if leaves else []))
    card = Reply(text=summary, code="\n".join(lines), findings=findings, footprint=ADMINS_ONLY)
    return Plan(AccessChange.between(old, new), card, "change", always_ask=True)


async def _help(_call: Call, _arguments: Arguments) -> Reply:
    return Reply(
        text="I confirm each change with you first, and you can undo it.",
        code="\n".join([*_GRAMMAR, "link code EMAIL"]),
    )
