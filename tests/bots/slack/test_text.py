import pytest

from bots.slack.text import as_typed, escape, pieces


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<@UBOT>: revenue", "revenue"),
        ("sql select <http://orders.id|orders.id> where a &lt; 1", "sql select orders.id where a < 1"),
        ("who is <mailto:a@example.com|a@example.com>", "who is a@example.com"),
        ("&amp;lt; and <@UOTHER>", "&lt; and @UOTHER"),
    ],
)
def test_a_message_is_read_as_it_was_typed(sent, typed):
    assert as_typed(sent, "UBOT") == typed


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<!here> & <http://x|y>", "&lt;!here&gt; &amp; &lt;http://x|y&gt;"),
        ("order_items_total at 10:30:15, 2 * 3 * 4", "order_items_total at 10:30:15, 2 * 3 * 4"),
        ("*Star* and `code` :tada:", "·*·Star* and ·`·code` ·:·tada:"),
    ],
)
def test_text_is_escaped_only_where_slack_would_act_on_it(text, shown):
    assert escape(text).replace("\u200b", "·") == shown


def test_splitting_keeps_entities_whole_and_loses_nothing():
    escaped = escape("a&" * 50)
    split = pieces(escaped, 16)

    assert "".join(split) == escaped
    assert all(len(piece) <= 16 and piece.count("&") == piece.count("&amp;") for piece in split)
