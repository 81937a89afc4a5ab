"""Which columns a statement may read, judged by name from its parse tree. In doubt, it reads them all."""

from collections.abc import Iterator

from core.data.guard import path_of
from core.data.syntax import Node, children, descendants
from core.data.table import Table


class ColumnsRead:
    def __init__(self, statement: Node) -> None:
        self._names: set[str] = set()
        self._rows: set[str] = set()
        """Names that may stand for a whole row, as `t` does in `to_json(t)` and `t.*`."""
        self._whole: set[int] = set()
        """The table references, by identity, that are read without naming columns."""
        for node in descendants(statement):
            self._note_names(node)
            if node.get("type") == "SELECT_NODE" and any(map(_takes_every_column, own := list(_own_nodes(node)))):
                self._whole.update(map(id, own))

    def of(self, reference: Node, table: Table) -> frozenset[str]:
        alias = (reference["alias"] or path_of(reference)[-1]).lower()
        whole = id(reference) in self._whole or alias in self._rows
        return frozenset(column.name for column in table.columns if whole or column.name.lower() in self._names)

    def _note_names(self, node: Node) -> None:
        self._names.update(name.lower() for name in node.get("using_columns", ()))
        match node.get("class"):
            case "COLUMN_REF":
                path = node["column_names"]
            case "FUNCTION" | "WINDOW":
                path = path_of(node)[:-1]  # `email.lower()` is parsed as a function in the schema `email`
            case "STAR":
                path = [node["relation_name"]]
            case _:
                return
        self._names.update(name.lower() for name in path)
        self._rows.update(name.lower() for name in path[-1:])


def _own_nodes(select: Node) -> Iterator[Node]:
    """The nodes of one SELECT, without those of the SELECTs inside it."""
    pending = list(children(select))
    while pending:
        node = pending.pop()
        if node.get("type") != "SELECT_NODE" and not _is_order_by_all(node, select):
            yield node
            pending += children(node)


def _is_order_by_all(node: Node, select: Node) -> bool:
    """It is parsed as a star, but stands for the select list."""
    if len(node.get("orders", ())) != 1 or not any(node is modifier for modifier in select["modifiers"]):
        return False
    star = node["orders"][0]["expression"]
    return bool(star.get("columns")) and not any(star[key] for key in ("expr", "exclude_list", "replace_list"))


def _takes_every_column(node: Node) -> bool:
    match node.get("type"):
        case "STAR":
            return not node["relation_name"]
        case "BASE_TABLE":
            return bool(node["column_name_alias"])
        case "JOIN":
            return bool(node["ref_type"] == "NATURAL" or node["alias"])
        case kind:
            return kind in ("PIVOT", "POSITIONAL_REFERENCE")
