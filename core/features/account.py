"""A person's own account."""

from typing import Any

from core.actions.action import Action, Arguments, Call, Command
from core.clock import Clock
from core.errors import Refusal
from core.linking.links import unlink
from core.rendering.reply import Fact, Reply
from core.store.database import Database


class OwnAccount:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        return [
            Action("whoami", Arguments, whoami, command=Command("whoami", r"who ?am ?i\??", "Your account and access")),
            Action(
                "unlink",
                Arguments,
                self.unlink,
                kind="change",
                command=Command("unlink", "unlink", "Disconnect from your account"),
            ),
        ]

    async def unlink(self, call: Call, _arguments: Arguments) -> Reply:
        if not call.origin.sender:
            raise Refusal("Say “unlink” in the chat that you want to disconnect.")
        await self._db.write(unlink, call.origin.sender, self._clock())
        return Reply(
            text=f"You are no longer linked to {call.view.account.email}. To link again, ask an admin for a code."
        )


async def whoami(call: Call, _arguments: Arguments) -> Reply:
    account, tables = call.view.account, call.view.catalog.visible.values()
    facts = {
        "Role": account.role,
        "Groups": ", ".join(sorted(account.groups)),
        **{name.capitalize(): ", ".join(map(str, values)) for name, values in account.attributes.items()},
        "Tables you can see": str(len(tables)),
        "Some rows only": ", ".join(visible.name for visible in tables if visible.filtered),
        "Masked": ", ".join(f"{visible.name}.{column}" for visible in tables for column in visible.masks),
    }
    return Reply(text=f"You are {account.email}.", facts=tuple(Fact(label=k, value=v) for k, v in facts.items() if v))
