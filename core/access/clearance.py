"""Whether a reader may see what someone else's query read. Decided from the rules alone; in doubt, no."""

import re
from collections.abc import Sequence
from typing import get_args

from core.access.grants import Mask
from core.access.policy import Footprint, Policy, Read, Rule

_MOST_REVEALING_FIRST = (None, *get_args(Mask))
_NAME = r'(?:\w+|"[^"]+")'
# `column IN :attribute`, the one filter known to admit more rows with more values.
_MEMBERSHIP = re.compile(
    rf"\s*(?!not\b)(?P<column>{_NAME}(?:\.{_NAME})?)\s+in\s+(?::\w+|\(\s*:\w+\s*\))\s*", re.IGNORECASE
)


def is_cleared(policy: Policy, footprint: Footprint) -> bool:
    """True if the policy shows every cell that the footprint's rules showed in the columns read, as plainly or more."""
    return all(read.table_id in policy and _covers(policy[read.table_id], read) for read in footprint)


def _covers(own: Sequence[Rule], read: Read) -> bool:
    return all(
        _admits_rows_of(shown, own)
        and all(_admits_rows_of(shown, _as_revealing(own, shown, column)) for column in read.columns)
        for shown in read.rules
        if all(values for _, values in shown.values)  # without one of its attributes a rule showed nothing
    )


def _as_revealing(own: Sequence[Rule], shown: Rule, column: str) -> list[Rule]:
    rank = _MOST_REVEALING_FIRST.index
    return [rule for rule in own if rank(rule.mask_on(column)) <= rank(shown.mask_on(column))]


def _admits_rows_of(shown: Rule, own: Sequence[Rule]) -> bool:
    if any(not rule.rows or (rule.rows == shown.rows and _values(rule) == _values(shown)) for rule in own):
        return True
    if not (column := _membership_column(shown)):
        return False
    needed = _values(shown)
    # A value of another type may not fit the column, and then its whole rule admits nothing.
    lists = [_values(rule) for rule in own if _membership_column(rule) == column]
    return needed <= {value for listed in lists if _types(listed) <= _types(needed) for value in listed}


def _membership_column(rule: Rule) -> str | None:
    match = _MEMBERSHIP.fullmatch(rule.rows.sql) if rule.rows else None
    return match["column"].lower() if match else None


def _values(rule: Rule) -> set[tuple[int, type, object]]:
    """With each attribute's place in the filter, and with types, since Python holds 1 and True equal."""
    return {(place, type(value), value) for place, (_, values) in enumerate(rule.values) for value in values}


def _types(values: set[tuple[int, type, object]]) -> set[type]:
    return {type_ for _, type_, _ in values}
