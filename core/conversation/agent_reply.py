"""Lays what the model said over the reply that shows its result."""

from core.actions.action import Call
from core.actions.registry import ANALYSES, Registry
from core.agent.work import Conclusion, Work
from core.conversation.presenter import cautions, footer
from core.errors import Refusal
from core.missions.results import Result
from core.rendering.reply import Reply


def in_the_models_words(registry: Registry, call: Call, work: Work, conclusion: Conclusion, reply: Reply) -> Reply:
    results = [conclusion.shown] if isinstance(conclusion.shown, Result) else []
    if conclusion.prose:
        reply = reply.but(footer=footer(call.view, work.results, chosen=call.chosen))
        if conclusion.cut and results:
            reply = reply.but(text=f"{reply.text}\n{conclusion.prose}")
        else:
            reply = reply.but(text=conclusion.prose, findings=cautions(results))
        if not (work.results or work.cards):
            reply = reply.but(footer=(*reply.footer, "No query was run for this"))
    if conclusion.cut:
        reply = reply.but(footer=(*reply.footer, "I left out figures that I could not check"))
    harmless = tuple(each for each in reply.suggestions if _only_asks(registry, each.says or ""))
    return reply.but(
        footprint=work.turn.footprint,
        files=tuple(work.files) or reply.files,
        free_text=reply.free_text or not results or bool(conclusion.prose),
        suggestions=() if call.reads_only else harmless,
    )


def _only_asks(registry: Registry, text: str) -> bool:
    """A suggestion is said as the person, so the model must not put a command such as `approve` in one."""
    try:
        command = registry.read_command(text)
    except Refusal:
        return False
    return command is None or registry.topics[command.action] == ANALYSES
