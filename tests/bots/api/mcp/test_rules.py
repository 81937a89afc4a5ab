import pytest
from mcp.shared.auth import InvalidRedirectUriError
from pydantic import AnyUrl

from bots.api.documents import ResultDocument
from bots.api.mcp.addresses import offers_oauth
from bots.api.mcp.clients import RegisteredClient, destination, may_receive_codes, rights_for
from bots.api.mcp.content import fitted


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("https://agent.example.com/back?a=1", "agent.example.com"),
        ("https://ex\N{CYRILLIC SMALL LETTER A}mple.com/", "xn--exmple-4nf.com"),
        ("http://localhost:8123/back", "localhost (your own computer)"),
        ("http://[::1]/back", "[::1] (your own computer)"),
        ("editor://sign.in/back", "the app that opens editor://sign.in"),
        ("http://agent.example.com/back", None),
        ("http://localhost.example.com/back", None),
        ("https://agent.example.com@example.org/", None),
        ("https://agent.example.com/#back", None),
        ("JavaScript:alert(1)", None),
        ("data:text/html,x", None),
    ],
)
def test_where_a_code_may_go_and_how_that_is_shown(uri, shown):
    assert (destination(AnyUrl(uri)) if may_receive_codes(AnyUrl(uri)) else None) == shown


def test_only_the_port_of_a_local_address_may_differ_from_the_registered_one():
    client = RegisteredClient(client_id="c", redirect_uris=["http://127.0.0.1:1/back", "https://example.com/back"])
    assert client.validate_redirect_uri(AnyUrl("http://127.0.0.1:2/back")).port == 2
    for other in ("http://127.0.0.1:1/other", "http://a@127.0.0.1:1/back", "https://example.com:2/back"):
        with pytest.raises(InvalidRedirectUriError):
            client.validate_redirect_uri(AnyUrl(other))


@pytest.mark.parametrize(
    ("scopes", "rights"), [("", "write"), ("read", "read"), ("read write", "write"), ("approve", "write")]
)
def test_scopes_never_give_the_right_to_approve(scopes, rights):
    assert rights_for(scopes.split()) == rights


@pytest.mark.parametrize(
    ("base", "offered"),
    [("https://example.com", True), ("http://[::1]:1", True), ("http://localhost", True), ("http://0.0.0.0:1", False)],
)
def test_oauth_needs_tls_or_loopback(base, offered):
    assert offers_oauth(base) is offered


@pytest.mark.parametrize(
    ("rows", "row_count", "sent", "next_", "note"),
    [
        ([], 0, [], None, ""),
        ([[1], [float("nan")]], 2, [[1], [None]], None, ""),
        ([["x" * 40]] * 3, 3, [["x" * 40]] * 2, 2, "rows 1 to 2 of 3. For more, call get_result with offset 2."),
        ([["x" * 500], ["y"]], 2, [["x" * 100 + "…"]], 1, "Text longer than 100 characters is cut"),
        ([[1]], 9, [[1]], None, "Later rows were not kept."),
    ],
)
def test_rows_are_fitted_to_the_room_and_what_is_left_out_is_said(rows, row_count, sent, next_, note):
    about = {"id": "r_1", "columns": ["a"], "types": ["text"], "sql": "", "sources": [], "chart": None}
    fields = fitted(ResultDocument(rows=rows, row_count=row_count, truncated=False, **about), 100)
    assert (fields["rows"], fields.get("next"), fields["truncated"]) == (sent, next_, bool(note))
    assert note in fields["note"] if note else "note" not in fields
