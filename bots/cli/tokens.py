"""Commands that sign in and out, and manage tokens."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.caller import AsOrMe, Json, act, signed_in
from bots.cli.home import opened, operator
from bots.cli.output import Document, say
from bots.cli.saved_login import Login, forget_login, save_login, saved_login, server_address
from core.errors import Refusal

if TYPE_CHECKING:
    from core.linking.tokens import Rights

app = typer.Typer()
token = typer.Typer(help="Tokens, with which programs act as a person.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(token, name="token")

ReadOnly = Annotated[bool, typer.Option("--read-only", help="It can ask, but change nothing.")]
Approve = Annotated[bool, typer.Option("--approve", help="It can also settle approvals and loosen autonomy.")]
Days = Annotated[int, typer.Option(min=1, max=366, help="How long it lasts.")]


@app.command()
def login(
    url: Annotated[str, typer.Argument(metavar="URL", help="The server's address.")],
    read_only: ReadOnly = False,
    approve: Approve = False,
    days: Days = 90,
) -> None:
    """Sign in to a server, with a code that you send Sayso in chat."""
    import platform

    url, client = server_address(url), f"The sayso command on {platform.node()}"[:80]
    issued = _sign_in(url, client=client, rights=_rights(read_only, approve), days=days, way="cli")
    save_login(Login(url, issued["secret"]))
    say(f"Signed in as {issued['email']}, until {issued['expires_at'][:10]}.")


@app.command()
def logout() -> None:
    """Revoke this machine's token, and forget it."""
    from bots.cli.remote import Remote

    if not (saved := saved_login()):
        return say("You are not signed in.")
    forget_login()
    try:
        Remote(*saved).post("/logout", {})
    except Refusal as refusal:
        raise Refusal(f"Signed out here, but the token may still work: {refusal} Say “tokens” in chat.") from None
    return say("Signed out.")


@token.command()
def create(
    email: AsOrMe = None,
    name: Annotated[str, typer.Option(help="What it is for.")] = "A personal token",
    read_only: ReadOnly = False,
    approve: Approve = False,
    days: Days = 90,
) -> None:
    """Print a new token. Away from the server, you confirm it in chat."""
    rights, name = _rights(read_only, approve), " ".join(name.split())[:80]
    if email:
        with opened() as sayso, sayso.db.begin() as tx:
            from core.linking.accounts import account_named
            from core.linking.tokens import issue_token

            account = account_named(tx, email)
            _, secret = issue_token(tx, account, name, rights, sayso.clock(), by=f"cli:{operator()}", days=days)
    else:
        secret = _sign_in(signed_in().url, client=name, rights=rights, days=days)["secret"]
    typer.echo(secret)


@token.command("list")
def list_tokens(email: AsOrMe = None, as_json: Json = False) -> None:
    """List a person's tokens."""
    act(email, "list_tokens", as_json)


@token.command()
def revoke(token_id: Annotated[str, typer.Argument(metavar="ID")], email: AsOrMe = None, as_json: Json = False) -> None:
    """Revoke a token. It fails from its next request."""
    act(email, "revoke_token", as_json, token=token_id)


def _rights(read_only: bool, approve: bool) -> "Rights":
    if read_only and approve:
        raise typer.BadParameter("Give --read-only or --approve, not both.")
    return "read" if read_only else "approve" if approve else "write"


def _sign_in(url: str, **asking: object) -> Document:
    from bots.cli.remote import Remote

    server = Remote(url)
    code = server.post("/login", asking)
    minutes = code["expires_in"] // 60
    typer.echo(f"Within {minutes} minutes, send Sayso this in a direct message, then confirm:", err=True)
    typer.echo(f"\n    login {code['user_code']}\n", err=True)
    while not (issued := server.post("/login/token", {"device_code": code["device_code"]})["token"]):
        time.sleep(code["interval"])
    return dict(issued)
