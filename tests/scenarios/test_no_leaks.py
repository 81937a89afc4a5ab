"""Over generated grants, members and conversations, restricted cells go only where they may, and cleared ones do go."""

import random
import re
from dataclasses import dataclass

import pytest
import yaml

from tests.fakes.model import call

NAMES = ("admin", "builder", "viewer", "manager")
ZONES, COLUMNS, GROUPS = ("north", "south", "east"), ("memo", "contact"), ("red", "blue")
MARKER = re.compile(r"MARK\w+")
TABLE = "zone,memo,contact\n" + "".join(f"{z},MARK{z}memo,MARK{z}contact\n" * 3 for z in ZONES)


@dataclass
class Setup:
    """The rules, and what they come to, worked out here without any of Sayso's code."""

    people: dict
    grants: list

    @classmethod
    def generate(cls, rng):
        people = {
            name: {
                "role": "admin" if name == "admin" else "viewer",
                "groups": rng.sample(GROUPS, rng.randint(1, 2)),
                "attributes": {"zones": rng.sample(ZONES, rng.randint(0, 3))},
            }
            for name in NAMES
        }
        filters = [{}, {"rows": "zone IN :zones"}, {"rows": "zone = 'north'"}]
        masks = [{}, {}, {"masks": {"contact": "redact"}}, {"masks": {"memo": "hash", "contact": "null"}}]
        grantees = [*GROUPS, rng.choice([*GROUPS, "everyone", "everyone"])]
        return cls(
            people, [{"to": to, "tables": ["ledger"], **rng.choice(filters), **rng.choice(masks)} for to in grantees]
        )

    def workspace(self):
        people = {f"{name}@example.com": person for name, person in self.people.items()}
        return yaml.safe_dump(
            {"sources": {"books": {"path": "ledger.csv"}}, "people": people, "groups": GROUPS, "grants": self.grants}
        )

    def rules(self, name):
        """Each as the zones it admits and the columns it leaves open. `None` is an unlinked colleague."""
        person = self.people.get(name, {"groups": [], "attributes": {"zones": []}})
        admitted = {None: ZONES, "zone IN :zones": person["attributes"]["zones"], "zone = 'north'": ["north"]}
        own = [{}] if name == "admin" else [g for g in self.grants if g["to"] in ("everyone", *person["groups"])]
        return [(g.get("rows"), set(admitted[g.get("rows")]), set(COLUMNS) - g.get("masks", {}).keys()) for g in own]

    def markers(self, *names):
        """Those that all of these people may see."""
        each = [
            {f"MARK{z}{c}" for _, zones, columns in self.rules(name) for z in zones for c in columns} for name in names
        ]
        return set.intersection(*each)

    def plainly_covers(self, reader, asker):
        theirs = self.rules(reader)
        return (None, set(ZONES), set(COLUMNS)) in theirs or all(rule in theirs for rule in self.rules(asker))


def tattle(request):
    """The worst model there could be: it reads the table, then repeats every marker that it was ever shown."""
    if request["messages"][-1]["content"].endswith("look it up"):
        return call("run_sql", sql="FROM ledger")
    return " ".join(["Seen:", *sorted(set(MARKER.findall(str(request["messages"]))))])


def markers_in(messages):
    return set(MARKER.findall(str([(s.text, s.alt, s.earlier, list(s.buttons), s.files) for s in messages])))


@pytest.fixture
def people(world):
    (world.folder / "ledger.csv").write_text(TABLE)
    world.model.otherwise = tattle
    return {name: world.linked(name) for name in NAMES} | {None: world.chat.add_person("unlinked")}


@pytest.mark.parametrize("seed", range(6))
async def test_no_marker_reaches_an_uncleared_reader_or_another_persons_prompt(world, people, seed):
    rng = random.Random(seed)
    setup = Setup.generate(rng)
    await world.apply(setup.workspace())
    for number in range(2):
        askers, private = rng.sample(NAMES, 2), rng.random() < 0.8
        members = askers + rng.sample([name for name in people if name not in askers], rng.randint(0, 1))
        channel = world.chat.add_channel(f"room{number}", [people[name] for name in members], private=private)
        thread = None
        for _ in range(5):
            name, asked = rng.choice(askers), len(world.model.requests)
            on_show = world.chat.posted(channel)
            with_buttons = [
                seen for n in askers for seen in on_show + world.chat.direct(people[n]) if "CSV" in seen.buttons
            ]
            if on_show and with_buttons and rng.random() < 0.3:
                await world.press(
                    people[name], rng.choice(with_buttons), rng.choice(["CSV", "Show SQL", "Steps"]), on=on_show[0]
                )
            else:
                text = rng.choice(
                    [f"sql select {rng.choice(COLUMNS)} from ledger", "look it up", "say what you know", "as csv"]
                )
                thread = await world.chat.say(people[name], text, channel=channel, thread=thread)
                await world.settled()
            assert set(MARKER.findall(str(world.model.prompts[asked:]))) <= setup.markers(name)
        assert markers_in(world.chat.posted(channel)) <= setup.markers(*members, *([] if private else [None]))
    for name in NAMES:
        assert markers_in(world.chat.direct(people[name])) <= setup.markers(name)


async def test_an_answer_that_all_present_may_see_does_appear_in_the_thread(world, people):
    rng, shown = random.Random(0), 0
    for number in range(8):
        setup, asker = Setup.generate(rng), rng.choice(NAMES[1:])
        await world.apply(setup.workspace())
        members = [people[name] for name in people if setup.plainly_covers(name, asker)]
        channel = world.chat.add_channel(f"room{number}", members, private=True)
        thread, direct = await world.ask_in(channel, people[asker], "sql select distinct memo, contact from ledger")

        assert (markers_in([thread]), direct) == (setup.markers(asker), None)
        shown += len(setup.markers(asker))
    assert shown > 8
