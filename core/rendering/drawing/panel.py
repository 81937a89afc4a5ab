"""One result on a dashboard."""

from dataclasses import dataclass

from core.rendering.reply import Reply
from core.semantic.answer_shape import AnswerShape


@dataclass(frozen=True)
class Panel:
    title: str
    reply: Reply
    shape: AnswerShape
    figure: str
    """Set if the result is one number."""
