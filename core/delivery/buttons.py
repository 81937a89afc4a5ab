"""What each posted button means. The platform holds only its id."""

from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from core.rendering.reply import Button, Reply
from core.store.schema import buttons


@dataclass(frozen=True)
class StoredButton:
    button: Button
    account_id: str
    mission_id: str | None


def save_buttons(tx: Connection, reply: Reply, account_id: str, mission_id: str | None) -> None:
    owner = {"account_id": account_id, "mission_id": mission_id}
    rows = [owner | {"id": b.id, "button": b.model_dump_json()} for b in reply.all_buttons if b.action or b.says]
    if rows:
        tx.execute(insert(buttons), rows)


def find_button(tx: Connection, button_id: str) -> StoredButton | None:
    row = tx.execute(select(buttons).where(buttons.c.id == button_id)).first()
    return StoredButton(Button.model_validate_json(row.button), row.account_id, row.mission_id) if row else None
