"""Row filters, which are written for DuckDB, as conditions for a warehouse."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from core.access.grants import RowFilter
from core.data.attributes import Attributes, column_called, typed_constant, with_parameters
from core.data.catalog import Catalog
from core.data.live.allowed import check_tree, parse_one
from core.data.live.binding import bind, name, path_of, references
from core.data.live.dialects import dialect_named
from core.data.live.stored import stored_select
from core.data.live.translation import translate
from core.data.row_filters import check_still_fits, columns_named, parse_condition
from core.data.table import Table
from core.errors import Refusal

_OWN = "sayso_filtered"


def bind_row_filter(table: Table, sql: str, tables: Catalog) -> RowFilter:
    statement, outline = parse_condition(sql)
    paths = sorted(path_of(each) for each, entry in references(_parse(sql), {}) if not entry)
    consulted = {".".join(path): tables.resolve(path).table for path in paths}
    return RowFilter(
        sql,
        tuple(sorted({parameter["identifier"] for parameter in outline.parameters})),
        tuple((written, other.id) for written, other in consulted.items()),
        columns_named(statement, [table, *consulted.values()]),
    )


def condition_of(
    table: Table, row_filter: RowFilter, attributes: Attributes | None, tables: Mapping[str, Table], timezone: str
) -> exp.Expr:
    """Over the table under its own name. Without attributes they become NULL, which serves to check the rest."""
    assert table.live
    dialect = dialect_named(table.live.dialect)
    consulted = {written: tables[id_] for written, id_ in row_filter.consults if id_ in tables}
    involved = [table, *consulted.values()]
    if any(other.source != table.source or not other.live for other in involved):
        raise Refusal("A row filter on a live table can only consult tables of the same source.")
    check_still_fits(row_filter, parse_condition(row_filter.sql)[0], attributes, involved)

    def table_at(path: Sequence[str]) -> Table:
        if not (found := (consulted | {_OWN: table}).get(".".join(path))):
            raise Refusal("A table that this row filter consults is gone.")
        return found

    own = exp.Table(this=name(_OWN), alias=exp.TableAlias(this=name(table.name)))
    select = exp.select("1").from_(own).where(_parse(row_filter.sql))
    for parameter in list(select.find_all(exp.Placeholder)):
        _fill_in(parameter, attributes, involved)
    check_tree(select, dialect)
    bound = bind(select, "duckdb", lambda path: table_at(path).columns)
    translate(bound.tree, dialect)
    names = bound.names
    bound.fill(lambda path: stored_select(table_at(path), names, timezone))
    return exp.paren(bound.tree.args["where"].this)


def _parse(sql: str) -> exp.Expr:
    return parse_one(with_parameters(sql), "duckdb")


def _fill_in(parameter: exp.Placeholder, attributes: Attributes | None, tables: Sequence[Table]) -> None:
    parent = parameter.parent
    assert parent
    other = parent.expression if parameter is parent.this else parent.this
    compared = isinstance(parent, exp.Predicate) and not isinstance(parent, exp.Like | exp.ILike)
    column = other.unnest().name if compared and other and isinstance(other.unnest(), exp.Column) else None
    constants: list[exp.Expr] = [exp.null()] if attributes is None else []
    for value in attributes[parameter.name] if attributes else ():
        constants.append(_literal(**typed_constant(parameter.name, value, column_called(column, tables))["literal"]))
    constants = list(dict.fromkeys(constants))
    if isinstance(parent, exp.In) and parameter is not parent.this:
        parameter.pop()
        parent.set("expressions", [*parent.expressions, *constants])
    elif len(constants) == 1:
        parameter.replace(constants[0])
    else:
        raise Refusal(f"Someone has several values for :{parameter.name}, where one is needed. Write IN before it.")


def _literal(kind: str, text: str) -> exp.Expr:
    if kind == "BOOLEAN":
        return exp.Boolean(this=text == "true")
    return exp.Literal.string(text) if kind == "STRING" else exp.paren(exp.Literal.number(text))
