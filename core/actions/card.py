"""How an approval reads, in each of its states."""

from pydantic import JsonValue

from core.actions.approval import LANDED, Approval
from core.rendering.reply import Button, Card, Reply

_STATUS = {
    "given": "Approved by {who}.",
    "automatic": "Went ahead by itself, as {who} has set.",
    "declined": "Declined by {who}. Nothing was changed.",
    "expired": "Expired. Nothing was changed; ask again if you still want it.",
    "out of date": "Out of date, so nothing was changed.",
    "cancelled": "Cancelled. Nothing was changed.",
    "undone": "Undone by {who}.",
}


def status_of(approval: Approval) -> str:
    if approval.state != "waiting":
        return _STATUS[approval.state].format(who=approval.settled_by)
    whom = {"asker": approval.email, "builder": "a builder", "admin": "an admin"}[approval.deciders]
    return f"Waiting for {whom} to approve."


def card_of(approval: Approval, *, can_decide: bool = True, can_undo: bool = False) -> Reply:
    def button(label: str, action: str) -> Button:
        arguments: dict[str, JsonValue] = {"approval": approval.id, "from_card": True}
        return Button(label=label, action=action, arguments=arguments, primary=action == "approve")

    preview, status = approval.preview, status_of(approval)
    asked_by = () if approval.deciders == "asker" else (f"Asked for by {approval.email}",)
    through = (f"Asked for by a program, through {approval.origin}",) if approval.origin.token_id else ()
    reply = preview.but(footer=(*preview.footer, *asked_by, *through, approval.id))
    if approval.state == "waiting":
        yes, no = ("Accept", "Reject") if approval.deciders == "builder" else ("Approve", "Decline")
        buttons = (button(yes, "approve"), button(no, "decline")) if can_decide else (button("Withdraw", "decline"),)
        return reply.but(
            text=f"{preview.text}\n{status}", buttons=buttons, card=Card(id=approval.id, stage=0, brief=status)
        )
    landed = approval.state in LANDED
    # Why nothing happened gives no data away, so it can be told to someone who may no longer see the card.
    brief = status if landed or approval.state == "undone" else f"{status} {approval.note}".strip()
    return reply.but(
        question=preview.text,
        files=(),
        text=f"{status} {approval.note}".strip(),
        buttons=(button("Undo", "undo"),) if landed and can_undo else (),
        card=Card(id=approval.id, stage=2 if approval.state == "undone" else 1, brief=brief),
    )
