"""A brief as plain text, as Markdown, and as one HTML page."""

import base64
from collections.abc import Callable
from typing import Literal

from core.features.briefs.brief import Brief, Section
from core.rendering.formats import file_name
from core.rendering.pages import render
from core.rendering.pages.sheet import Sheet, sheet_of
from core.rendering.plain import plain_text
from core.rendering.reply import File

PageFormat = Literal["html", "markdown"]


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


def as_file(brief: Brief, page_format: PageFormat, *, wide: bool) -> File:
    if page_format == "html":
        page, ending = as_html(brief, wide=wide), "html"
    else:
        page, ending = as_markdown(brief), "md"
    return File(name=file_name(brief.title, ending), content=page.encode(), media_type=f"text/{page_format}")


def _sheet(section: Section) -> Sheet:
    return sheet_of(section.result.rows, section.result.shape)
