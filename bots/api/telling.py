"""Makes documents of what Sayso said, as far as the reader is cleared for it today."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from bots.api.documents import AnswerDocument, Display, FileDocument, Offer, OutcomeDocument, ResultDocument
from core.actions.action import Call
from core.data.rows import Rows
from core.features.uploads.feature import Received
from core.missions.results import Result, load_result
from core.missions.said import Exchange, Said
from core.rendering.formats import counted
from core.rendering.plain import plain_text
from core.rendering.reply import Preview, Reply
from core.rendering.tables import as_text, preview

_ROWS_DISPLAYED = 1000
_IN_CHAT = "This token cannot settle it. Do that in chat: say “pending” there if no card has come."
_NO_LONGER = Said(Reply(text="Your access no longer covers this answer. Ask again for what you can see."))


def answer_document(
    tx: Connection, call: Call, exchange: Exchange, *, full: bool = False, most_rows: int | None = None
) -> AnswerDocument:
    """`full` adds every chart and file, and a display."""
    said = exchange.said or Said(Reply(text=""))
    needed = None if most_rows is None else most_rows + 1  # the one more tells whether there is a next page
    loaded = (
        load_result(tx, id_, most_rows=None if full and id_ == said.charted else needed) for id_ in said.result_ids
    )
    results = [result for result in loaded if result]
    status = exchange.status
    if not call.view.is_cleared(said.footprint.union(*(result.footprint for result in results))):
        said, results, status = _NO_LONGER, [], "failed"
    reply = said.reply
    charted = next((result for result in results if result.id == said.charted), None)
    shown = reply.but(table=preview(charted.rows, charted.shape)) if full and charted else reply
    files = FileDocument.all_of(reply, said.charted, full=full)
    files += [file for detail in reply.details for file in FileDocument.all_of(detail)]
    return AnswerDocument(
        mission=exchange.mission_id,
        status=status,
        text="\n\n".join(plain_text(each.but(table=None) if results else each) for each in said.replies),
        verified=said.verified,
        model_calls=exchange.model_calls,
        results=[ResultDocument.of(each, charted=each is charted, limit=most_rows) for each in results],
        approval=reply.card.id if reply.card and status == "waiting" else None,
        files=files or None,
        display=_display(call, said.cards, shown, failed=status == "failed") if full else None,
    )


def upload_document(call: Call, mission_id: str, received: Received, *, full: bool) -> AnswerDocument:
    reply = received.reply
    return AnswerDocument(
        mission=mission_id,
        status=received.status,
        text=plain_text(reply),
        verified=False,
        model_calls=0,
        results=[],
        approval=reply.card.id if reply.card and received.status == "waiting" else None,
        display=_display(call, (), reply) if full else None,
    )


def reply_document(call: Call, reply: Reply, *, waiting: bool = False, full: bool = False) -> OutcomeDocument:
    replies = [reply, *reply.details]
    return OutcomeDocument(
        status="waiting" if waiting else "answered",
        text="\n\n".join(map(plain_text, replies)),
        approval=reply.card.id if reply.card else None,
        facts=list(reply.facts) or None,
        files=[file for each in replies for file in FileDocument.all_of(each)] or None,
        display=_display(call, (), reply) if full else None,
    )


def result_document(
    result: Result, drawn: Reply | None = None, *, full: bool = False, most_rows: int | None = None
) -> OutcomeDocument:
    about: dict[str, Any] = {"text": counted(result.rows.row_count, "row")}
    if drawn:
        files = FileDocument.all_of(drawn.but(files=()), result.id)
        about = {"text": plain_text(drawn.but(table=None)), "files": files or None}
    return OutcomeDocument(
        status="answered",
        result=ResultDocument.of(result, charted=bool(drawn and drawn.image), limit=most_rows),
        display=Display(text=_laid_out(result.rows)) if full else None,
        **about,
    )


def _display(call: Call, ahead: Sequence[Reply], last: Reply, *, failed: bool = False) -> Display:
    replies = [*ahead, last, *last.details]
    settles = call.origin.rights == "approve"
    cards = [(reply.card.id, button) for reply in replies if reply.card and settles for button in reply.buttons]
    waits = not settles and any(reply.card and reply.card.stage == 0 for reply in replies)
    texts = [*map(plain_text, ahead if failed else replies), *[_IN_CHAT] * waits]
    return Display(
        text="\n\n".join(texts),
        failure=last.text if failed else None,
        offers=[
            Offer(label=button.label, action=button.action, approval=id_) for id_, button in cards if button.action
        ],
        suggestions=[button.says or button.label for reply in replies for button in reply.suggestions],
    )


def _laid_out(rows: Rows) -> str:
    """Exactly as the query gave them, unlike a preview."""
    first = rows.rows[:_ROWS_DISPLAYED]
    cells = tuple(tuple("NULL" if c is None else " ".join(str(c).splitlines()) for c in row) for row in first)
    names, numeric = tuple(c.name for c in rows.columns), tuple(c.is_number for c in rows.columns)
    shown = f"the first {len(cells):,} of " if len(cells) < rows.row_count else ""
    return f"{as_text(Preview(columns=names, numeric=numeric, rows=cells))}\n({shown}{counted(rows.row_count, 'row')})"
