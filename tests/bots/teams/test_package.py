import json
import zipfile

import pytest
from PIL import Image
from typer.testing import CliRunner

from bots.cli import app
from core.errors import Refusal
from tests.fakes.teams_entra import APP_ID


def package(path, app_id):
    arguments = ["teams", "package", "--output", str(path)]
    return CliRunner().invoke(app, arguments, env={"TEAMS_APP_ID": app_id}, catch_exceptions=False)


def test_the_package_names_the_bot_and_has_both_icons(tmp_path):
    assert "HTTPS" in package(tmp_path / "app.zip", APP_ID).stdout

    with zipfile.ZipFile(tmp_path / "app.zip") as zipped:
        manifest = json.loads(zipped.read("manifest.json"))
        colour, outline = (Image.open(zipped.open(manifest["icons"][kind])) for kind in ("color", "outline"))
        assert (colour.size, outline.size) == ((192, 192), (32, 32))
        assert {pixel[:3] for _, pixel in outline.getcolors()} == {(255, 255, 255)}
        assert outline.getchannel("A").getextrema() == (0, 255)
    assert (manifest["id"], manifest["bots"][0]["botId"]) == (APP_ID, APP_ID)


@pytest.mark.parametrize(
    ("name", "app_id", "said"),
    [("app.zip", "", "Set TEAMS_APP_ID"), ("app.zip", "sayso", "takes an id"), ("no/app.zip", APP_ID, "not be saved")],
)
def test_a_package_that_cannot_be_made_is_refused(tmp_path, name, app_id, said):
    with pytest.raises(Refusal, match=said):
        package(tmp_path / name, app_id)
