import contextlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import LargeBinary, select

from bots.api.mcp.tickets import Tickets
from core.agent.allowed import allowed_model, keep_own_key, own_key
from core.backup import rotation
from core.backup.rotation import give_up_key, rotate_key
from core.delivery.key_form import hold_key, take_key
from core.errors import Refusal
from core.linking.accounts import account_named
from core.linking.oauth_tokens import Terms
from core.settings import Settings
from core.store import schema
from core.store.database import Database
from core.store.lasting_keys import lasting_keys
from core.store.sealing import Seal
from tests.company import NOW
from tests.stored_homes.write import MODEL_KEY, OWN_KEY

NEXT = "the-next-secret-key"


@pytest.fixture
def db(settings):
    with contextlib.closing(Database(settings.database_url)) as database:
        yield database


def but(settings, **changes):
    return Settings(**dict(settings) | changes)


def saved_keys(db, seal):
    with db.begin(writing=False) as tx:
        model = allowed_model(tx, "small")
        return model.key(seal), own_key(tx, seal, account_named(tx, "builder@example.com").id, model.endpoint)


def save_own(db, seal, key):
    with db.begin() as tx:
        keep_own_key(tx, seal, account_named(tx, "builder@example.com").id, allowed_model(tx, "small").endpoint, key)


def test_rotation_knows_every_column_that_can_hold_something_sealed():
    binary = {str(c) for table in schema.metadata.tables.values() for c in table.c if isinstance(c.type, LargeBinary)}

    assert binary == {"models.sealed_key", "own_keys.sealed_key", "notes.value"}


def test_all_opens_with_the_new_key_and_nothing_with_the_old(db, settings):
    retired, lasting = but(settings, sayso_secret_key=settings.key_file.read_text()), lasting_keys(db, Seal(settings))
    tickets = Tickets(settings)
    ticket = tickets.write(Terms("client", "A client", "read", "challenge", "https://example.com", True, None))
    with db.begin() as tx:
        hold_key(tx, Seal(settings), "someone", "small", "just-entered")

    for _ in range(2):
        assert rotate_key(db, settings, "operator", NOW).sealed == 3

    assert saved_keys(db, Seal(settings)) == (MODEL_KEY, OWN_KEY)
    assert lasting_keys(db, Seal(settings)) == lasting
    assert settings.key_file.stat().st_mode & 0o077 == 0
    with db.begin() as tx:
        assert take_key(tx, Seal(settings), "someone") == ("small", "just-entered")
        assert max(tx.execute(select(schema.audit))).action == "rotate_key"
    with pytest.raises(Refusal, match="cannot be opened"):
        saved_keys(db, Seal(retired))
    with pytest.raises(Refusal, match="SAYSO_SECRET_KEY is not the key"):
        lasting_keys(db, Seal(retired))
    with pytest.raises(Refusal, match="not valid"):
        tickets.read(Terms, ticket)


@pytest.mark.parametrize("step", [(rotation, "put_in_force"), (Path, "replace")], ids=["before commit", "after"])
def test_cut_off_half_way_it_loses_nothing_and_is_run_again(db, settings, monkeypatch, step):
    def die(*_):
        raise KeyboardInterrupt

    before, lasting = settings.key_file.read_text(), lasting_keys(db, Seal(settings))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(*step, die)
        rotate_key(db, settings, "operator", NOW)
    save_own(db, Seal(settings), "saved-meanwhile")
    assert saved_keys(db, Seal(settings)) == (MODEL_KEY, "saved-meanwhile")

    rotate_key(db, settings, "operator", NOW)

    assert settings.secret_keys() != [before.encode()] and not settings.next_key_file.exists()
    assert saved_keys(db, Seal(settings)) == (MODEL_KEY, "saved-meanwhile")
    assert lasting_keys(db, Seal(settings)) == lasting


def test_a_replica_goes_on_saving_and_opening_keys_meanwhile(db, settings):
    replica = Seal(settings)
    with ThreadPoolExecutor(1) as pool:
        rotating = pool.submit(lambda: [rotate_key(db, settings, "operator", NOW) for _ in range(5)])
        for number in range(20):
            save_own(db, replica, f"own-key-{number}")
            assert saved_keys(db, replica) == (MODEL_KEY, f"own-key-{number}")
        rotating.result()

    assert saved_keys(db, Seal(settings)) == (MODEL_KEY, "own-key-19")


def test_a_key_in_the_environment_is_rotated_once_the_next_is_set(db, settings):
    before = but(settings, sayso_secret_key=settings.key_file.read_text())
    both, after = but(before, sayso_next_secret_key=NEXT), but(settings, sayso_secret_key=NEXT)
    with pytest.raises(Refusal, match="Set SAYSO_NEXT_SECRET_KEY"):
        rotate_key(db, before, "operator", NOW)
    with pytest.raises(Refusal, match="the same"):
        rotate_key(db, but(before, sayso_next_secret_key=before.sayso_secret_key), "operator", NOW)
    save_own(db, Seal(both), "saved-with-both")
    assert saved_keys(db, Seal(before)) == (MODEL_KEY, "saved-with-both")

    rotate_key(db, both, "operator", NOW)

    with pytest.raises(Refusal, match="is not the key"):
        save_own(db, Seal(before), "from-a-forgotten-replica")
    assert saved_keys(db, Seal(both)) == saved_keys(db, Seal(after)) == (MODEL_KEY, "saved-with-both")


def test_hashes_change_only_when_asked_and_names_the_tables_that_hold_old_ones(db, settings):
    before = lasting_keys(db, Seal(settings))

    assert rotate_key(db, settings, "operator", NOW, new_hashes=True).stale_tables == ("my.buyers",)

    after = lasting_keys(db, Seal(settings))
    assert after.masks != before.masks and after.oauth_clients == before.oauth_clients


def test_hashes_never_change_under_a_running_sayso(old):
    with pytest.raises(Refusal, match="stop every Sayso"):
        rotate_key(old.db, old.settings, "operator", NOW, new_hashes=True)


def test_a_lost_key_can_be_given_up(db, settings):
    with pytest.raises(Refusal, match="not lost"):
        give_up_key(db, settings, "operator", NOW)
    settings.key_file.unlink()
    with pytest.raises(Refusal, match="rotate-key --lost"):
        lasting_keys(db, Seal(settings))

    assert give_up_key(db, settings, "operator", NOW).unopened == 2

    assert lasting_keys(db, Seal(settings))
