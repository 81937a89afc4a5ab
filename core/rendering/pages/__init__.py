"""Pages made from the templates in this folder. Every value is escaped for the page's own format."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|#~&$]|^[-+=]|(?<=\d)[.)](?= )|:(?=//)|(?<=www)\.")


def render(template: str, **values: object) -> str:
    return _environment(is_html=template.endswith(".html")).get_template(template).render(values)


@cache
def _environment(*, is_html: bool) -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=is_html,
        finalize=None if is_html else _as_markdown_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _as_markdown_text(value: object) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(str(value).split()))
