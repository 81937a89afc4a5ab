"""How two states of the workspace differ, and whether an apply would overwrite someone else's change."""

from collections.abc import Mapping

from core.data.table import Table
from core.errors import Refusal
from core.workspace.export import one_line
from core.workspace.file import Document
from core.workspace.stored import Entries


def changed(before: Entries, after: Entries) -> list[str]:
    return [name for name in before | after if before.get(name, ...) != after.get(name, ...)]


def check_overwrites(before: Entries, after: Entries, applied: Entries) -> None:
    changed_elsewhere = set(changed(applied, before))
    if overwritten := [name for name in changed(before, after) if name in changed_elsewhere]:
        raise Refusal(
            f"Since the last apply, this was changed elsewhere: {'; '.join(overwritten)}. "
            "Bring the file up to date with `sayso export`, or overwrite it with --force."
        )


def settled(document: Document, applied: Entries, after: Entries) -> Entries:
    """What a later apply compares with. A change made elsewhere stays one until a document speaks of it."""
    given = {
        section: {key.lower() for key in value} if isinstance(value, dict) else None
        for section, value in document.model_dump(exclude_unset=True).items()
    }

    def stated(name: str) -> bool:
        section, _, key = name.partition(".")
        return section in given and key.lower() in (given[section] or {key.lower()})

    return {n: v for n, v in applied.items() if not stated(n)} | {n: v for n, v in after.items() if stated(n)}


def differences(before: Entries, after: Entries) -> list[str]:
    def line(sign: str, name: str, entries: Entries) -> str:
        title = name.replace(".", ": ", 1)
        return f"{sign} {title}" if entries[name] is None else f"{sign} {title} = {one_line(entries[name])}"

    return [
        line(sign, name, entries)
        for name in changed(before, after)
        for sign, entries in (("-", before), ("+", after))
        if name in entries
    ]


def table_differences(old: Mapping[str, Table], new: Mapping[str, Table]) -> list[str]:
    return [
        f"{'+' if id_ not in old else '~' if id_ in new else '-'} table {t.source}.{t.name} "
        + ("(live)" if t.live else f"({t.row_count:,} rows)")
        for id_, t in {**old, **new}.items()
        if old.get(id_) != new.get(id_)
    ]
