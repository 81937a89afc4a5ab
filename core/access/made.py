"""Nothing launders data: a table that someone made is seen only by those cleared for what went into it."""

from collections.abc import Iterable, Mapping

from core.access.clearance import is_cleared
from core.access.policy import Footprint, Policy, Read, Rule


def without_uncleared(policy: Policy, footprints: Mapping[str, Footprint]) -> Policy:
    """`footprints` are by table id. Hiding one table may hide another that was made from it."""
    while hidden := {id_ for id_ in footprints.keys() & policy.keys() if not is_cleared(policy, footprints[id_])}:
        policy = {id_: rules for id_, rules in policy.items() if id_ not in hidden}
    return policy


def inherited(reads: Iterable[Read]) -> Footprint:
    """As a made table keeps them: one for each table and set of rules."""
    merged: dict[tuple[str, str], tuple[frozenset[str], tuple[Rule, ...]]] = {}
    for read in reads:
        key = (read.table_id, repr(read.rules))  # by repr, since Python holds the attribute values 1 and True equal
        merged[key] = (read.columns | merged.get(key, (frozenset(), ()))[0], read.rules)
    return frozenset(Read(id_, columns, rules, inherited=True) for (id_, _), (columns, rules) in merged.items())


def uncleared(policies: Iterable[Policy], footprint: Footprint) -> Footprint:
    """The reads that any of these readers is not cleared for."""
    return frozenset(read for policy in policies for read in footprint if not is_cleared(policy, frozenset([read])))
