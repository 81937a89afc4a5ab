"""Says things to Sayso as a person, with no chat platform in between."""

from bots.cli.local import call_as
from core.actions.action import Call
from core.actions.origin import Origin
from core.linking.accounts import account_named
from core.rendering.plain import plain_text


def call_of(sayso, name, rights="approve"):
    with sayso.db.begin(writing=False) as tx:
        return Call(sayso.views.of(tx, account_named(tx, f"{name}@example.com").id), Origin("cli", rights=rights))


async def take_turn(sayso, email, text, mission_id=None, **options):
    return await sayso.desk.answer_here(call_as(sayso, email), text, mission_id, **options)


class Typist:
    def __init__(self, sayso, name):
        self._sayso = sayso
        self._email = f"{name}@example.com"
        self._mission_id = None

    async def says(self, text):
        self.answer = await take_turn(self._sayso, self._email, text, self._mission_id)
        self._mission_id = self.answer.turn.mission_id
        return plain_text(self.answer.reply)

    async def asks_for(self, text):
        """The id of the approval that it led to."""
        said = await self.says(text)
        assert self.answer.turn.status == "waiting", said
        return self.answer.reply.card.id

    async def gets(self, text):
        approval = await self.asks_for(text)
        assert "Approved" in await self.says(f"approve {approval}")
        return approval
