"""A brief as plain text, as Markdown, and as one HTML page."""

import base64
from collections.abc import Callable

from core.features.briefs.brief import Brief, Section
from core.rendering.pages import render
from core.rendering.pages.sheet import Sheet, sheet_of
from core.rendering.plain import plain_text


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def as_text(brief: Brief) -> str:
    return "\n\n".join(plain_text(reply) for reply in (brief.reply, *brief.reply.details))


def as_markdown(brief: Brief) -> str:
    """Each chart is given as its table, as few readers of Markdown show an embedded picture."""
    return render("brief.md", brief=brief, sheet=_sheet)


def as_html(brief: Brief, picture_src: Callable[[bytes], str] = data_uri, *, wide: bool = False) -> str:
    """With pictures from elsewhere it is an e-mail's body, with no script. `wide` sets charts side by side."""
    return render("brief.html", brief=brief, sheet=_sheet, src=picture_src, live=picture_src is data_uri, wide=wide)


def _sheet(section: Section) -> Sheet:
    return sheet_of(section.result.rows, section.result.shape)
