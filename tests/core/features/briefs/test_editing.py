import pytest

from core.actions.recipes import Recipe
from core.errors import Refusal
from core.features.briefs.editing import Shown, added, destination, dropped, moved, pointed_at
from core.features.briefs.outline import MOST_PARTS, Outline

SHOWN = [
    Shown(1, "Revenue by region", "chart"),
    Shown(2, "Largest orders", "table"),
    Shown(3, "Refunds by region", "chart"),
    Shown(0, "Revenue", "figure"),
]


def outline(letters):
    return Outline(title="T", parts=tuple(Recipe(letter, sql=f"SELECT '{letter}'") for letter in letters))


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("the second chart", 3),
        ("the 2nd part", 2),
        ("Chart 1", 1),
        ("last table", 2),
        ("3", 3),
        ("the refunds chart", 3),
        ("revenue", 0),
    ],
)
def test_words_point_at_a_part_as_the_reader_sees_it(words, part):
    assert pointed_at(words, SHOWN).part == part


@pytest.mark.parametrize(
    ("words", "why"),
    [("third chart", "2 charts"), ("0", "4 parts"), ("by region", "which part"), ("payroll", "which"), ("", "which")],
)
def test_a_part_is_never_guessed(words, why):
    with pytest.raises(Refusal, match=why):
        pointed_at(words, SHOWN)


@pytest.mark.parametrize(("part", "to", "order"), [(3, "first", "dabc"), (1, "last", "acdb"), (1, "second", "acbd")])
def test_moving(part, to, order):
    assert moved(outline("abcd"), part, destination(to, SHOWN)) == outline(order)


def test_a_question_is_held_once_and_an_outline_is_neither_empty_nor_endless():
    redrawn = Recipe("a", sql="SELECT 'a'", as_table=True)
    assert added(outline("ab"), redrawn).parts == (redrawn, *outline("b").parts)
    with pytest.raises(Refusal, match="only part"):
        dropped(outline("a"), 0)
    with pytest.raises(Refusal, match="the most"):
        added(outline(map(str, range(MOST_PARTS))), redrawn)
