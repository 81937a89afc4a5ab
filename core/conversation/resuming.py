"""A turn that was cut off after it had proposed or made a change is not run again, as that would make it twice."""

from dataclasses import replace

from core.actions.action import Call
from core.actions.runner import Runner
from core.agent.work import Work
from core.conversation.answer import Answer, ended

_CUT_SHORT = "I was interrupted after this. If there was more to do, ask for the rest."


async def changes_made(runner: Runner, call: Call, work: Work) -> Answer | None:
    """Ends the turn with their cards, if there are any. An upload sees for itself that it is not added twice."""
    made = [(approval, card) for approval, card in await runner.opened_in_turn(call) if approval.action != "upload"]
    if not made:
        return None
    *work.cards, reply = [card for _, card in made]
    if any(approval.resumes_agent and approval.state != "waiting" for approval, _ in made):
        work.remarks.append(_CUT_SHORT)
    if not call.view.is_cleared(work.turn.footprint):
        work.turn = replace(work.turn, transcript=())
    work.saw(*(card.footprint for _, card in made))
    return ended(work, reply, "waiting" if any(approval.state == "waiting" for approval, _ in made) else "answered")
