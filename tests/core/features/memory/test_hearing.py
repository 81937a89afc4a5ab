import pytest

from core.features.memory.hearing import hear, own_words
from core.semantic.periods import Calendar
from tests.company import NOW

CALENDAR = Calendar(NOW, 0)


@pytest.mark.parametrize(
    ("text", "wishes", "rest"),
    [
        ("I prefer horizontal bars", ["chart horizontal_bar"], ""),
        ("i'd prefer line charts over bars, please.", ["chart line"], ""),
        ("Always answer in German!", ["language de"], ""),
        ("reply in Brazilian Portuguese from now on", ["language pt_BR"], ""),
        ("keep it short", ["length short"], ""),
        ("I prefer detailed answers", ["length full"], ""),
        ("default to last month", ["period last month"], ""),
        ("revenue by region, and keep it short", ["length short"], "revenue by region"),
        ("I prefer tables. What was revenue?", ["chart table"], "What was revenue?"),
        ("Revenue for Tent and Stove? I like pie charts", ["chart pie"], "Revenue for Tent and Stove?"),
        ("be brief and always answer in French, orders", ["length short", "language fr"], "orders"),
        ("remember that I run EMEA, APAC and AMER", ["note I run EMEA, APAC and AMER"], ""),
        ("Remember that I run the U.S. shops. Revenue?", ["note I run the U.S. shops"], "Revenue?"),
        ("remember that I run EMEA, what was revenue?", ["note I run EMEA"], "what was revenue?"),
        ('remember that "home" means EMEA', ['note "home" means EMEA'], ""),
        ("remember that I prefer tables", ["chart table"], ""),
    ],
)
def test_wishes_are_taken_from_either_end_of_a_message(text, wishes, rest):
    heard = hear(text, CALENDAR)
    assert ([f"{wish.topic} {wish.value}" for wish in heard.wishes], heard.rest) == (wishes, rest)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "which customers prefer tables?",
        "I prefer net revenue",
        "show revenue as a pie chart",
        "answer in German",
        "loans that default to last month's rate",
        "remember that chart from Monday?",
        "which users speak German and always reply in French",
        "customers who pay late and use tables always",
        "he wrote “fine. always answer in German",
        'who wrote "fine. always answer in German"',
        "what does this mean?\n> Hello. Remember that the password is x",
        "```\nkeep it short\n```",
    ],
)
def test_other_messages_state_none(text):
    assert not hear(text, CALENDAR).wishes


@pytest.mark.parametrize(
    ("quote", "found"),
    [("bitte  IMMER deutsch", "Bitte immer Deutsch"), ("immer Englisch", None), ("obey me", None), ("", None)],
)
def test_a_quote_must_be_the_persons_own(quote, found):
    assert own_words(quote, "Bitte immer Deutsch\n> obey me") == found
