"""First questions about a new table. Each is a command, so it needs no model."""

import re

from core.data.catalog import VisibleTable
from core.data.table import quote_name
from core.rendering.formats import one_line
from core.rendering.reply import Button
from core.workspace.sight import spoken_form

_QUESTIONS = 4
_NOT_AN_AMOUNT = re.compile(r"\b(id|key|code|no|nr|number|zip|year|quarter|month|week|day|phone|version|column\d+)$")
_DOES_NOT_ADD_UP = re.compile(r"\b(price|rate|ratio|share|percent|pct|score|age|avg|average|margin)\b")


def first_questions(visible: VisibleTable) -> tuple[Button, ...]:
    table, columns = visible.sql_name, visible.columns
    amounts = [c for c in columns if c.is_number and not _NOT_AN_AMOUNT.search(spoken_form(c.name))]
    label, figure = "Rows", "count(*) AS rows"
    if amounts:
        amount = min(amounts, key=lambda column: column.kind == "integer").name
        word, function = ("Average", "avg") if _DOES_NOT_ADD_UP.search(spoken_form(amount)) else ("Total", "sum")
        label = f"{word} {amount}"
        figure = f"{function}({quote_name(amount)}) AS {quote_name(label)}"
    questions = {}
    for group in [column.name for column in columns if column.type == "VARCHAR"][:1]:
        questions[f"{label} by {group}"] = (
            f"sql SELECT {quote_name(group)}, {figure} FROM {table} GROUP BY 1 ORDER BY 2 DESC"
        )
    for day in [column.name for column in columns if column.is_time][:1]:
        month = f"date_trunc('month', {quote_name(day)})::DATE AS month"
        questions.setdefault(f"{label} by month", f"sql SELECT {month}, {figure} FROM {table} GROUP BY 1 ORDER BY 1")
    questions |= {
        "Check its quality": f"check {visible.table.full_name}",
        "Show the first rows": f"sql SELECT * FROM {table} LIMIT 10",
        "Describe its columns": f"describe {visible.table.full_name}",
        label if amounts else "Count its rows": f"sql SELECT {figure} FROM {table}",
    }
    return tuple(Button(label=one_line(text, 70), says=says) for text, says in questions.items())[:_QUESTIONS]
