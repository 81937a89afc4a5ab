"""From the text of a query to the statement that a warehouse is sent. It runs in a worker, and connects to nothing."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from sqlglot import ErrorLevel, exp
from sqlglot.errors import SqlglotError

from core.access.grants import RowFilter
from core.access.policy import Read
from core.data.attributes import Attributes
from core.data.catalog import Catalog
from core.data.live.allowed import check_tree, parse_one
from core.data.live.binding import bind, name, path_of, references
from core.data.live.conditions import bind_row_filter, condition_of
from core.data.live.dialects import Dialect, dialect_named
from core.data.live.remote import Remote
from core.data.live.stored import stored_select
from core.data.live.translation import align_unions, translate
from core.data.live.views import view_select
from core.data.row_filters import complete_samples
from core.data.table import Table
from core.errors import Refusal


def rewrite(catalog: Catalog, sql: str, timezone: str, native: bool) -> Remote | None:
    """None unless it reads a live table. `native` SQL is in that table's dialect, and other SQL in DuckDB's."""
    try:
        found = _find_live(catalog, sql, native)
        return _rewrite(catalog, *found, timezone) if found else None
    except (SqlglotError, RecursionError):
        raise Refusal("That query could not be put into the live source's dialect. Write it more simply.") from None


def _find_live(catalog: Catalog, sql: str, native: bool) -> tuple[exp.Expr, str, Table] | None:
    live = {visible.table.id: visible.table.live for visible in catalog.visible.values() if visible.table.live}
    grammars = {id_: dialect_named(each.dialect).grammar if native else "duckdb" for id_, each in live.items()}
    for grammar in sorted(set(grammars.values())):
        try:
            tree = parse_one(sql, grammar)
        except Refusal:
            if len(live) == len(catalog.visible) and len(set(grammars.values())) == 1:
                raise
            continue
        for reference, entry in references(tree, {}):
            table = None if entry else _table_at(catalog, reference)
            if table and grammars.get(table.id) == grammar:
                return tree, grammar, table
    return None


def _table_at(catalog: Catalog, reference: exp.Table) -> Table | None:
    try:
        return catalog.resolve(path_of(reference) or [""]).table
    except Refusal:
        return None


def _rewrite(catalog: Catalog, tree: exp.Expr, grammar: str, first: Table, timezone: str) -> Remote:
    assert first.live
    dialect = dialect_named(first.live.dialect)
    while isinstance(tree, exp.Subquery) and tree.is_wrapper:
        tree = tree.this.pop()
    check_tree(tree, dialect)
    seen = {path_of(each): catalog.resolve(path_of(each)) for each, entry in references(tree, {}) if not entry}
    if other := next((each for each in seen.values() if each.table.source != first.source), None):
        raise Refusal(
            f"{first.name} is in the live source {first.source}, so it cannot be in one query with {other.name}. "
            "Ask about them separately."
        )
    spellings = {column.name.lower(): column.name for each in seen.values() for column in each.table.columns}
    spellings |= {alias.alias.lower(): alias.alias for alias in tree.find_all(exp.Alias)}
    _name_results(tree, grammar, spellings)
    align_unions(tree)
    bound = bind(tree, grammar, lambda path: seen[path].columns)
    selects, names = bound.tree.selects, bound.names
    headings = _numbered([spellings.get(each.alias_or_name, each.alias_or_name) for each in selects])
    whole = tuple(each.is_type(*exp.DataType.INTEGER_TYPES) for each in selects)
    if grammar != dialect.grammar:
        translate(bound.tree, dialect)
    bound.fill(lambda path: view_select(seen[path], names, catalog.all_tables, dialect, timezone))
    footprint = frozenset(
        Read(v.table.id, frozenset(c.name for c in v.table.columns if c.name.lower() in names), v.rules)
        for v in seen.values()
    )
    return Remote(first.live, _written(bound.tree, dialect), headings, whole, footprint)


def _name_results(tree: exp.Expr, grammar: str, spellings: dict[str, str]) -> None:
    """A column without a name is headed by its own SQL, as it is in DuckDB."""
    for position, each in enumerate(tree.selects if isinstance(tree, exp.Select) else ()):
        if not isinstance(each, exp.Alias | exp.Column | exp.Star):
            spellings[f"_col_{position}"] = each.sql(grammar, comments=False, normalize_functions="lower")


def _numbered(headings: Sequence[str]) -> tuple[str, ...]:
    """Repeats read id, id_1."""
    taken: dict[str, str] = {}
    for heading in headings:
        free = next(each for n in count() if (each := f"{heading}_{n}" if n else heading).lower() not in taken)
        taken[free.lower()] = free
    return tuple(taken.values())


def trial_of(table: Table, sql: str, tables: Catalog, samples: Sequence[Attributes]) -> tuple[RowFilter, Remote]:
    """A row filter, and a statement that reads no rows but fails unless the warehouse understands the filter."""
    assert table.live
    row_filter = bind_row_filter(table, sql, tables)
    fillings: Sequence[Attributes | None] = complete_samples(samples, row_filter.attributes) or [None]
    conditions = [condition_of(table, row_filter, each, tables.all_tables, "UTC") for each in fillings]
    names = {column.name for column in conditions[0].find_all(exp.Column)}
    rows = stored_select(table, names, "UTC").subquery(name(table.name))
    select = exp.select("1").from_(rows).where(conditions[0]).limit(0)
    return row_filter, Remote(table.live, _written(select, dialect_named(table.live.dialect)), ("fits",), (True,))


def _written(tree: exp.Query, dialect: Dialect) -> str:
    """The text is read back and checked again, so that a slip in writing it cannot add a table or a call."""
    try:
        sql = tree.sql(dialect.grammar, comments=False, identify=True, unsupported_level=ErrorLevel.RAISE)
        again = parse_one(sql, dialect.grammar)
        check_tree(again, dialect)
        if _tables(again) == _tables(tree) and not any(node.comments for node in again.walk()):
            return sql
    except (SqlglotError, Refusal):  # its words might quote a row filter
        pass
    raise Refusal(f"Part of that cannot be put into {dialect.title}'s SQL. Write it another way.")


def _tables(tree: exp.Expr) -> Counter[tuple[str, ...]]:
    return Counter(map(path_of, tree.find_all(exp.Table)))
