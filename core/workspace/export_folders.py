"""The folders that exports may go to. None may overlap a source or the home, or an export could become data."""

from pathlib import Path

from core.errors import Refusal
from core.workspace.rules import Rules


def usable_folder(rules: Rules, name: str, home: Path) -> Path:
    """Links are followed afresh each time, since one may have been put in the folder's place."""
    folder = Path(rules.exports[name].path).resolve()
    for what, path in [("Sayso's home", home), *(("a source", Path(s.path)) for s in rules.sources.values() if s.path)]:
        if folder.is_relative_to(path.resolve()) or path.resolve().is_relative_to(folder):
            raise Refusal(f"The export folder {name} overlaps {what}. An admin must choose a folder apart from it.")
    if not folder.is_dir():
        raise Refusal(f"The export folder {name} does not exist. An admin must create it.")
    return folder
