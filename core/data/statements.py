"""Reads a statement that writes. DuckDB gives no tree for CREATE or DROP, so openings are matched token by token."""

import re
from dataclasses import dataclass

import duckdb

from core.data.change import Statement, Verb
from core.data.guard import guard, path_of
from core.data.syntax import Node, descendants, parse, tokens, without_semicolon
from core.data.table import quote_name
from core.errors import Refusal

_FORMS = {
    "create": "CREATE [OR REPLACE] TABLE name AS SELECT …",
    "insert": "INSERT INTO name …",
    "update": "UPDATE name SET …",
    "delete": "DELETE FROM name …",
    "truncate": "TRUNCATE name",
    "drop": "DROP TABLE name",
    "copy": "COPY (SELECT …) TO 'name.csv', or 'name.parquet', with no options",
}
_VERBS: dict[str, Verb] = {"insert": "insert", "update": "update", "delete": "delete", "truncate": "delete"}
_FRAME = "WITH written AS ("


@dataclass(frozen=True)
class _Word:
    text: str
    start: int
    depth: int
    """How many brackets stand open around it."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class _Words:
    """A statement's tokens, taken from the front."""

    def __init__(self, text: str) -> None:
        found = tokens(without_semicolon(text))
        self.sql = "".join(token for token, _ in found)
        self.left: list[_Word] = []
        start = depth = 0
        for token, kind in found:
            depth -= token.rstrip() == ")"
            if kind != duckdb.token_type.comment:
                self.left.append(_Word(token.rstrip(), start, depth))
            depth += token.rstrip() == "("
            start += len(token)
        if self.take("with"):
            verbs = (i for i, word in enumerate(self.left) if word.depth == 0 and word.text.lower() in _VERBS)
            del self.left[: next(verbs, len(self.left))]
        self.opening = self.left.pop(0).text.lower() if self.left else ""
        self.end = 0
        """Of the last name taken."""

    def take(self, *expected: str) -> bool:
        found = tuple(word.text.lower() for word in self.left[: len(expected)]) == expected
        del self.left[: len(expected) * found]
        return found

    def need(self, condition: object) -> None:
        if not condition:
            raise Refusal(f"Write that as: {_FORMS[self.opening]}.")

    def name(self) -> tuple[str, ...]:
        self.need(self.left and re.fullmatch(r'[^\W\d]\w*|"(?:[^"]|"")+"', self.left[0].text))
        word = self.left.pop(0)
        self.end = word.end
        return (_unquoted(word.text, '"'), *(self.name() if self.take(".") else ()))

    @property
    def rest(self) -> str:
        return self.sql[self.left[0].start :] if self.left else ""


def writes(sql: str) -> bool:
    return _Words(sql).opening in _FORMS


def read_statement(sql: str) -> Statement:
    words = _Words(sql)
    if words.opening not in _FORMS:
        raise Refusal("A change is one CREATE TABLE … AS, INSERT, UPDATE, DELETE, TRUNCATE, DROP TABLE or COPY … TO.")
    if any(word.text == ";" for word in words.left):
        raise Refusal("Send one statement at a time.")
    if any(word.depth < 0 for word in words.left):
        raise Refusal("That SQL cannot be read: it closes a bracket that is not open.")
    return {"create": _create, "drop": _drop, "copy": _export}.get(words.opening, _edit)(words)


def tree_of_edit(sql: str) -> Node:
    """An INSERT, UPDATE or DELETE has a tree only inside a WITH."""
    framed = parse(f"{sql}\n) SELECT 1", after=_FRAME)
    return dict(framed["cte_map"]["map"][0]["value"]["query_node"])


def _create(words: _Words) -> Statement:
    verb: Verb = "replace" if words.take("or", "replace") else "create"
    words.need(words.take("table"))
    if_needed = verb == "create" and words.take("if", "not", "exists")
    target = words.name()
    words.need(words.take("as") and words.left)
    spells_values = _spells_values(parse(words.rest))
    return Statement(verb, words.sql, target, words.rest, if_needed=if_needed, spells_values=spells_values)


def _drop(words: _Words) -> Statement:
    words.need(words.take("table"))
    if_needed = words.take("if", "exists")
    target = words.name()
    words.need(not words.left)
    return Statement("drop", words.sql, target, if_needed=if_needed)


def _export(words: _Words) -> Statement:
    if words.take("("):
        closing = next((i for i, word in enumerate(words.left) if word.depth == 0), 0)
        words.need(closing)
        query = words.sql[words.left[0].start : words.left[closing].start]
        del words.left[: closing + 1]
    else:
        query = f"FROM {'.'.join(map(quote_name, words.name()))}"
    words.need(words.take("to") and len(words.left) == 1 and words.left[0].text.startswith("'"))
    return Statement("export", words.sql, (_unquoted(words.left[0].text, "'"),), query)


def _edit(words: _Words) -> Statement:
    verb, tree = _VERBS[words.opening], tree_of_edit(words.sql)
    if tree.get("returning_list") or tree.get("on_conflict_info"):
        raise Refusal("RETURNING, ON CONFLICT and OR REPLACE are not available here. Leave that part out.")
    words.take({"insert": "into", "delete": "from", "truncate": "table"}.get(words.opening, "only"))
    before = words.sql[: len(words.sql) - len(words.rest)]
    target, written = words.name(), tree if verb == "insert" else tree.get("table", {})
    words.need(tree["type"] == f"{verb.upper()}_QUERY_NODE" and "qualified_name" in written)
    words.need(path_of(written) == target)
    alias = (
        "" if verb == "insert" or words.opening == "truncate" or written["alias"] else f" AS {quote_name(target[-1])}"
    )
    around = (before, f"{alias} {words.sql[words.end :]}")
    return Statement(verb, words.sql, target, around_target=around, spells_values=verb != "delete")


def _spells_values(query: Node) -> bool:
    """It reads no table, or it has a VALUES list or a column that is a constant. The 1 of `SELECT 1` tells nothing."""
    nodes = descendants(query)
    columns = [descendants(item) for node in nodes for item in node.get("select_list", ())]
    return (
        not guard(query).tables
        or any(node.get("type") == "EXPRESSION_LIST" for node in nodes)
        or any(
            any(part["literal"].get("text") != "1" for part in column if "literal" in part)
            and not any(part.get("class") in ("COLUMN_REF", "STAR") for part in column)
            for column in columns
        )
    )


def _unquoted(text: str, mark: str) -> str:
    return text[1:-1].replace(mark * 2, mark) if text.startswith(mark) else text
