"""Saving, replacing, sharing and deleting. Each is a plan, so each can be undone."""

import re
from dataclasses import replace
from typing import Any

from core.actions.action import Action, Arguments, Call, Command, Request
from core.actions.plan import Plan
from core.actions.recipes import Recipe
from core.actions.registry import Registry
from core.errors import Refusal
from core.features.results import FILE_FORMAT, OfResult, open_result
from core.features.saved.naming import LONGEST_NAME, called, checked, only
from core.features.saved.running import OfSaved, shown
from core.features.saved.things import Saved, SavedChange, within_reach
from core.missions.turns import latest_turns
from core.rendering.formats import listed, one_line
from core.rendering.reply import Reply
from core.store.columns import new_id
from core.store.database import Database

_LONGEST_PROMPT = 4000
_MOST_OWN = 200
_NAME = r"(?P<name>[^\n]+)"
_NO_NAME = r"(?:(?:an? |new )*table|a dashboard|much|many|well|soon|needed|you)\b|my\."
_SAVE = rf"save (?:it |this |that )?as (?!{_NO_NAME}){_NAME}"
_SAVE_PROMPT = r"save prompt (?:as )?(?P<name>[^:\n]+)(?::\s*(?P<text>.*))?"


class Save(OfResult):
    name: str = ""
    """The result's title, if left out."""


class SavePrompt(Arguments):
    name: str
    text: str = ""
    """The mission's last question, if left out."""


