"""Exports a mission from a running Sayso, and gives people the read-only tokens to run it with."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from core.actions.action import Call
from core.actions.origin import Origin
from core.linking.accounts import account_named
from core.linking.tokens import issue_token


@dataclass(frozen=True)
class Exported:
    id: str
    path: Path


def call_as(sayso, name, rights="approve"):
    with sayso.db.begin(writing=False) as tx:
        return Call(sayso.views.of(tx, account_named(tx, f"{name}@example.com").id), Origin("cli", rights=rights))


async def say(sayso, name, *texts):
    """In one mission. Returns the last answer."""
    mission = None
    for text in texts:
        answer = await sayso.desk.answer_here(call_as(sayso, name), text, mission)
        mission = answer.turn.mission_id
    return answer


def id_in(answer):
    return re.search(r"x_[0-9a-f]{32}", answer.reply.files[0].content.decode())[0]


async def export(world, name, target, *questions):
    answer = await say(world.sayso, name, *questions, f"export as {target}")
    (file,) = answer.reply.files
    (world.folder / file.name).write_bytes(file.content)
    return Exported(id_in(answer), world.folder / file.name)


def token_for(world, name):
    with world.sayso.db.begin() as tx:
        return issue_token(tx, account_named(tx, f"{name}@example.com"), "test", "read", world.now, by="test")[1]


def environment_of(world, name):
    """All that a notebook or an app is given."""
    signed_in = {"SAYSO_URL": world.address, "SAYSO_TOKEN": token_for(world, name)}
    return {"PATH": os.environ["PATH"], "HOME": str(world.folder), **signed_in}
