from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.number_check import TUNING, read_cases, result_of
from core.agent.figures import unsupported, without
from core.data.rows import Column, Rows

CASES = list(read_cases(TUNING))
SALES = result_of(
    ["month", "band", "sales"],
    [
        ["2024-01-01", "Blink 182", "400"],
        ["2024-01-01", "Queen", "1000"],
        ["2024-02-01", "Blink 182", "530"],
        ["2024-02-01", "Queen", "910"],
    ],
    "SELECT 777 FROM sales WHERE price > 25",
)


def test_right_sentences_pass():
    assert [case.right for case in CASES if not case.passes(case.right)] == []


def test_planted_figures_are_caught_unless_they_are_another_measure_that_the_sentence_mentions():
    assert [case.wrong for case in CASES if case.passes(case.wrong)] == ["More than 1,800 customers ordered."]


@pytest.mark.parametrize(
    ("sentence", "passes"),
    [
        ("Blink 182 sold 530 in February.", True),
        ("Blink 182 sold 910 in February.", False),
        ("Blink 182 grew 32.5%.", True),
        ("Queen fell 9% in February.", True),
        ("Sales rose 2.9% in February.", True),
        ("That is 160 short of the target of 3,000.", True),
        ("Only prices above 25 count.", True),
        ("Sales were 777.", False),
        ("On 3 February 2024 at 10:30 nothing happened.", True),
        ("In 2019 nothing happened.", False),
        ("Queen sold EUR910 in February.", True),
        ("Queen sold .91K in February.", True),
        *((f"Sales were {figure}.", False) for figure in (".75 million", "USD9,999", "approx.9999", "_9999_")),
        *((text, False) for text in ("In May 77 orders came.", "Some 19 may be late.", "The ratio was 77:23.")),
    ],
)
def test_names_dates_the_question_and_the_query(sentence, passes):
    assert unsupported(sentence, [SALES], "Did we reach 3000?") == ([] if passes else [sentence])


DEALS = result_of(
    ["team", "won", "lost", "mrr", "churn_rate"],
    [["Alpha", "84", "126", "27600.50", "0.05"], ["Beta", "57", "61", "30380.25", "0.125"]],
)
QUARTERS = result_of(
    ["region", "q1_2025", "q2_2025", "q3_2025"], [["East", "1200", "1350", "1710"], ["West", "2210", "2045", "2380"]]
)


@pytest.mark.parametrize(
    ("result", "sentence", "right", "wrong"),
    [
        (DEALS, "Alpha won {}.", "84", "126"),
        (DEALS, "Beta's MRR is {}.", "$30,380", "$61"),
        (DEALS, "Alpha's win rate is {}.", "40%", "46%"),
        (DEALS, "Beta keeps {} of its customers.", "87.5%", "95%"),
        (DEALS, "Churn costs Alpha {} a month.", "$1,380", "$1,830"),
        (DEALS, "Beta's MRR annualises to {}.", "$364,563", "$346,563"),
        (QUARTERS, "West sold {} in Q2 2025.", "2,045", "2,210"),
        (QUARTERS, "East went from 1,200 in Q1 to {} in Q3.", "1,710", "1,350"),
        (QUARTERS, "East's Q2 is up from {}.", "1,200", "2,210"),
        (QUARTERS, "East sold {} over the three quarters.", "4,260", "4,620"),
        (QUARTERS, "East averaged {} a quarter.", "1,420", "1,520"),
    ],
)
def test_measures_and_periods_of_one_row(result, sentence, right, wrong):
    assert not unsupported(sentence.format(right), [result], "")
    assert unsupported(sentence.format(wrong), [result], "")


def test_rows_that_were_cut_off_have_no_total():
    cut = replace(SALES, rows=replace(SALES.rows, row_count=90))
    assert not unsupported("Sales total 2,840.", [SALES], "")
    assert unsupported("There are 90 rows. Sales total 2,840.", [cut], "") == ["Sales total 2,840."]


def test_only_the_unsupported_sentence_is_left_out():
    text = "Queen sold 1,910. It has 55 fans.\n- Nobody sold 12,345."
    assert without(text, unsupported(text, [SALES], "")) == "Queen sold 1,910."
    assert without("It sold 1,917.\n917.", ["917."]) == "It sold 1,917."


def test_a_sentence_that_runs_on_without_end_is_not_vouched_for():
    endless = "Queen sold " + "910, " * 4000 + "in February."
    assert unsupported(endless, [SALES], "") == [endless]


SPELLINGS = ("{:,}", "{}", "€{:,}.00", "EUR{}", "**{:,}**", "({:,})", "{},00 €")


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(st.integers(3000, 10**9), st.sampled_from(SPELLINGS), st.sampled_from([",", ".", " ", "’"]), st.integers(3, 9))
def test_a_cell_passes_however_it_is_written_and_a_multiple_of_it_does_not(value, spelling, thousands, times):
    result = result_of(["band", "sales"], [["Queen", str(value)]], "FROM sales")

    def passes(number):
        written = spelling.format(number).replace(",", thousands if spelling == "{:,}" else ",")
        return not unsupported(f"Queen sold {written} there.", [result], "")

    assert (passes(value), passes(value * times)) == (True, False)


WORDS = "0 1 2 3 2024 1,5 1.000 0.0 2nd % K points times top over of up rest rank Q1 May year a b . - ٣ ² 万"
CELLS = {
    "integer": st.sampled_from([0, 1, -1, 2, 2024, 10**30]),
    "float": st.sampled_from([0.0, 0.5, -0.5, 1e308, 5e-324]),
    "text": st.sampled_from(["", "a", "b", "(", "2024", "2024-99-99", "may", "3"]),
    "date": st.sampled_from(["2024-05-01", "2024-06-01", "0001-01-01"]),
    "boolean": st.booleans(),
}


@st.composite
def results(draw):
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4))
    columns = tuple(Column(draw(st.sampled_from(["year", "rate", "a"])), "", kind) for kind in kinds)
    rows = tuple(draw(st.lists(st.tuples(*(CELLS[kind] | st.none() for kind in kinds)), max_size=5)))
    return replace(SALES, rows=Rows(columns, rows, len(rows) + draw(st.integers(0, 1))))


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.lists(st.sampled_from([*WORDS.split(), "9" * 400, "1" + "0" * 5000]), max_size=10),
    st.lists(results(), max_size=2),
)
def test_any_text_and_any_result_give_sentences_of_that_text(words, some):
    text = " ".join(words)
    assert all(sentence in text for sentence in unsupported(text, some, ""))
