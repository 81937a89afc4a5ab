"""How a turn ends."""

from dataclasses import dataclass, replace

from core.agent.history import said
from core.agent.work import Work
from core.missions.results import Result
from core.missions.turns import Status, Turn
from core.rendering.reply import Button, Reply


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
