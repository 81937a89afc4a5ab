import pytest

from core.access.policy import WHOLE, Read
from tests.core.data.readers import Shop

ALL = "id name email"


@pytest.fixture(scope="module")
def shop(query_workers, shop_dir):
    shop = Shop(query_workers, shop_dir)
    shop.add("people", "SELECT 1 AS id, 'a' AS name, 'e' AS email")
    shop.add("orders", "SELECT 1 AS id, 2 AS total")
    return shop


@pytest.mark.parametrize(
    ("sql", "columns"),
    [
        ("SELECT count(*) FROM people", ""),
        ("SELECT P.NAME FROM people p WHERE id > 0", "id name"),
        ("SELECT name FROM people GROUP BY ALL ORDER BY ALL", "name"),
        ("SELECT name FROM people ORDER BY email", "name email"),
        ("SELECT email.upper() FROM people", "email"),
        ("SELECT p.email.upper() FROM people p", "email"),
        ("SELECT total FROM people JOIN orders USING (id)", "id"),
        ("SELECT o.* FROM people, orders o", ""),
        ("WITH named AS (SELECT name FROM people) SELECT * FROM named", "name"),
        ("SELECT name FROM people WHERE EXISTS (SELECT * FROM orders WHERE email > '')", "name email"),
        ("SELECT name FROM people UNION SELECT email FROM main.people", "name email"),
        ("FROM people", ALL),
        ("SELECT p.* FROM people p", ALL),
        ("SELECT p FROM people p", ALL),
        ("SELECT people['email'] FROM people", ALL),
        ("SELECT shop.people FROM shop.people", ALL),
        ("SELECT p.to_json() FROM people p", ALL),
        ("SELECT (SELECT to_json(p)) FROM people p", ALL),
        ("SELECT #3 FROM people", ALL),
        ("SELECT max(COLUMNS('e.*')) FROM people", ALL),
        ("SELECT 1 FROM people WHERE COLUMNS(*) IS NOT NULL", ALL),
        ("SELECT id FROM people ORDER BY COLUMNS('email')", ALL),
        ("SELECT list(id ORDER BY COLUMNS(*)) FROM people", ALL),
        ("SELECT c FROM people p(a, b, c)", ALL),
        ("SELECT c FROM (people JOIN orders USING (id)) j(a, b, c)", ALL),
        ("SELECT 1 FROM people NATURAL JOIN orders", ALL),
        ("SELECT a FROM people PIVOT (count(*) FOR name IN ('a'))", ALL),
        ("WITH people AS (FROM people) SELECT 1 FROM people", ALL),
        ("SUMMARIZE people", ALL),
    ],
)
def test_the_footprint_holds_every_column_that_may_be_read(shop, sql, columns):
    assert Read("shop.people", frozenset(columns.split()), WHOLE) in shop.query(sql).footprint


def test_order_by_all_sorts_by_the_select_list_alone(shop):
    assert shop.rows("SELECT b FROM (VALUES (1, 2), (2, 1)) t(a, b) ORDER BY COLUMNS(*)") == [(1,), (2,)]


def test_a_with_name_is_not_a_read(shop):
    assert shop.query("WITH people AS (SELECT 1) FROM people").footprint == frozenset()
