"""Letting a program act as you: confirming its sign-in, and listing and revoking tokens."""

from functools import partial
from typing import Any

from core.actions.action import Action, Arguments, Call, Command
from core.clock import Clock
from core.errors import Forbidden, Refusal
from core.linking import sign_ins, tokens
from core.linking.tokens import RIGHTS, Token
from core.rendering.formats import counted
from core.rendering.reply import Button, Fact, Menu, Reply
from core.store.database import Database
from core.workspace.view import View

_IN_PRIVATE = "Send Sayso the code in a direct message."
_SHORT = {"read": "reads", "write": "reads and asks for changes", "approve": "reads, changes and approves"}


class Code(Arguments):
    code: str


class Consent(Arguments):
    sign_in: str
    confirmed: bool


class OfToken(Arguments):
    token: str


class SigningIn:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        entering = Command("", rf"(?:(?:log|sign) ?in\s+)?`?(?P<code>{sign_ins.SHAPE})`?", "")
        revoking = Command("", r"revoke (?:token )?(?P<token>tk_[0-9a-f]+)", "")
        in_person = partial(Action, kind="create", is_say_so=True)
        return [
            in_person("enter_sign_in_code", Code, self.enter, command=entering),
            in_person("decide_sign_in", Consent, self.decide),
            Action("list_tokens", Arguments, self.list_all, command=Command("tokens", "tokens", "What can act as you")),
            Action("revoke_token", OfToken, self.revoke, kind="change", command=revoking),
        ]

    async def enter(self, call: Call, arguments: Code) -> Reply:
        if call.origin.place and not call.origin.place.person:
            await self._db.write(sign_ins.cancel_code, arguments.code)
            raise Refusal(f"Others could read that code, so I cancelled it. Sign in again. {_IN_PRIVATE}")
        _require_chat(call)
        if not (
            found := await self._db.write(sign_ins.enter_code, call.view.account.id, arguments.code, self._clock())
        ):
            raise Refusal("That code is wrong, used or expired. Sign in again for a new one.")
        client = found.client
        facts = {
            "Calls itself": client.name,
            "Asking from": client.address,
            "Sends your browser on to": client.returns_to,
            "Could": RIGHTS[client.rights],
            "For": counted(client.days, "day"),
        }
        answer = partial(Button, action="decide_sign_in")
        return Reply(
            text=f"A program wants to act as {call.view.account.email}. Confirm only if you started this yourself, "
            "just now. If someone sent you the code, they would get your access.",
            facts=tuple(Fact(label=label, value=value) for label, value in facts.items() if value),
            buttons=(
                answer(label="Confirm", arguments={"sign_in": found.id, "confirmed": True}, primary=True),
                answer(label="Deny", arguments={"sign_in": found.id, "confirmed": False}),
            ),
        )

    async def decide(self, call: Call, consent: Consent) -> Reply:
        _require_chat(call)
        found = await self._db.write(
            sign_ins.decide_sign_in, call.view.account.id, consent.sign_in, self._clock(), confirmed=consent.confirmed
        )
        if not consent.confirmed:
            return Reply(text=f"Denied. {found.client.name} gets no access.")
        return Reply(text=f"{found.client.name} can now act as you. Say “tokens” to see or revoke it.")

    async def list_all(self, call: Call, _arguments: Arguments) -> Reply:
        if not (theirs := await self._db.read(tokens.tokens_of, call.view.account.id, self._clock())):
            return Reply(text="Nothing can act as you: you have no tokens.")
        options = tuple(Button(label=t.name, action="revoke_token", arguments={"token": t.id}) for t in theirs)
        return Reply(
            text=f"You have {counted(len(theirs), 'token')}:",
            facts=tuple(Fact(label=token.id, value=_described(call.view, token)) for token in theirs),
            menus=(Menu(label="Revoke", options=options),),
        )

    async def revoke(self, call: Call, arguments: OfToken) -> Reply:
        await self._db.write(tokens.revoke_token, call.view.account.id, arguments.token.lower())
        return Reply(text=f"{arguments.token.lower()} is revoked.")


def _require_chat(call: Call) -> None:
    """Or one token could beget another, and outlive being revoked."""
    if not call.origin.sender:
        raise Forbidden(_IN_PRIVATE)


def _described(view: View, token: Token) -> str:
    used = f"last used {view.when(token.used_at)}" if token.used_at else "never used"
    return f"{token.name} · {_SHORT[token.rights]} · {used} · expires {view.when(token.expires_at)}"
