"""Tells whoever asked for it what became of a message. They stand above delivery, so it reaches them as a job."""

from dataclasses import dataclass

from sqlalchemy import Connection

from core.store.columns import dumps, new_id
from core.store.jobs import enqueue

RECEIPTS = "receipt"


@dataclass(frozen=True)
class Receipt:
    reference: str
    failure: str | None = None
    place_is_gone: bool = False


def issue_receipt(tx: Connection, receipt: Receipt) -> None:
    enqueue(tx, RECEIPTS, new_id("receipt"), dumps(receipt))
