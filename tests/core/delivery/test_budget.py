from core.delivery.budget import Budget


def test_edits_stop_before_first_messages_do_and_both_come_back():
    now = [0.0]
    budget = Budget(burst=4, per_minute=60, seconds=lambda: now[0])

    assert [budget.spend(first=False) for _ in range(3)] == [True, True, False]
    assert [budget.spend(first=True) for _ in range(3)] == [True, True, False]
    now[0] = 1
    assert (budget.spend(first=False), budget.spend(first=True)) == (False, True)
