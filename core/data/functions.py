"""The functions that a query may call, from a list in which each of DuckDB's has been judged."""

import difflib
import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from core.errors import Refusal

Use = Literal["expression", "table"]


@cache
def judged(use: Use, verdict: Literal["allowed", "refused"]) -> frozenset[str]:
    return frozenset(_verdicts()[use][verdict].split())


@cache
def _verdicts() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("functions.toml").read_text())


def check_function(name: str, use: Use) -> None:
    allowed = judged(use, "allowed")
    if name.lower().replace(" ", "_") in allowed:
        return
    if use == "table":
        raise Refusal(f"{name}() is not available here. Select from a table, or from {', '.join(sorted(allowed))}.")
    if name.lower() in judged(use, "refused"):
        raise Refusal(f"{name}() is not available here.")
    close = difflib.get_close_matches(name.lower(), allowed)
    raise Refusal(f"DuckDB has no function named {name}." + (f" Did you mean {' or '.join(close)}?" if close else ""))
