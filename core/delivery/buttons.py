"""What each posted button means. The platform holds only its id."""

from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from core.clock import system_clock
from core.linking.account import Account
from core.rendering.reply import Button, Reply
from core.store.database import insert_missing
from core.store.schema import buttons


@dataclass(frozen=True)
class StoredButton:
    button: Button
    account_id: str
    mission_id: str | None
    shared: bool
    """Whether it was posted where others can press it. What it does then runs as them."""

    def is_open_to(self, account: Account) -> bool:
        return self.shared or self.account_id == account.id


def save_buttons(tx: Connection, reply: Reply, account_id: str, mission_id: str | None) -> None:
    owner = {"account_id": account_id, "mission_id": mission_id, "shared": False, "created_at": system_clock()}
    if rows := [owner | {"id": b.id, "button": b.model_dump_json()} for b in reply.all_buttons if b.action or b.says]:
        insert_missing(tx, buttons, rows)


def open_buttons(tx: Connection, reply: Reply) -> None:
    tx.execute(update(buttons).where(buttons.c.id.in_([button.id for button in reply.all_buttons])).values(shared=True))


def find_button(tx: Connection, button_id: str) -> StoredButton | None:
    if row := tx.execute(select(buttons).where(buttons.c.id == button_id)).first():
        return StoredButton(Button.model_validate_json(row.button), row.account_id, row.mission_id, row.shared)
    return None
