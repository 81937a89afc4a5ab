"""Calls written as a Python list, as by Llama and LFM. They are read as literals, and never run."""

import ast
import re
import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from core.agent.text_calls.values import Schema, TextCall

_JSON_WORDS = {"true": True, "false": False, "null": None}
_ONE_STRING = re.compile(r"""('''|\"\"\"|'|")(?:\\.|(?!\1)[^\\])*\1""", re.DOTALL)


def read_list(source: str, tools: Mapping[str, Schema]) -> list[TextCall]:
    try:
        match _parsed(source):
            case ast.List(elts=[_, *_] as calls):
                return [_call(each, source) for each in calls]
        raise ValueError("not a list of calls")
    except ValueError:
        return _repaired(source, tools)


def _parsed(source: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes such as \d
            return ast.parse(source, mode="eval").body
    except (SyntaxError, MemoryError) as error:
        raise ValueError("not Python") from error


def _call(node: ast.expr, source: str) -> TextCall:
    match node:
        case ast.Call(func=ast.Name(id=name), args=[], keywords=keywords) if all(each.arg for each in keywords):
            return TextCall(name, {str(each.arg): _literal(each.value, source) for each in keywords})
    raise ValueError("not a call by keywords")


def _literal(node: ast.expr | None, source: str) -> Any:
    match node:
        case ast.Name(id=word) if word in _JSON_WORDS:
            return _JSON_WORDS[word]
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_literal(item, source) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {str(_literal(k, source)): _literal(v, source) for k, v in zip(keys, values, strict=True)}
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        # Python would join 'a = '' AND b' into one string, and drop the SQL's own quotes.
        case ast.Constant(value=str(text)) if _ONE_STRING.fullmatch(_as_written(node, source)):
            return text
        case ast.Constant(value=int() | float() | None as value):
            return value
    raise ValueError("not a literal")


def _as_written(node: ast.expr, source: str) -> str:
    """`ast.get_source_segment` would split the whole source again for each string."""
    lines = _lines(source)[node.lineno - 1 : node.end_lineno]
    joined = b"".join(lines)
    return joined[node.col_offset : len(joined) - len(lines[-1]) + (node.end_col_offset or 0)].decode()


@lru_cache(maxsize=1)
def _lines(source: str) -> list[bytes]:
    return source.encode().splitlines(keepends=True)


def _repaired(source: str, tools: Mapping[str, Schema]) -> list[TextCall]:
    """LFM does not escape quotes or line breaks in strings, so split at the names of tools and their arguments."""
    names = "|".join(map(re.escape, tools))
    if not (whole := re.fullmatch(r"\[\s*+(.*\))\s*\]", source, re.DOTALL)):
        raise ValueError("cut off")
    calls = []
    for written in re.split(rf"(?<=\))\s*,\s*(?=(?:{names})\()", whole[1]):
        if not (call := re.fullmatch(r"(\w+)\((.*)\)", written, re.DOTALL)) or not tools.get(call[1]):
            calls.append(_call(_parsed(written), written))
            continue
        keys = "|".join(map(re.escape, tools[call[1]]))
        before, *parts = re.split(rf"(?:\A|,)\s*({keys})=", call[2])
        if before.strip() or len(set(parts[::2])) < len(parts[::2]):
            raise ValueError("not a call by keywords")
        calls.append(TextCall(call[1], {k: _value(v.strip()) for k, v in zip(parts[::2], parts[1::2], strict=True)}))
    return calls


def _value(written: str) -> Any:
    if written.isdecimal():
        return int(written)
    try:
        return _literal(_parsed(written), written)
    except ValueError:
        quote = written[:1]
        if quote in ("'", '"') and written.endswith(quote) and written.count(quote) % 2 == 0:
            return written[1:-1]
        raise
