import pytest

from bots.download import is_at
from bots.teams.cards import card_of
from bots.teams.text import as_typed, unlinked
from core.rendering.reply import Button, Fact, Menu, Preview, Reply
from tests.fakes import teams_cards

MARKUP = "**b** [x](https://example.com) <at>All</at> {{DATE(2027-01-01T00:00:00Z)}} {{{TIME(x)}} $1$"


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<at>Data</at>&nbsp;Data Platform costs\n", "Data Platform costs"),
        ("<at>Data</at>, sales of <at>Finance</at>", "sales of Finance"),
        ("sql select a &lt; b, '&amp;lt;', &quot;c&quot;\r\nfrom t", "sql select a < b, '&lt;', \"c\"\nfrom t"),
        ("sql select a<b, c>d, flags &notes, '&copy;'", "sql select a<b, c>d, flags &notes, '&copy;'"),
        ("sql select 1 where x<at and y>2", "sql select 1 where x<at and y>2"),
        ("&lt;at&gt;Data&lt;/at&gt;", "<at>Data</at>"),
        ('<quoted messageId="1"/>by week', "by week"),
    ],
)
def test_text_arrives_as_typed(sent, typed):
    assert as_typed(sent, ["<at>Data</at>"]) == typed


def test_markup_stays_text_in_every_part_of_a_card():
    table = Preview(columns=(MARKUP,), numeric=(False,), rows=((MARKUP,), ("",)), caption=MARKUP)
    words = {"question": MARKUP, "text": MARKUP, "code": MARKUP, "findings": (MARKUP,), "footer": (MARKUP,)}
    card = card_of(
        Reply(**words, table=table, facts=(Fact(label=MARKUP, value=MARKUP),), suggestions=(Button(label=MARKUP),))
    )

    assert teams_cards.words(card).count(MARKUP) == 10
    assert not list(teams_cards.offences(card))


def test_the_fake_finds_fault_with_a_bad_card():
    run = {"type": "TextRun", "text": "{{DATE(2027-01-01T00:00:00Z)}}"}

    assert list(teams_cards.offences({"type": "AdaptiveCard", "body": [{"type": "RichTextBlock", "inlines": [run]}]}))


def test_any_number_of_buttons_can_be_reached_and_each_carries_only_its_id():
    buttons = tuple(Button(label=f"b{n}", action="run_sql", arguments={"sql": "secret"}) for n in range(30))
    menu = Menu(label="Others", options=buttons[13:22])
    card = card_of(Reply(text="Choose.", buttons=buttons[:13], menus=(menu,), suggestions=buttons[22:]))

    assert {label: action["data"] for label, action in teams_cards.controls(card).items()} == {
        button.label: {"button": button.id} for button in buttons
    }
    assert not list(teams_cards.offences(card))


def test_plain_text_holds_no_link():
    shown = unlinked("https://example.com/?x=1 www.example.com [a](b) <a href=c>")

    assert not any(live in shown for live in ("://", "www.", "](", "<a"))


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("https://example-my.sharepoint.com/personal/x?tempauth=y", True),
        ("http://example-my.sharepoint.com/x", False),
        ("https://example.sharepoint.com.example.com/x", False),
        ("https://example.com/.sharepoint.com/x", False),
        ("https://example.sharepoint.com@example.com/x", False),
        ("https://example.com\\.sharepoint.com/x", False),
        ("https://example.sharepoint.com:8443/x", False),
        ("", False),
    ],
)
def test_only_onedrive_is_an_upload_address(address, allowed):
    assert is_at(address, "https://*.sharepoint.com") == allowed
