"""Fills in the templates. A server's address and an export's id are all that goes into a file."""

import json
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

from core.rendering.formats import file_name
from core.rendering.reply import File

if TYPE_CHECKING:
    from jinja2 import Environment

Format = Literal["notebook", "streamlit", "dash", "gradio"]


@dataclass(frozen=True)
class Target:
    noun: str
    packages: tuple[str, ...]


TARGETS: dict[Format, Target] = {
    "notebook": Target("Jupyter notebook", ("jupyterlab", "pandas")),
    "streamlit": Target("Streamlit app", ("streamlit", "pandas")),
    "dash": Target("Dash app", ("dash", "dash-ag-grid", "pandas")),
    "gradio": Target("Gradio app", ("gradio", "pandas")),
}


def fill_in(target: Format, title: str, server: str, export_id: str) -> File:
    """The title only names the file."""
    template = _environment().get_template(f"{target}.py.jinja")
    source = template.render(server=server, export_id=export_id, packages=TARGETS[target].packages)
    if target == "notebook":
        notebook = json.dumps(_as_notebook(source), indent=1)
        return File(name=file_name(title, "ipynb"), content=notebook.encode(), media_type="application/x-ipynb+json")
    # With a hyphen in its name, a script cannot shadow a module that it imports.
    return File(name=file_name(title, "py", target), content=source.encode(), media_type="text/x-python")


def how_to_run(target: Format, name: str) -> str:
    program = "jupyter lab" if target == "notebook" else "python"
    return f"pip install {' '.join(TARGETS[target].packages)}\n{program} {name}"


def _as_notebook(source: str) -> dict[str, object]:
    """The template is Markdown, and then cells of code that each start with `# %%`."""
    introduction, *code = (cell.strip() for cell in source.split("\n# %%\n"))
    unrun: dict[str, object] = {"cell_type": "code", "execution_count": None, "outputs": []}
    cells: list[dict[str, object]] = [{"cell_type": "markdown", "source": introduction}]
    cells += [unrun | {"source": cell} for cell in code]
    return {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "cells": [{"id": f"cell-{number}", "metadata": {}, **cell} for number, cell in enumerate(cells, 1)],
    }


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("core.features.notebooks"),
        finalize=_as_literal,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )


def _as_literal(value: object) -> str:
    """On one line, and read alike by Python and by the TOML of a script's header."""
    return json.dumps(value, ensure_ascii=False)
