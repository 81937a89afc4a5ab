"""Approving, declining and undoing, and the autonomy dial. None of these is a tool: the model approves nothing."""

from functools import partial
from typing import Annotated, Any

from sqlalchemy import Connection

from core.actions.action import ANY_CASE, Action, Arguments, Call, Command
from core.actions.approval import LANDED, Approval, find_approvals
from core.actions.approvals import Approvals, is_party_to
from core.actions.autonomy import KINDS, goes_ahead, is_time_to_suggest, set_dial
from core.actions.card import status_of
from core.actions.gate import check_rights
from core.clock import Clock
from core.delivery.inbox import Message, store_event
from core.errors import NotFound, Refusal
from core.rendering.formats import counted
from core.rendering.reply import SILENCE, Button, Fact, Menu, Reply
from core.store.database import Database
from core.store.schema import approvals
from core.workspace.rules import DialKind
from core.workspace.view import View

_ID = r"(?P<approval>ap_[0-9a-f]+)"
_LISTED = 25


class OfApproval(Arguments):
    approval: str = ""
    from_card: bool = False
    """The card is rewritten in place, so it needs no other reply."""


class Dial(Arguments):
    kind: Annotated[DialKind, ANY_CASE] | None = None
    setting: str = ""


class Deciding:
    def __init__(self, db: Database, approvals: Approvals, clock: Clock) -> None:
        self._db = db
        self._approvals = approvals
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        dial = rf"autonomy(?: (?P<kind>{'|'.join(KINDS)}) (?P<setting>go ahead|ask(?: me)?))?"
        undo = Command("undo", f"undo(?: that| {_ID})?", "Reverse this mission's last change")
        settling = partial(Action, kind="change", is_say_so=True)
        return [
            Action(
                "pending", Arguments, self.pending, command=Command("pending", "pending", "What waits for your say-so")
            ),
            Action("show_approval", OfApproval, self.show, command=Command("", f"(?:show )?{_ID}", "")),
            settling("approve", OfApproval, self.approve, command=Command("", f"approve {_ID}", "")),
            settling("decline", OfApproval, self.decline, command=Command("", f"decline {_ID}", "")),
            settling("undo", OfApproval, self.undo, command=undo),
            Action("autonomy", Dial, self.autonomy, command=Command("autonomy", dial, "What I may do without asking")),
        ]

    async def pending(self, call: Call, _arguments: Arguments) -> Reply:
        view = call.view
        own = [] if view.account.has_role("builder") else [approvals.c.account_id == view.account.id]
        waiting = await self._db.read(
            find_approvals, approvals.c.state == "waiting", approvals.c.expires_at > self._clock(), *own
        )
        if not (theirs := [approval for approval in waiting if _concerns(view, approval)]):
            return Reply(text="Nothing is waiting for you.")
        listed = theirs[:_LISTED]
        return Reply(
            text=f"{counted(len(theirs), 'approval')} waiting:",
            facts=tuple(Fact(label=a.id, value=f"{a.preview.text} {status_of(a)}") for a in listed),
            menus=(
                Menu(
                    label="Open", options=tuple(_button(a.preview.text, "show_approval", approval=a.id) for a in listed)
                ),
            ),
            footprint=frozenset().union(*(approval.preview.footprint for approval in listed)),
        )

    async def show(self, call: Call, arguments: OfApproval) -> Reply:
        found = await self._db.read(find_approvals, approvals.c.id == arguments.approval.lower())
        if not found or not _concerns(call.view, found[0]):
            raise NotFound(f"There is no approval {arguments.approval}.")
        return self._approvals.card(found[0], call.view)

    async def approve(self, call: Call, arguments: OfApproval) -> Reply:
        approval, suggest = await self._db.write(self._decide, call, arguments.approval, given=True)
        if approval.state not in LANDED and not arguments.from_card:
            raise Refusal(f"{status_of(approval)} {approval.note}".strip())
        if not suggest:
            return _said(approval, arguments)
        offer = (
            f"You have approved several of these in a row. Shall I {KINDS[approval.kind]} without asking from now on?"
        )
        told = _said(approval, arguments)
        return told.but(
            text=f"{told.text}\n{offer}".strip(),
            buttons=(_button("Go ahead", "autonomy", kind=approval.kind, setting="go ahead"),),
        )

    async def decline(self, call: Call, arguments: OfApproval) -> Reply:
        approval, _ = await self._db.write(self._decide, call, arguments.approval, given=False)
        return _said(approval, arguments)

    async def undo(self, call: Call, arguments: OfApproval) -> Reply:
        approval_id = arguments.approval
        if not approval_id:
            here = (approvals.c.mission_id == (call.mission_id or ""), approvals.c.state.in_(LANDED))
            if not (latest := await self._db.read(find_approvals, *here, most=1)):
                raise Refusal("There is nothing to undo in this mission. For another change, say “undo” and its id.")
            approval_id = latest[0].id
        return _said(await self._db.write(self._approvals.undo, call, approval_id), arguments)

    async def autonomy(self, call: Call, arguments: Dial) -> Reply:
        view, allowed = call.view, call.view.options.policy.go_ahead
        if arguments.kind:
            go_ahead = arguments.setting.lower() == "go ahead"
            check_rights(call.origin, "approve" if go_ahead else "write")
            if go_ahead and arguments.kind not in allowed:
                raise Refusal(f"An admin has set that I always ask before I {KINDS[arguments.kind]}.")
            await self._db.write(set_dial, view.account.id, arguments.kind, go_ahead)
        ahead = await self._db.read(goes_ahead, view)
        other = {kind: "ask me" if kind in ahead else "go ahead" for kind in allowed}
        return Reply(
            text="Reads always run. Dropping, deleting and replacing always ask. For the rest, you have set:",
            facts=tuple(
                Fact(label=what.capitalize(), value="Go ahead" if kind in ahead else "Ask me")
                for kind, what in KINDS.items()
            ),
            buttons=tuple(
                _button(f"{kind.capitalize()}: {to}", "autonomy", kind=kind, setting=to) for kind, to in other.items()
            ),
        )

    def _decide(self, tx: Connection, call: Call, approval_id: str, *, given: bool) -> tuple[Approval, bool]:
        approval = self._approvals.decide(tx, call, approval_id, given=given)
        sender, place = approval.origin.sender, approval.origin.place
        if sender and place and (text := resumption(tx, approval)):
            store_event(tx, Message(f"{approval.id} decided", sender, place, text, approval.mission_id, by_sayso=True))
        own = approval.state == "given" and approval.account_id == call.view.account.id
        return approval, own and is_time_to_suggest(tx, call.view, approval)


def resumption(tx: Connection, approval: Approval) -> str | None:
    """What to tell the model, if it has more to do now that the last of its turn's approvals was given."""
    if not (approval.resumes_agent and approval.state == "given"):
        return None
    if find_approvals(tx, approvals.c.turn_id == approval.turn_id, approvals.c.state == "waiting"):
        return None
    return f"[Approval {approval.id} was given, and its change is made. Do not repeat it. Carry on with what is left.]"


def _concerns(view: View, approval: Approval) -> bool:
    return is_party_to(view, approval) and view.is_cleared(approval.preview.footprint)


def _said(approval: Approval, arguments: OfApproval) -> Reply:
    if arguments.from_card:
        return SILENCE
    footprint = approval.preview.footprint if approval.state in LANDED else frozenset()
    return Reply(text=f"{status_of(approval)} {approval.note}".strip(), footprint=footprint)


def _button(label: str, action: str, **arguments: str) -> Button:
    return Button(label=label, action=action, arguments=dict(arguments))