class Keeping:
    def __init__(self, db: Database, registry: Registry) -> None:
        self._db = db
        self._registry = registry

    def actions(self) -> list[Action[Any]]:
        save = Command("save as NAME", _SAVE, "Keep the last result, to run again")
        save_prompt = Command("save prompt NAME: TEXT", _SAVE_PROMPT, "Keep a question, to ask again")
        actions: list[Action[Any]] = [
            Action("save_query", Save, self.save_query, kind="create", command=save),
            Action("save_prompt", SavePrompt, self.save_prompt, kind="create", command=save_prompt),
            Action("share_saved", OfSaved, self.share, kind="publish", command=_on_saved("share")),
            Action("unshare_saved", OfSaved, self.unshare, kind="create", command=_on_saved("unshare")),
            Action("delete_saved", OfSaved, self.delete, kind="create", command=_on_saved("delete")),
        ]
        return [replace(action, effects=(SavedChange,)) for action in actions]

    async def save_query(self, call: Call, arguments: Save) -> Plan | Reply | Request:
        if as_file := re.fullmatch(FILE_FORMAT, arguments.name, re.IGNORECASE):
            return Request("attach_file", {"format": as_file["format"]})
        result = await open_result(self._db, call, arguments, with_rows=False)
        title = result.shape.title or f"Query of {listed(result.provenance.tables or ['no table'])}"
        recipe = Recipe.of(result)
        return await self._save(call, arguments.name or one_line(title, LONGEST_NAME), recipe=recipe)

    async def save_prompt(self, call: Call, arguments: SavePrompt) -> Plan | Reply:
        if not (text := arguments.text.strip()):
            if not (latest := await self._db.read(latest_turns, call.mission_id or "", 1)):
                raise Refusal("There is no question here yet. Write it as: save prompt NAME: TEXT")
            text = latest[0].text.strip()
        if len(text) > _LONGEST_PROMPT:
            raise Refusal(f"A saved prompt holds up to {_LONGEST_PROMPT:,} characters. Shorten it.")
        if (command := self._registry.read_command(text)) and not self._registry.is_loose(command):
            raise Refusal("That is a command, and a prompt is a question. To keep SQL, run it and say “save as NAME”.")
        return await self._save(call, arguments.name, prompt=text)

    async def share(self, call: Call, arguments: OfSaved) -> Plan | Reply:
        thing = await self._own(call, arguments.name)
        if thing.shared:
            return Reply(text=f"“{thing.name}” is shared already.")
        _check_shareable(thing, call)
        who = "everyone whose access covers it" if thing.recipe else "everyone"
        done = "Each person who runs it sees only what their own access allows."
        effect = SavedChange(before=thing, after=replace(thing, shared=True), done=done)
        return Plan(effect, shown(thing, f"Share “{thing.name}” with {who}."), "publish")

    async def unshare(self, call: Call, arguments: OfSaved) -> Plan | Reply:
        thing = await self._own(call, arguments.name, or_as_admin=True)
        if not thing.shared:
            return Reply(text=f"“{thing.name}” is not shared.")
        effect = SavedChange(before=thing, after=replace(thing, shared=False), done="Only its owner can run it now.")
        return Plan(effect, _card(thing, call, f"Stop sharing “{thing.name}”."), "create")

    async def delete(self, call: Call, arguments: OfSaved) -> Plan:
        thing = await self._own(call, arguments.name)
        card = _card(thing, call, f"Delete “{thing.name}”{', which others use too' if thing.shared else ''}.")
        return Plan(SavedChange(before=thing, done="It is deleted."), card, "create", always_ask=True)

    async def _save(self, call: Call, name: str, recipe: Recipe | None = None, prompt: str = "") -> Plan | Reply:
        account, name = call.view.account, checked(name)
        own = [each for each in await self._db.read(within_reach, account.id) if each.account_id == account.id]
        new = Saved(new_id("s"), account.id, account.email, name, recipe, prompt)
        if not (taken := called(name, own, call.view)):
            if len(own) >= _MOST_OWN:
                raise Refusal(f"You have {_MOST_OWN} saved things, which is the most. Say “delete saved NAME” first.")
            return Plan(SavedChange(after=new, done=_how_to_run(new)), shown(new, f"Save as “{name}”."), "create")
        [old] = taken
        if (new := replace(old, recipe=recipe, prompt=prompt)) == old:
            return Reply(text=f"That is saved already. {_how_to_run(old)}", footprint=old.footprint)
        if old.shared:
            _check_shareable(new, call)
        card = shown(new, f"Replace “{old.name}”{', which others use too,' if old.shared else ''} with this.")
        effect = SavedChange(before=old, after=new, done=_how_to_run(new))
        return Plan(effect, card, "publish" if old.shared else "create", always_ask=True)

    async def _own(self, call: Call, name: str, *, or_as_admin: bool = False) -> Saved:
        account = call.view.account
        things = await self._db.read(within_reach, account.id)
        named = {each.id for each in called(name, things, call.view) if each.account_id == account.id}
        thing = only(name, [each for each in things if each.id in named or each.is_open_to(call.view)], call.view)
        if thing.account_id != account.id and not (or_as_admin and account.role == "admin"):
            raise Refusal(f"“{thing.name}” belongs to {thing.email}. Ask them.")
        return thing


def _on_saved(verb: str) -> Command:
    return Command("", rf"{verb} saved {_NAME}", "")


def _how_to_run(thing: Saved) -> str:
    return f"Say “run {thing.name}” to run it."


def _card(thing: Saved, call: Call, text: str) -> Reply:
    """An owner who may no longer see what they saved can still be rid of it."""
    return shown(thing, text) if call.view.is_cleared(thing.footprint) else Reply(text=text)


def _check_shareable(thing: Saved, call: Call) -> None:
    if not call.view.is_cleared(thing.footprint):
        raise Refusal("Your access no longer covers that query, so you cannot share it.")
    tables = call.view.catalog.visible
    private = {read.table_id for read in thing.footprint if (v := tables.get(read.table_id)) and v.table.is_private}
    if thing.recipe and private & thing.recipe.table_ids:
        raise Refusal("It reads a private table of yours, so nobody else could run it. Publish the table first.")
    if private:
        raise Refusal(
            "The model had seen your private tables when it wrote that, so nobody else may read it. "
            "Check its SQL, run that with “sql”, and save the result instead."
        )
