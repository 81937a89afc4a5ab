"""The few sentences that the model adds to a brief."""

from collections.abc import Sequence
from importlib.resources import files

from core.actions.action import Call
from core.agent.figures import unsupported, without
from core.agent.models import Models
from core.agent.tools import describe
from core.errors import Refusal
from core.features.briefs.brief import Section
from core.rendering.formats import one_line

_MOST_SECONDS = 20
_LONGEST = 900


async def comment(models: Models, call: Call, title: str, sections: Sequence[Section]) -> str:
    """Empty if the model does not answer at its one try, or none of its sentences passes the number check."""
    limits = call.view.options.agent
    room = max(limits.max_result_characters // len(sections), 500)
    told = (f"## {each.title}\n{each.reply.text}\n{describe(each.result, room)}" for each in sections)
    messages = [
        {"role": "system", "content": files(__package__).joinpath("commentary.md").read_text(encoding="utf-8")},
        {"role": "user", "content": "\n\n".join([f"# {title}", *told])},
    ]
    once = limits.model_copy(update={"max_retries": 0, "model_seconds": min(limits.model_seconds, _MOST_SECONDS)})
    try:
        completion = await models.complete(call, messages, (), once)
    except Refusal:
        return ""
    text = completion.text
    if completion.cut_off or len(text) > _LONGEST:  # cutting it short could cut a figure in two
        return ""
    return one_line(without(text, unsupported(text, [each.result for each in sections], title)), 2 * _LONGEST)
