"""The stored workspace as a document again, with names in place of ids."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

import yaml

from core.access.grants import Grant
from core.access.policy import WHOLE
from core.data.catalog import Catalog
from core.linking.account import Account
from core.semantic.definitions import Dimension, Join, Metric
from core.workspace.file import DimensionEntry, Document, GrantEntry, MetricEntry, PersonEntry
from core.workspace.rules import Workspace
from core.workspace.stored import Entries


def whole_catalog(workspace: Workspace) -> Catalog:
    """Private tables are no part of a document."""
    return Catalog(workspace.tables, {id_: WHOLE for id_, table in workspace.tables.items() if not table.is_private})


def document_of(workspace: Workspace, accounts: Sequence[Account]) -> Document:
    rules = workspace.rules
    names = {table_id: visible.name for table_id, visible in whole_catalog(workspace).visible.items()}
    with_members = {group for account in accounts for group in account.groups}
    return Document.model_construct(
        **dict(rules.options),
        sources=rules.sources,
        exports=rules.exports,
        people={
            a.email: PersonEntry(
                role=a.role, groups=tuple(sorted(a.groups)), attributes=dict(a.attributes), active=a.active
            )
            for a in accounts
        },
        groups=tuple(group for group in rules.groups if group not in with_members),
        grants=tuple(_grants(rules.grants, names, {account.id: account.email for account in accounts})),
        channels=rules.channels,
        joins=tuple(join_entry(join, names) for join in rules.definitions.joins),
        metrics={metric.name: metric_entry(metric, names) for metric in rules.definitions.metrics},
        dimensions={d.name: dimension_entry(d, names) for d in rules.definitions.dimensions},
        descriptions={
            f"{names[table_id]}.{column}".rstrip("."): text
            for table_id, texts in rules.descriptions.items()
            for column, text in texts.items()
        },
    )


def as_yaml(document: Document) -> str:
    plain = {"timezone": document.timezone} | _plain(document)
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


def entries_of(document: Document) -> Entries:
    """One entry for each thing that can be added, changed or removed by itself."""
    entries: Entries = {}
    for section, value in _plain(document).items():
        if isinstance(value, dict):
            entries |= {f"{section}.{name}": entry for name, entry in value.items()}
        elif section == "grants":
            entries |= {f"grants.{line}": None for grant in value for line in _table_by_table(grant)}
        elif isinstance(value, list):
            entries |= {f"{section}.{item}": None for item in value}
        else:
            entries[section] = value
    return entries


def one_line(value: object) -> str:
    text = yaml.safe_dump([value], sort_keys=False, allow_unicode=True, default_flow_style=True, width=float("inf"))
    return text.strip()[1:-1]


def _table_by_table(grant: dict[str, Any]) -> Iterator[str]:
    before, _, after = one_line(grant | {"tables": []}).partition(", tables: []")
    return (f"{before}, tables: [{_name_in_yaml(table)}]{after}" for table in grant["tables"])


_name_in_yaml = lru_cache(maxsize=1 << 15)(one_line)


def _plain(document: Document) -> dict[str, Any]:
    plain = document.model_dump(mode="json", exclude_defaults=True)
    people = {email: {"role": "viewer"} | person for email, person in plain.get("people", {}).items()}
    return plain | ({"people": people} if people else {})


def _grants(grants: Sequence[Grant], names: dict[str, str], emails: dict[str, str]) -> Iterator[GrantEntry]:
    def terms(grant: Grant) -> dict[str, Any]:
        rows = {"rows": grant.rows.sql} if grant.rows else {}
        return {
            "to": grant.group or emails[grant.account_id or ""],
            "masks": dict(grant.masks),
            "write": grant.write,
        } | rows

    for shared, alike in groupby(grants, terms):
        yield GrantEntry(tables=tuple(names[grant.table_id] for grant in alike), **shared)


def join_entry(join: Join, names: dict[str, str]) -> str:
    return f"{names[join.from_table_id]}.{join.from_column} -> {names[join.to_table_id]}.{join.to_column}"


def metric_entry(metric: Metric, names: dict[str, str]) -> MetricEntry:
    return MetricEntry(
        table=names[metric.table_id] if metric.table_id else None,
        sql=metric.sql,
        time=f"{names[metric.time_table_id]}.{metric.time}" if metric.time_table_id else metric.time,
        ratio=metric.ratio,
        synonyms=metric.synonyms,
        format=metric.format,
        description=metric.description,
    )


def dimension_entry(dimension: Dimension, names: dict[str, str]) -> DimensionEntry:
    table = names[dimension.table_id]
    return DimensionEntry(
        table=table, sql=dimension.sql, synonyms=dimension.synonyms, description=dimension.description
    )
