"""A strict Teams on loopback. It signs what it sends, and wants the bot's token for what it is sent."""

import contextlib
import uuid
from html import escape

import aiohttp
from aiohttp import web

from bots.web import listening
from tests.fakes import teams_cards
from tests.fakes.chat import Seen
from tests.fakes.teams_connector import BOT, CONSENT_CARD, FILE_CARD, Connector, Room
from tests.fakes.teams_entra import APP_ID, APP_SECRET, OTHER_TENANT, TENANT, Entra
from tests.fakes.teams_onedrive import OneDrive

MENTION = {"type": "mention", "text": "<at>Sayso</at>", "mentioned": {"id": BOT, "name": "Sayso"}}


class FakeTeams:
    name = "teams"

    def __init__(self, rate_limits=True):
        self.entra = Entra()
        self.api = Connector(self.entra, rate_limits, self._on_consent_card)
        self.onedrive = OneDrive()
        self.downloads = self.onedrive.downloads
        self.accepts_files = True
        """Whether people allow each file as soon as they are asked."""

    @contextlib.asynccontextmanager
    async def running(self):
        site = web.Application(client_max_size=200 << 20)
        site.add_routes([*self.entra.routes(), *self.api.routes(), *self.onedrive.routes()])
        async with (
            listening(site, "127.0.0.1", 0) as self.address,
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as self._session,
        ):
            self.service_url = f"{self.address}/service/"
            self._authorization = f"Bearer {self.entra.sign(self.service_url)}"
            self.environment = {
                "TEAMS_APP_ID": APP_ID,
                "TEAMS_APP_SECRET": APP_SECRET,
                "TEAMS_TENANT_ID": TENANT,
                "TEAMS_LOGIN_URL": f"{self.address}/login",
                "TEAMS_METADATA_URL": f"{self.address}/.well-known/openidconfiguration",
                "TEAMS_UPLOAD_ORIGIN": self.address,
            }
            yield self
        assert not self.api.offences

    async def connected(self, address):
        self._endpoint = f"{address}/api/messages"

    # The organisation

    def add_person(self, name, email=None, guest=False, outsider=False):
        self.api.people[name] = {
            "id": f"29:{name}",
            "objectId": str(uuid.uuid5(uuid.NAMESPACE_OID, name)),
            "name": name,
            "email": email,
            "userPrincipalName": email,
            "tenantId": OTHER_TENANT if outsider else TENANT,
            "userRole": "guest" if guest else "user",
        }
        return name

    def identity(self, person):
        return "teams", TENANT, self.api.people[person]["objectId"]

    def add_channel(self, name, members, private=False, shared=False):
        """Each is in a team of its own, as a standard channel has all its team's members."""
        kind = "shared" if shared else "private" if private else "standard"
        room = Room(f"19:{name}@thread.tacv2", "channel", [*members], name, f"19:team-{name}@thread.tacv2", kind)
        return self.api.rooms.setdefault(room.id, room).id

    def add_group_chat(self, name, members):
        room = Room(f"19:{name}@thread.v2", "groupChat", [*members])
        return self.api.rooms.setdefault(room.id, room).id

    def join(self, channel, person):
        self.api.rooms[channel].members.append(person)

    def leave(self, channel, person):
        self.api.rooms[channel].members.remove(person)

    def remove_sayso(self, channel):
        self.api.rooms[channel].installed = False

    def fail_images(self):
        self.api.refuses_images = True

    def rate_limit_next_post(self):
        self.api.faults["post"].append(429)

    # What people do

    async def say(self, person, text, channel=None, thread=None, mention=True, deliveries=1, attach=None):
        """Returns the thread that the message is in, or starts. Files to `attach` are lost outside a personal chat."""
        message_id, typed = self.api.new_id(), escape(text, quote=False)
        said = {"text": f"{MENTION['text']}&nbsp;{typed}\n", "entities": [MENTION]} if channel and mention else {}
        activity = self.activity(person, channel, thread or message_id, id=message_id, **({"text": typed} | said))
        if attach:
            files = [] if channel else [self.onedrive.attachment(self.address, *file) for file in attach.items()]
            activity["attachments"] = [*files, {"contentType": "text/html", "content": f"<p>{typed}</p>"}]
        for _ in range(deliveries):
            await self.send(activity)
        return thread or message_id

    async def click(self, person, seen, label, on=None, old_client=False):
        """With `on`, the button of `seen` is reported as if it were on that other message."""
        on, action = on or seen, seen.buttons[label]
        pressed = (
            {"value": action["fallback"]["data"]}
            if old_client
            else {"type": "invoke", "name": "adaptiveCard/action", "value": {"action": action, "trigger": "manual"}}
        )
        answer = await self.send(self.activity(person, on.conversation, on.thread or on.id, replyToId=on.id, **pressed))
        assert old_client or answer["statusCode"] == 200

    async def install(self, person, channel=None, action="add"):
        self._room(person, channel).installed = action == "add"
        await self.send(self.activity(person, channel, type="installationUpdate", action=action))

    def offers(self, person):
        """The consent cards that wait in a person's chat."""
        return [post for post in self.api.chat_with(person).messages.values() if post.attachment(CONSENT_CARD)]

    async def decide(self, person, offer, action="accept", **upload):
        card = offer.attachment(CONSENT_CARD)
        value = {"type": "fileUpload", "action": action, "context": card["content"][f"{action}Context"]}
        if action == "accept":
            value["uploadInfo"] = self.onedrive.start_upload(self.address, card["name"]) | upload
        await self.send(
            self.activity(person, type="invoke", name="fileConsent/invoke", replyToId=offer.id, value=value)
        )

    async def _on_consent_card(self, room, post):
        if self.accepts_files:
            await self.decide(room.members[0], post)

    # What people see

    def direct(self, person):
        return self.posted(self.api.chat_with(person).id)

    def posted(self, channel):
        return [self._seen(channel, post) for post in self.api.rooms[channel].messages.values()]

    def written_at(self, seen):
        return self.api.rooms[seen.conversation].messages[seen.id].written_at

    def _seen(self, channel, post):
        file = post.attachment(FILE_CARD)
        files = {file["name"]: self.onedrive.files[file["content"]["uniqueId"]]} if file else {}
        buttons, picture = teams_cards.controls(post.card), teams_cards.picture(post.card)
        return Seen(post.id, channel, post.thread, post.words, buttons, *picture, files, post.earlier)

    # The wire

    def activity(self, person, channel=None, thread=None, **fields):
        room, who = self._room(person, channel), self.api.people[person]
        in_team = {"team": {"id": room.team}, "channel": {"id": room.id}} if room.team else {}
        address = f"{room.id};messageid={thread}" if room.team and thread else room.id
        return {
            "type": "message",
            "id": f"f:{self.api.new_id()}",
            "channelId": "msteams",
            "serviceUrl": self.service_url,
            "from": {"id": who["id"], "name": who["name"], "aadObjectId": who["objectId"]},
            "recipient": MENTION["mentioned"],
            "conversation": {"id": address, "conversationType": room.kind, "tenantId": TENANT},
            "channelData": {"tenant": {"id": TENANT}, **in_team},
        } | fields

    async def send(self, activity):
        status, answer = await self.deliver(activity)
        assert status == 200
        return answer

    async def deliver(self, activity, authorization=None):
        """Returns the bot's status, and its answer if that is JSON."""
        headers = {"Authorization": self._authorization if authorization is None else authorization}
        async with self._session.post(self._endpoint, json=activity, headers=headers) as response:
            return response.status, await response.json() if response.content_type == "application/json" else None

    def _room(self, person, channel):
        return self.api.rooms[channel] if channel else self.api.chat_with(person)
