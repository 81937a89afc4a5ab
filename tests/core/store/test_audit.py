"""Searching the audit and purging around it, on both databases."""

from datetime import timedelta

from sqlalchemy import func, insert, select

from core.linking.account import Account
from core.linking.accounts import save_account
from core.missions.missions import start_mission
from core.missions.turns import start_turn
from core.store import audit, schema
from scheduler.retention import purge_missions
from tests.company import NOW


def test_pages_cover_each_match_once(db):
    entries = [audit.Entry(NOW, f"login{n % 2}", "cli", "apply", detail=str(n)) for n in range(10_004)]
    search, seen = audit.Search(person="login1", since=NOW), []
    with db.begin() as tx:
        tx.execute(insert(schema.audit), [vars(entry) for entry in entries])
        after, last = audit.span(tx, search, 5001)
        while page := audit.page(tx, search, after, last):
            after, seen = page[-1].id, [*seen, *(row.detail for row in page)]
        assert not audit.page(tx, audit.Search(table="100%", table_ids=("t_1",)), 0, last)

    assert seen == [str(n) for n in range(3, 10_004, 2)]


async def test_a_purge_works_through_a_backlog_and_keeps_the_audit(db, tmp_path):
    with db.begin() as tx:
        save_account(tx, Account("a_1", "viewer@example.com", "viewer"))
        old, live = (start_mission(tx, "a_1", NOW) for _ in range(2))
        for mission_id in [old, live] * 260:
            start_turn(tx, mission_id, "old", NOW)
        start_turn(tx, live, "recent", NOW + timedelta(days=5))
        audit.record(tx, audit.Entry(NOW, "viewer@example.com", "cli", "run_sql"))
    await purge_missions(db, tmp_path / "saved", 7, NOW + timedelta(days=8))

    with db.begin() as tx:
        assert tx.execute(select(schema.turns.c["mission_id", "text"])).all() == [(live, "recent")]
        assert tx.scalars(select(schema.missions.c.id)).all() == [live]
        assert tx.scalar(select(func.count()).select_from(schema.audit)) == 1
