"""What Sayso says to a person it does not know yet. They get no data, and no model is called."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete

from core.delivery.inbox import Click, Message, store_event
from core.delivery.platform import Profile
from core.errors import Refusal
from core.features.guidance import GREETING
from core.linking import codes
from core.linking.account import Account
from core.linking.accounts import active_account
from core.linking.links import account_on_offer, link
from core.rendering.reply import Button, Reply
from core.store import audit
from core.store.columns import dumps, loads
from core.store.database import insert_new
from core.store.schema import held_messages

ACCEPT_OFFER = "link"
"""A button that carries no authority: the offer is worked out again for whoever presses it."""

_HELD_FOR = timedelta(days=3)
_LINK = re.compile(rf"link(?:\s+`?[\w-]+`?)?|`?{codes.SHAPE.pattern}`?", re.IGNORECASE)
_ASK_FOR_A_CODE = "Ask an admin for a link code, then send me “link CODE” in a direct message."


def is_about_linking(message: Message) -> bool:
    return bool(_LINK.fullmatch(message.text.strip()))


def link_by_code(tx: Connection, message: Message, now: datetime) -> Reply:
    code = re.sub(r"^link\b", "", message.text.strip(), flags=re.IGNORECASE).strip()
    if not code:
        return Reply(text=_ASK_FOR_A_CODE)
    account_id = codes.spend_code(tx, code, now)
    if not message.place.person:
        return _refuse(tx, message, now, f"Others could read that code, so I cancelled it. {_ASK_FOR_A_CODE}")
    try:
        if account_id:
            return _link(tx, message, active_account(tx, account_id), now)
    except Refusal as refusal:
        return _refuse(tx, message, now, str(refusal))
    return _refuse(tx, message, now, "That code is wrong, used or expired. Ask an admin for a new one.")


def meet_stranger(tx: Connection, event: Message | Click, profile: Profile, now: datetime) -> Reply:
    offer = account_on_offer(tx, event.sender, profile.email)
    if isinstance(event, Click) and event.button_id == ACCEPT_OFFER and offer:
        return _link(tx, event, offer, now)
    promise = " Then I will answer your question." if isinstance(event, Message) and _hold(tx, event, now) else ""
    if offer:
        button = Button(id=ACCEPT_OFFER, label="Link my account", primary=True)
        return Reply(
            text=f"I answer with your own access, so first link your account, {offer.email}.{promise}",
            buttons=(button,),
        )
    return Reply(text=f"I answer with your own access, so I first need to know who you are. {_ASK_FOR_A_CODE}{promise}")


def turn_away(tx: Connection, event: Message | Click, now: datetime) -> Reply:
    refusal = "I answer only full members of this organisation, not guests or people from outside."
    return _refuse(tx, event, now, refusal).but(exposure="anyone")


def _hold(tx: Connection, message: Message, now: datetime) -> bool:
    """Keep their first real question."""
    if re.fullmatch(GREETING, message.text.strip(), re.IGNORECASE):
        return False
    tx.execute(delete(held_messages).where(held_messages.c.expires_at < now))
    return insert_new(tx, held_messages, sender=str(message.sender), message=dumps(message), expires_at=now + _HELD_FOR)


def _link(tx: Connection, event: Message | Click, account: Account, now: datetime) -> Reply:
    link(tx, event.sender, account, now)
    audit.record(tx, audit.Entry(now, account.email, str(event.sender), "link", account_id=account.id))
    held = tx.execute(
        delete(held_messages).where(held_messages.c.sender == str(event.sender)).returning(held_messages)
    ).first()
    if not held or held.expires_at < now:
        return Reply(text=f"You are linked as {account.email}. Ask me a question, or say “help”.")
    message = loads(Message, held.message)
    store_event(tx, replace(message, key=f"{message.key} once linked"))
    return Reply(text=f"You are linked as {account.email}. Now for your question.")


def _refuse(tx: Connection, event: Message | Click, now: datetime, why: str) -> Reply:
    audit.record(tx, audit.Entry(now, str(event.sender), event.sender.platform, "link", "refused", detail=why))
    return Reply(text=why)
