"""Exports a mission from a running Sayso, and gives people the read-only tokens to run it with."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tests.program import token_for
from tests.typist import call_of


@dataclass(frozen=True)
class Exported:
    id: str
    path: Path


async def say(sayso, name, *texts):
    """In one mission. Returns the last answer."""
    mission = None
    for text in texts:
        answer = await sayso.desk.answer_here(call_of(sayso, name), text, mission)
        mission = answer.turn.mission_id
    return answer


def id_in(answer):
    return re.search(r"x_[0-9a-f]{32}", answer.reply.files[0].content.decode())[0]


async def export(world, name, target, *questions):
    answer = await say(world.sayso, name, *questions, f"export as {target}")
    (file,) = answer.reply.files
    (world.folder / file.name).write_bytes(file.content)
    return Exported(id_in(answer), world.folder / file.name)


def environment_of(world, name):
    """All that a notebook or an app is given."""
    signed_in = {"SAYSO_URL": world.address, "SAYSO_TOKEN": token_for(world, name, "read")}
    return {"PATH": os.environ["PATH"], "HOME": str(world.folder), **signed_in}
