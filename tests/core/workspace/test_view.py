from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from core.access.grants import Grant, RowFilter
from core.access.policy import policy_of
from core.data.rows import Column
from core.data.table import Table
from core.linking.account import EVERYONE, Account
from core.workspace.rules import Rules, Workspace
from core.workspace.view import Snapshot

COLUMNS = (Column("office", "BIGINT", "integer"),)
TABLES = {name: Table(name, "shop", name, name, COLUMNS, 1, datetime(2027, 1, 1, tzinfo=UTC)) for name in "xyz"}
BY_OFFICE = RowFilter("office IN :office", ("office",))

GRANTS = st.builds(
    lambda table, to, rows, masks: Grant(table, *to, rows, masks),
    st.sampled_from("xyz"),
    st.sampled_from([(EVERYONE, None), ("staff", None), ("ops", None), (None, "a"), (None, "b"), ("a", None)]),
    st.sampled_from([None, BY_OFFICE, RowFilter("office IN :floor", ("floor",))]),
    st.sampled_from([(), (("office", "hash"),)]),
)
ACCOUNTS = st.builds(
    Account,
    st.sampled_from("abc"),
    st.just("person@example.com"),
    st.sampled_from(["viewer", "builder", "admin"]),
    st.frozensets(st.sampled_from(["staff", "ops", "a"])),
    st.dictionaries(st.sampled_from(["office", "floor", "desk"]), st.sampled_from([(1,), (True,), (1.0,), (1, 2)])),
)


def snapshot_of(*grants):
    return Snapshot(Workspace(1, Rules(grants=grants), TABLES))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(GRANTS, max_size=6), st.lists(ACCOUNTS, min_size=2, max_size=12))
def test_a_kept_sight_is_never_another_persons(grants, accounts):
    snapshot = snapshot_of(*grants)
    exact = [repr(sorted(policy_of(account, grants, TABLES).items())) for account in accounts]
    assert [repr(sorted(snapshot.sight_of(account).policy.items())) for account in accounts] == exact
    assert {repr(sorted(sight.policy.items())) for sight in snapshot.sights_of(accounts)} == set(exact)


def test_people_who_differ_only_in_their_rows_share_an_index_and_no_answers():
    snapshot = snapshot_of(Grant("x", EVERYONE, rows=BY_OFFICE))
    person = Account("a", "person@example.com", "viewer", attributes={"office": (1,)})
    one, other = (snapshot.sight_of(replace(person, attributes={"office": (value,)})) for value in (1, True))
    assert one.extent is other.extent
    assert one.remembered is not other.remembered
    assert snapshot.sight_of(replace(person, id="b", attributes={"office": (1,), "desk": (7,)})) is one
