import pytest
from sqlalchemy import make_url

from core.data.origins.connections import engine_for
from core.data.origins.secrets import reveal, without_secrets
from core.errors import Refusal
from core.store.sealing import WITHHELD, unless_key


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@db/shop",
        "postgresql://me:hun/te@r2@db/shop",
        "postgresql://me:${A}hunter2@db/shop",
        "postgresql://me@db/shop?password=hunter2",
        "mssql+pyodbc:///?odbc_connect=Server%3Ddb%3BPWD%3Dhunter2",
        "https://example.com/a.csv?sig=hunter2",
    ],
)
def test_a_written_out_secret_is_refused_and_not_repeated(url):
    with pytest.raises(ValueError, match="must not hold a password") as error:
        without_secrets(url)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "url",
    [
        "${URL}",
        "postgresql://me:${A}@db:5432/shop?sslkey=/k.pem",
        "mysql://me@db:3306/shop",
        "trino://db?token=${A}",
        "https://example.com:8443/data@2/a.csv",
    ],
)
def test_other_urls_pass_in_the_workspace_and_in_chat(url):
    assert without_secrets(url) == unless_key(url) == url


def test_a_message_with_a_password_is_withheld():
    assert unless_key("source add shop postgresql://me:hunter2@db/shop") == WITHHELD


def test_a_variable_stands_for_a_part_or_for_all():
    parts = reveal("postgresql://me:${P}@${HOST}/shop", {"P": "a@b/c", "HOST": "db:5433"})
    assert (make_url(parts.revealed).password, make_url(parts.revealed).port) == ("a@b/c", 5433)
    whole = reveal("${URL}", {"URL": "postgresql://me:a%40b@db/shop"})
    assert whole.scrub("a@b or a%40b was wrong") == "*** or *** was wrong"
    assert "a%40b" not in repr(whole)


def test_what_is_missing_is_named():
    with pytest.raises(Refusal, match="variable PASSWORD is not set"):
        reveal("postgresql://me:${PASSWORD}@db/shop", {})
    with pytest.raises(Refusal, match="driver for unheard is not installed"):
        engine_for(reveal("unheard://db/shop", {}), 1)
