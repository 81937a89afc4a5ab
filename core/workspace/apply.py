"""Applies a document to the workspace: all of it, or nothing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection

from core.clock import Clock
from core.data.engine import Engine
from core.data.table import MY, SHARED, Table
from core.errors import Refusal
from core.linking.account import Account
from core.linking.accounts import all_accounts
from core.linking.departures import Departures
from core.store import audit
from core.store.database import Database
from core.workspace.allowed import check_allowed, reach_for
from core.workspace.bind_access import bind_grants, bind_people, check_group, check_policy
from core.workspace.bind_definitions import bind_definitions, bind_descriptions
from core.workspace.difference import changed, check_overwrites, differences, settled, table_differences
from core.workspace.export import document_of, entries_of, whole_catalog
from core.workspace.export_folders import usable_folder
from core.workspace.file import Document, at
from core.workspace.rules import Channel, ExportFolder, Options, Rules, Source, Workspace
from core.workspace.sources import Copier
from core.workspace.stored import Entries, last_applied, load_workspace, note_applied, save_workspace

Located = TypeVar("Located", Source, ExportFolder)

LATER_JOINERS = "{} will get answers that its audience may see. Whoever joins it later can read them in its history."


@dataclass(frozen=True)
class State:
    workspace: Workspace
    accounts: list[Account]

    @classmethod
    def load(cls, tx: Connection) -> "State":
        return cls(load_workspace(tx), all_accounts(tx))

    @property
    def document(self) -> Document:
        return document_of(self.workspace, self.accounts)

    def save(self, tx: Connection, old: "State", departures: Departures, now: datetime) -> list[str]:
        """Says what was ended for those who left."""
        save_workspace(tx, old.workspace, self.workspace, now)
        return departures.save_accounts(tx, old.accounts, self.accounts, now)


@dataclass(frozen=True)
class Applied:
    differences: tuple[str, ...]
    notes: tuple[str, ...]


class Applier:
    def __init__(
        self,
        db: Database,
        engine: Engine,
        copier: Copier,
        departures: Departures,
        actions: Collection[str],
        home: Path,
        clock: Clock,
    ) -> None:
        self._db = db
        self._engine = engine
        self._copier = copier
        self._departures = departures
        self._actions = actions
        self._home = home
        self._clock = clock

    async def apply(
        self,
        document: Document,
        folder: Path,
        who: str,
        *,
        prune: bool = False,
        force: bool = False,
        dry_run: bool = False,
    ) -> Applied:
        """`folder` is where the document's relative paths start."""
        old = await self._db.read(State.load)
        made = {table.id: table for table in old.workspace.tables.values() if table.owner}
        kept = State(Workspace(0, Rules(), made), []) if prune else old
        sources = {name: _anchored(source, folder) for name, source in document.sources.items()}
        tables, notes = dict(kept.workspace.tables), list[str]()
        try:
            options = _options(document, kept.workspace.rules, folder)
            for name, source in sources.items():
                if source.url and not source.live and not prune and source == old.workspace.rules.sources.get(name):
                    continue  # its timetable keeps it fresh, and a grant should not have to wait for a database
                with at("sources", name):
                    check_source_name(name, kept.workspace.rules.sources)
                    reach = reach_for(source, kept.workspace.rules.model_copy(update={"options": options}), self._home)
                    copied = await self._copier.copy(name, source, old.workspace.tables, reach)
                tables |= copied.tables
                notes += copied.notes
            new = await self._bind(document, folder, sources, tables, kept, old)
            before, after = entries_of(old.document), entries_of(new.document)
            applied = await self._db.read(last_applied)
            if not force:
                check_overwrites(before, after, applied)
            lines = (*table_differences(old.workspace.tables, tables), *differences(before, after))
            notes += [
                LATER_JOINERS.format(name) for name in document.channels if f"channels.{name}" in changed(before, after)
            ]
            if dry_run:
                self._copier.discard(tables, old.workspace.tables)
            else:
                entry = audit.Entry(self._clock(), who, "cli", "apply", detail="\n".join(lines))
                stated = after if prune else settled(document, applied, after)
                notes += await self._db.write(self._save, old, new, stated, entry)
        except Refusal:
            self._copier.discard(tables, old.workspace.tables)
            raise
        return Applied(lines, tuple(notes))

    async def _bind(
        self,
        document: Document,
        folder: Path,
        sources: dict[str, Source],
        tables: dict[str, Table],
        kept: State,
        old: State,
    ) -> State:
        rules = kept.workspace.rules
        catalog = whole_catalog(replace(old.workspace, tables=tables))
        accounts = bind_people(document, kept.accounts, old.accounts)
        groups = {*rules.groups, *document.groups, *(group for account in accounts for group in account.groups)}
        channels = {name: Channel(audience=channel.audience.lower()) for name, channel in document.channels.items()}
        for name, channel in channels.items():
            with at("channels", name, "audience"):
                check_group(channel.audience, groups)
        grants = rules.grants
        if "grants" in document.model_fields_set:
            grants = await bind_grants(document, catalog, accounts, groups, self._engine)
        bound = Rules(
            options=_options(document, rules, folder),
            sources=rules.sources | sources,
            troubles={
                name: trouble
                for name, trouble in old.workspace.rules.troubles.items()
                if (rules.sources | sources).get(name) == old.workspace.rules.sources[name]
                and all(table_id in tables for table_id in trouble.tables)
            },
            exports=rules.exports | {name: _anchored(export, folder) for name, export in document.exports.items()},
            groups=tuple(sorted(groups)),
            grants=grants,
            channels=rules.channels | channels,
            definitions=await bind_definitions(document, rules.definitions, catalog, self._engine),
            descriptions=bind_descriptions(document, rules.descriptions, catalog),
            dropped=old.workspace.rules.dropped,
        )
        for name in bound.exports:
            with at("exports", name):
                usable_folder(bound, name, self._home)
        with at("allowed", "folders"):
            check_allowed(bound, self._home)
        check_policy(bound.options.policy, groups, self._actions)
        return State(Workspace(old.workspace.revision, bound, tables), accounts)

    def _save(self, tx: Connection, old: State, new: State, applied: Entries, entry: audit.Entry) -> list[str]:
        ended = new.save(tx, old, self._departures, entry.at)
        note_applied(tx, applied)
        audit.record(tx, replace(entry, detail="\n".join([entry.detail, *ended])))
        return ended


def _anchored(entry: Located, folder: Path) -> Located:
    return entry.model_copy(update={"path": _absolute(entry.path, folder)}) if entry.path else entry


def _absolute(path: str, folder: Path) -> str:
    return str((folder / Path(path).expanduser()).resolve())


def _options(document: Document, rules: Rules, folder: Path) -> Options:
    given = document.model_dump(include=set(Options.model_fields), exclude_unset=True)
    options = _merged(rules.options.model_dump(), given)
    options["allowed"]["folders"] = [_absolute(path, folder) for path in options["allowed"]["folders"]]
    options["dbt"] = {source: _absolute(path, folder) for source, path in options["dbt"].items()}
    return Options.model_validate(options)


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return old | {
        name: _merged(old.get(name, {}), value) if isinstance(value, dict) else value for name, value in new.items()
    }


def check_source_name(name: str, sources: Mapping[str, Source]) -> None:
    if name.lower() in (MY, SHARED):
        raise Refusal(f"The name {name} is kept for the tables that people make. Call this source something else.")
    if other := next((other for other in sources if other != name and other.lower() == name.lower()), None):
        raise Refusal(f"This source is spelled {other} in the workspace. Spell it the same way.")
