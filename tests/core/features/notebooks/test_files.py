import ast
import json
import subprocess
import sys

import pytest

from core.features.notebooks.files import TARGETS, fill_in

AWKWARD = "https://example.com/\"'\\\n# %%\n{{ 1 }}😀"


def source_of(file):
    if not file.name.endswith(".ipynb"):
        return file.content.decode()
    return "\n".join(cell["source"] for cell in json.loads(file.content)["cells"] if cell["cell_type"] == "code")


@pytest.mark.parametrize("target", TARGETS)
def test_values_stay_text_and_the_title_only_names_the_file(target):
    file = fill_in(target, '../Churn"; import evil', AWKWARD, "x_1")
    assigned = {n.targets[0].id: n.value for n in ast.parse(source_of(file)).body if is_named_assignment(n)}
    assert (assigned["SERVER"].value, assigned["EXPORT"].value) == (AWKWARD, "x_1")
    assert file.name in ("churn-import-evil.ipynb", f"churn-import-evil-{target}.py")
    assert b"evil" not in file.content


def is_named_assignment(node):
    return isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)


def test_what_is_generated_passes_the_linter(tmp_path):
    for target in TARGETS:
        file = fill_in(target, "Sales", "https://example.com", "x_1")
        (tmp_path / file.name).write_bytes(file.content)
    for command in (["check", "--select", "B,E,F,I,W"], ["format", "--diff"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--isolated", "--no-cache", "--line-length", "120", tmp_path]
        done = subprocess.run(ruff, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
