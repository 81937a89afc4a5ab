import pytest

from tests.terminal import Terminal


@pytest.mark.services
async def test_a_backup_under_a_rotated_key_answers_on_a_new_server(company):
    old, new = (Terminal(company / "shell", SAYSO_HOME=str(company / home)) for home in ("home", "new"))

    assert "the same values as before" in (await old.run("rotate-key")).out
    assert "It also holds the secret key" in (await old.run("backup")).out
    (file,) = old.folder.glob("sayso-backup-*.zip")
    assert "never overwrites" in (await old.run("backup", file)).err
    assert "There is no folder missing/" in (await old.run("backup", "missing/")).err
    assert "4 accounts, 4 tables" in (await new.run("restore", file)).out

    answer = await new.run("sql", "--as", "manager@example.com", "SELECT DISTINCT region FROM orders")
    assert "EMEA" in answer.out and "AMER" not in answer.out
