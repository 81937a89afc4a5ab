import contextlib

import pytest
from typer.testing import CliRunner

from bots.cli import admin, app, home, oversight, sources


@pytest.fixture
def run(sayso, monkeypatch):
    """Runs a command in this process and on its open Sayso, so that it costs no start-up."""
    for module in (admin, home, oversight, sources):
        monkeypatch.setattr(module, "opened", lambda **_: contextlib.nullcontext(sayso))
    return lambda words, *more: CliRunner().invoke(app, [*words.split(), *more], catch_exceptions=False).stdout
