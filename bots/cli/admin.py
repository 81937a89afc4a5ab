"""Commands with which the operator manages people, groups, grants, channels and the policy. They act at once."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.home import opened, operator
from bots.cli.output import print_applied, print_reply

if TYPE_CHECKING:
    from bots.server import Sayso
    from core.features.admin.edit import Edit

app = typer.Typer()


def _family(name: str, about: str) -> typer.Typer:
    family = typer.Typer(help=about, no_args_is_help=name != "policy", rich_markup_mode=None)
    app.add_typer(family, name=name)
    return family


user = _family("user", "Manage people.")
group = _family("group", "Manage groups.")
grant = _family("grant", "Manage who sees which tables.")
channel = _family("channel", "Declare who reads a channel.")
policy = _family("policy", "Show or set the agent policy.")

Email = Annotated[str, typer.Argument(metavar="EMAIL")]
Emails = Annotated[list[str] | None, typer.Argument(metavar="[EMAIL]...")]
Role = Annotated[str | None, typer.Option(help="viewer, builder or admin.")]
Groups = Annotated[list[str] | None, typer.Option("--groups", "--group", metavar="A,B", help="All their groups.")]
Attributes = Annotated[
    list[str] | None, typer.Option("--attribute", metavar="NAME=X,Y", help="For row filters. NAME= removes one.")
]
Tables = Annotated[list[str], typer.Argument(metavar="TABLE...")]
ChannelId = Annotated[str, typer.Argument(metavar="ID", help="As in slack:C0123.")]


@user.command("add")
def add_user(email: Email, role: Role = None, groups: Groups = None, attributes: Attributes = None) -> None:
    """Add a person, as a viewer unless a role is given."""
    _change("add_user", email=email, details=_details(role, groups, attributes))


@user.command("set")
def set_user(email: Email, role: Role = None, groups: Groups = None, attributes: Attributes = None) -> None:
    """Change a person's role, groups or attributes."""
    _change("set_user", email=email, details=_details(role, groups, attributes))


@user.command("disable")
def disable_user(email: Email) -> None:
    """Stop every way in for a person, and cancel what they have running or waiting."""
    _change("disable_user", email=email)


@user.command("enable")
def enable_user(email: Email) -> None:
    """Let a disabled person in again."""
    _change("enable_user", email=email)


@user.command("remove")
def remove_user(email: Email) -> None:
    """Remove a person and the grants to them. A new account with their address inherits nothing."""
    _change("remove_user", email=email)


@user.command("import")
def import_users(
    file: Annotated[Path, typer.Argument(help="A CSV file with a column of e-mail addresses.")],
    skip: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave this column out.")] = None,
    encoding: Annotated[str | None, typer.Option(help="If it is neither Unicode nor Windows-1252.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the difference.")] = False,
) -> None:
    """Add and update people from a file: all of them, or none."""
    with opened() as sayso:
        from core.data.files.as_text import read_as_text
        from core.features.admin.people_file import PeopleFile
        from core.workspace.file import Mistake

        people = PeopleFile.of(read_as_text(file, encoding), skip or ())
        try:
            _make(sayso, "import_users", people.edit, people.notes, dry_run)
        except Mistake as mistake:
            raise people.locate(mistake) from None


@user.command("list")
def list_users() -> None:
    """List the people, with their roles, groups, attributes and links."""
    _show("list_users")


@group.command("add")
def add_group(name: str, emails: Emails = None) -> None:
    """Add a group, or put people in one."""
    _change("add_group", group=name, emails=emails or [])


@group.command("remove")
def remove_group(name: str, emails: Emails = None) -> None:
    """Take people out of a group. With none named, remove the group and its grants."""
    _change("remove_group", group=name, emails=emails or [])


@group.command("list")
def list_groups() -> None:
    """List the groups and their members."""
    _show("list_groups")


@grant.command("add")
def add_grant(
    tables: Tables,
    to: Annotated[str, typer.Option(metavar="GROUP|EMAIL")],
    rows: Annotated[str | None, typer.Option(metavar="CONDITION", help="As in: region IN :regions")] = None,
    mask: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=MASK", help="partial, hash, redact or null.")
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Let builders among them change the tables.")] = False,
) -> None:
    """Let a group or a person see tables. Grants add up."""
    _change("add_grant", tables=",".join(tables), to=to, rows=rows, masks=" ".join(mask or ()), write=write)


@grant.command("revoke")
def revoke_grant(tables: Tables, to: Annotated[str, typer.Option("--from", metavar="GROUP|EMAIL")]) -> None:
    """Remove every grant of these tables to a group or a person."""
    _change("revoke_grant", tables=",".join(tables), to=to)


@grant.command("list")
def list_grants() -> None:
    """List the grants."""
    _show("list_grants")


@channel.command("set")
def set_channel(channel_id: ChannelId, audience: Annotated[str, typer.Argument(metavar="GROUP")]) -> None:
    """Post answers in a channel whenever this group, and all who are in the channel, may see them."""
    _change("set_channel", channel=channel_id, audience=audience)


@channel.command("remove")
def remove_channel(channel_id: ChannelId) -> None:
    """Remove a channel's declared audience."""
    _change("remove_channel", channel=channel_id)


@channel.command("list")
def list_channels() -> None:
    """List the channels whose audience is declared."""
    _show("list_channels")


@policy.command("set")
def set_policy(name: str, values: Annotated[list[str], typer.Argument(metavar="VALUE...")]) -> None:
    """Set who, ways, go_ahead, tools_off, share or keep_missions_days. An empty list is `none`."""
    _change("set_policy", setting=name, value=",".join(values))


@policy.callback(invoke_without_command=True)
def show_policy(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        _show("show_policy")


def _show(name: str) -> None:
    with opened() as sayso, sayso.db.begin(writing=False) as tx:
        from core.features.admin import listings

        print_reply(getattr(listings, name)(tx))


def _details(role: str | None, groups: list[str] | None, attributes: list[str] | None) -> dict[str, str]:
    from core.features.admin.typed import settings_in

    details = settings_in(" ".join(attributes or ()))
    return details | ({"role": role} if role else {}) | ({"groups": ",".join(groups)} if groups else {})


def _change(action: str, **arguments: object) -> None:
    with opened() as sayso:
        from core.features.admin.commands import EDITS

        _make(sayso, action, EDITS[action][0].model_validate(arguments))


def _make(sayso: "Sayso", action: str, edit: "Edit", notes: tuple[str, ...] = (), dry_run: bool = False) -> None:
    import asyncio
    from dataclasses import replace

    applied = asyncio.run(sayso.direct_changes.make(action, edit, operator(), dry_run=dry_run))
    print_applied(replace(applied, notes=(*notes, *applied.notes)), dry_run=dry_run)
