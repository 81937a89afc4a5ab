"""How a turn ends."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from core.agent.history import said
from core.agent.work import Work
from core.missions.missions import still_there
from core.missions.results import Result
from core.missions.said import Said, save_said
from core.missions.turns import Status, Turn, end_turn
from core.rendering.reply import Button, Reply

MOST_ATTEMPTS = 4
_INTERRUPTED = "I was interrupted several times while working on this, and gave up. Ask again."


@dataclass(frozen=True)
class Answer:
    turn: Turn
    """As it ended. The caller stores it, together with whatever it does with the reply."""
    reply: Reply
    results: tuple[Result, ...] = ()
    verified: bool = False
    cards: tuple[Reply, ...] = ()
    """Sent ahead of the reply, each as a message of its own."""


def ended(work: Work, reply: Reply, status: Status, shown: Result | None = None, *, verified: bool = False) -> Answer:
    if work.turn.transcript and work.turn.transcript[-1]["role"] != "assistant":
        work.add(said(reply.text))
    reply = reply.but(text="\n".join([reply.text, *(r for r in dict.fromkeys(work.remarks) if r not in reply.text)]))
    cards = tuple(card for card in work.cards if card.card != reply.card)
    turn = replace(work.turn, status=status, result_id=shown.id if shown else None)
    if status == "answered" and turn.transcript and not reply.card:
        thumbs = (
            Button(label=label, action="rate", arguments={"turn": turn.id, "helpful": label == "👍"})
            for label in "👍👎"
        )
        reply = reply.but(buttons=(*reply.buttons, *thumbs))
    return Answer(turn, reply, tuple({result.id: result for result in work.results}.values()), verified, cards)


def given_up(turn: Turn, why: str = _INTERRUPTED) -> Answer:
    return Answer(replace(turn, status="failed", transcript=()), Reply(text=why, exposure="anyone"))


def keep(tx: Connection, answer: Answer, now: datetime, *, for_collection: bool = False) -> None:
    """End the turn. What was said is kept if it is part of the conversation, or somebody is yet to fetch it."""
    turn = answer.turn
    end_turn(tx, turn, now)
    if (turn.transcript or for_collection) and still_there(tx, turn.mission_id):
        charted = turn.result_id if answer.reply.image else None
        said = Said(answer.reply, answer.cards, tuple(each.id for each in answer.results), charted, answer.verified)
        save_said(tx, turn.id, said, now, whole=for_collection)
