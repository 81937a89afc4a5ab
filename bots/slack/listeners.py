"""The Bolt app: each listener stores what it heard, and only then acknowledges it."""

import logging
import re
from functools import partial

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.response import BoltResponse

from bots.slack import key_form, shortcut
from bots.slack.api import Installation, SlackApi
from bots.slack.directory import Directory
from bots.slack.events import Payload, read_click, read_command, read_event, read_home_opened
from core.delivery.inbox import Click, Inbox, Message
from core.delivery.key_form import OPEN_FORM
from core.delivery.place import Place
from core.errors import Unavailable
from core.store.sealing import Seal

_ANY = re.compile("")


def build_app(api: SlackApi, home: Installation, directory: Directory, inbox: Inbox, seal: Seal) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(
            enterprise_id=home.enterprise_id, team_id=home.team_id, bot_user_id=home.bot_user_id, bot_id=home.bot_id
        )

    quiet = logging.getLogger("slack_bolt")
    quiet.setLevel(logging.ERROR)
    # By default Bolt acknowledges an event before its listener runs, and a crash in between would lose it.
    app = AsyncApp(name="sayso", client=api.client, authorize=authorize, process_before_response=True, logger=quiet)

    async def tell(place: Place, text: str) -> None:
        where = {"channel": await directory.channel_of(place), "thread_ts": place.thread or None}
        await api.call("chat.postMessage", text=text, unfurl_links=False, unfurl_media=False, **where)

    async def receive(event: Message | Click) -> None:
        await inbox.receive(event, tell=partial(tell, event.place))

    @app.error
    async def on_error(error: Exception) -> BoltResponse:
        """Slack delivers again what is not acknowledged."""
        if not isinstance(error, Unavailable):
            quiet.error("An event from Slack could not be taken in", exc_info=error)
        return BoltResponse(status=503)

    @app.event(_ANY)
    async def on_event(body: Payload, event: Payload) -> None:
        if event["type"] in ("message", "app_mention") and (message := read_event(event, home)):
            await receive(message)
        elif event["type"] == "app_home_opened" and event.get("tab") == "home":
            await inbox.receive(read_home_opened(body, home))
        elif event["type"] == "user_change":
            await directory.learn(event["user"])

    @app.command(_ANY)
    async def on_command(ack: AsyncAck, command: Payload) -> None:
        await receive(read_command(command, home))
        await ack("I will answer in our direct messages.")

    @app.action(_ANY)
    async def on_click(ack: AsyncAck, body: Payload) -> None:
        click = read_click(body, home)
        if click.button_id.startswith(OPEN_FORM):
            form = key_form.form(click.button_id.removeprefix(OPEN_FORM))
            await api.call("views.open", trigger_id=body["trigger_id"], view=form)
        else:
            await receive(click)
        await ack()

    @app.message_shortcut(shortcut.ID)
    async def on_shortcut(ack: AsyncAck, body: Payload) -> None:
        await api.call("views.open", trigger_id=body["trigger_id"], view=shortcut.form(body, home))
        await ack()

    @app.view(shortcut.ID)
    async def on_shortcut_form(ack: AsyncAck, body: Payload) -> None:
        await inbox.receive(shortcut.read_form(body, home))
        await ack()

    @app.view(key_form.ID)
    async def on_key_form(ack: AsyncAck, body: Payload) -> None:
        click, model, key = key_form.read_form(body, home)
        await inbox.receive_key(click, seal, model, key)
        await ack()

    return app
