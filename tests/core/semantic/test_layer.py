import subprocess
import sys
from dataclasses import replace

import pytest

from core.errors import Refusal
from core.semantic.definitions import Definitions, Dimension, Join, Metric
from tests.core.semantic.shop import DEFINITIONS, Shop, query


def test_what_stands_on_a_hidden_table_is_left_out(shop):
    layer = shop.layer_with(orders=None)
    assert list(layer.metrics) == ["customers"]
    assert list(layer.dimensions) == ["region", "product", "customer", "sales_rep", "plan"]
    assert layer.joins == ()


@pytest.mark.parametrize("asked", [query("units"), query("unit_price"), query("revenue", "product")])
def test_hidden_reads_exactly_as_missing(shop, asked):
    hidden = shop.layer_with(lines=None)
    never_defined = Shop(definitions=Definitions(tuple(hidden.metrics.values()), tuple(hidden.dimensions.values())))
    messages = set()
    for layer in (hidden, never_defined.layer):
        with pytest.raises(Refusal) as refusal:
            layer.resolve(asked)
        messages.add(str(refusal.value))
    assert len(messages) == 1


def test_a_ratio_has_the_dimensions_that_its_parts_share(shop):
    def names(metric):
        return {dimension.name for dimension in shop.layer.dimensions_for(metric)}

    assert names("units") == {dimension.name for dimension in DEFINITIONS.dimensions}
    assert names("unit_price") == names("revenue") == names("units") - {"product"}


def test_no_detour_is_taken_round_a_hidden_table():
    joins = tuple(Join(many, "id", one, "id") for many, one in ("ab", "be", "ac", "cd", "de"))
    definitions = Definitions((Metric("n", "a", "count(*)"),), (Dimension("x", "e", "id"),), joins)
    shop = Shop("".join(f"CREATE TABLE {name} (id INT);" for name in "abcde"), definitions)
    assert shop.layer.paths("a", "e") == [joins[:2]]
    assert shop.layer_with(b=None).dimensions_for("n") == ()


def test_joins_may_loop():
    loops = (Join("customers", "id", "customers", "id"), Join("customers", "id", "orders", "id"))
    shop = Shop(definitions=replace(DEFINITIONS, joins=DEFINITIONS.joins * 2 + loops))
    assert shop.layer.paths("orders", "customers") == [DEFINITIONS.joins[:1]]


def test_importing_loads_neither_sqlglot_nor_duckdb():
    code = (
        "import sys, core.semantic.suggestions, core.semantic.checks; print({'sqlglot', 'duckdb'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
