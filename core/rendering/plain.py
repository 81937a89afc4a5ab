"""A reply as plain text: for terminals, for the model, and for when a platform refuses anything richer."""

from core.rendering.reply import Reply
from core.rendering.tables import as_text

FOOTER_SEPARATOR = " · "


def plain_text(reply: Reply) -> str:
    parts = (
        reply.question,
        reply.text,
        reply.code,
        f"{as_text(reply.table)}\n{reply.table.caption}".rstrip() if reply.table else "",
        "\n".join(f"• {finding}" for finding in reply.findings),
        "\n".join(f"{fact.label}: {fact.value}" for fact in reply.facts),
        FOOTER_SEPARATOR.join(reply.footer),
    )
    return "\n\n".join(part for part in parts if part)
