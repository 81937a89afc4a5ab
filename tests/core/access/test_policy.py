from core.access.grants import Grant, RowFilter
from core.access.policy import WHOLE, Rule, policy_of, policy_of_group
from core.linking.account import EVERYONE, Account

BY_COUNTRY = RowFilter("country IN :countries", ("countries",))
GRANTS = [
    Grant("tracks", group=EVERYONE),
    Grant("tracks", group="regional", rows=BY_COUNTRY),
    Grant("invoices", group="regional", rows=BY_COUNTRY),
    Grant("salaries", group="finance"),
    Grant("notes", account_id="1"),
]


def test_a_person_has_their_own_their_groups_and_everyones_grants():
    manager = Account("1", "manager@example.com", "viewer", frozenset({"regional"}), {"countries": ("DE",)})
    filtered = (Rule(BY_COUNTRY, (("countries", ("DE",)),)),)
    assert policy_of(manager, GRANTS, []) == {"tracks": WHOLE, "invoices": filtered, "notes": WHOLE}
    assert policy_of(Account("2", "builder@example.com", "builder"), GRANTS, ["notes"]) == {"tracks": WHOLE}


def test_an_admin_has_every_table():
    assert policy_of(Account("3", "admin@example.com", "admin"), [], ["a", "b"]) == {"a": WHOLE, "b": WHOLE}


def test_a_group_is_sure_of_its_grants_but_of_no_attribute():
    without_values = (Rule(BY_COUNTRY, (("countries", ()),)),)
    assert policy_of_group("regional", GRANTS) == {"tracks": WHOLE, "invoices": without_values}
    assert policy_of_group(EVERYONE, GRANTS) == {"tracks": WHOLE}
