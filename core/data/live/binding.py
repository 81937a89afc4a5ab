"""Ties each name in a query to a table or a column, so that none is left for the warehouse to interpret."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import OptimizeError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope, walk_in_scope
from sqlglot.schema import MappingSchema

from core.data.rows import Column
from core.errors import Refusal

Path = tuple[str, ...]


@dataclass(frozen=True)
class Bound:
    tree: exp.Query
    """Its names are quoted and in lower case, its stars are spelled out, and its expressions have types."""
    paths: Mapping[str, Path]
    """By the stand-in name that each stored table now has, the name that was written."""

    @property
    def names(self) -> set[str]:
        return {column.name for column in self.tree.find_all(exp.Column)}

    def fill(self, select_of: Callable[[Path], exp.Select]) -> None:
        """Put a subquery in the place of each stored table."""
        for table in [table for table in self.tree.find_all(exp.Table) if table.name in self.paths]:
            table.replace(exp.Subquery(this=select_of(self.paths[table.name]), alias=table.args["alias"]))


def name(text: str) -> exp.Identifier:
    return exp.Identifier(this=text.lower(), quoted=True)


def path_of(table: exp.Table) -> Path:
    return tuple(part.name for part in table.parts)


def references(node: exp.Expr, withs: Mapping[str, exp.CTE]) -> Iterator[tuple[exp.Table, exp.CTE | None]]:
    """Each table that is named, with the WITH entry that it means, if any."""
    if isinstance(node, exp.Table):
        yield node, None if len(node.parts) > 1 else withs.get(node.name.lower())
    clause = node.args.get("with_")
    for entry in clause.expressions if clause else ():
        with_it = {**withs, entry.alias.lower(): entry}
        yield from references(entry, with_it if clause and clause.args.get("recursive") else withs)
        withs = with_it
    for child in node.iter_expressions():
        if child is not clause:
            yield from references(child, withs)


def bind(tree: exp.Expr, grammar: str, columns_of: Callable[[Path], Sequence[Column]]) -> Bound:
    paths = _rename_tables(tree)
    for identifier in tree.find_all(exp.Identifier):
        identifier.args.update(name(identifier.name).args)
    for column in tree.find_all(exp.Column):
        column.set("db", None)
        column.set("catalog", None)
    schema = MappingSchema(
        {
            stand_in: {each.name.lower(): exp.DataType.build(each.type, dialect="duckdb") for each in columns_of(path)}
            for stand_in, path in paths.items()
        },
        dialect=grammar,
        normalize=False,
    )
    try:
        tree = qualify(tree, dialect=grammar, schema=schema, validate_qualify_columns=False)
        for scope in traverse_scope(tree):
            _check_columns(scope, schema)
    except OptimizeError as error:
        raise Refusal(f"A name in that query does not fit its tables. {error}.") from None
    for node in tree.find_all(exp.Star, exp.TableColumn):
        if not (isinstance(node, exp.Star) and isinstance(node.parent, exp.Count)):
            raise Refusal("On a live source, name the columns here, each with a name of its own.")
    assert isinstance(tree, exp.Query)
    return Bound(annotate_types(tree, schema=schema, dialect=grammar), paths)


def _rename_tables(tree: exp.Expr) -> dict[str, Path]:
    """No name that was written reaches FROM, so it cannot matter if the warehouse scopes names in another way."""
    found = list(references(tree, {}))
    renamed = {id(entry): f"sayso_with_{number}" for number, entry in enumerate(tree.find_all(exp.CTE))}
    stand_ins: dict[Path, str] = {}
    for table, entry in found:
        alias = table.args.get("alias") or exp.TableAlias(this=name(table.name))
        if alias.columns and not entry:
            raise Refusal("On a live source, rename a table's columns in a SELECT, not after its alias.")
        new = renamed[id(entry)] if entry else stand_ins.setdefault(path_of(table), f"sayso_table_{len(stand_ins)}")
        table.replace(exp.Table(this=name(new), alias=alias))
    for entry in tree.find_all(exp.CTE):
        entry.args["alias"].set("this", name(renamed[id(entry)]))
    return {stand_in: path for path, stand_in in stand_ins.items()}


def _check_columns(scope: Scope, schema: MappingSchema) -> None:
    """PostgreSQL would read `t.f` as the call `f(t)` if t had no column f."""
    for column in walk_in_scope(scope.expression):
        if not isinstance(column, exp.Column) or column.is_star:
            continue
        if column.table:
            known = _columns_in(column.table, scope, schema)
        else:
            in_clause = column.find_ancestor(exp.Order, exp.Distinct, exp.Query) is not scope.expression
            known = scope.expression.named_selects if in_clause and isinstance(scope.expression, exp.Query) else []
        if column.name not in known:
            raise Refusal(f"There is no column {column.name} here, or more than one table has it. Check its name.")


def _columns_in(alias: str, scope: Scope | None, schema: MappingSchema) -> Sequence[str]:
    while scope and alias not in scope.sources:
        scope = scope.parent
    source = scope.sources[alias] if scope else None
    if isinstance(source, exp.Table):
        return schema.column_names(source.name)
    if source is None:
        return []
    query = source.expression.this if isinstance(source.expression, exp.Lateral) else source.expression
    return source.outer_columns or getattr(query, "named_selects", None) or query.alias_column_names
