"""The one place where a person's leaving takes effect, whether their account is disabled or removed."""

from collections.abc import Callable, Iterable
from datetime import datetime

from sqlalchemy import Connection

from core.linking.account import Account
from core.linking.accounts import remove_account, save_account

Hook = Callable[[Connection, Account], Iterable[str]]
"""Ends what one feature holds for a person, and says what that was: "Paused the schedule s_1f2e".

It runs in the transaction that changed the workspace, so it must not use `Views`.
"""


class Departures:
    def __init__(self) -> None:
        self._hooks: list[Hook] = []

    def register(self, *hooks: Hook) -> None:
        self._hooks += hooks

    def save_accounts(self, tx: Connection, old: Iterable[Account], new: Iterable[Account], now: datetime) -> list[str]:
        """Store the difference, and say what was ended for each person who was active and no longer is."""
        before, after = {account.id: account for account in old}, {account.id: account for account in new}
        for account_id in before.keys() - after.keys():
            remove_account(tx, account_id, now)
        save_account(tx, *(account for account in after.values() if account != before.get(account.id)))
        leaving = [a for a in before.values() if a.active and not (a.id in after and after[a.id].active)]
        return [f"{a.email}: {ended}." for a in leaving for hook in self._hooks for ended in hook(tx, a)]
