"""Exports a query's rows to a file in a folder that an admin listed."""

import filecmp
import re
import shutil
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from core.actions.plan import Decision, Effect
from core.data.durable import sync
from core.errors import Refusal
from core.settings import Settings
from core.store.database import after_commit
from core.workspace.export_folders import usable_folder
from core.workspace.rules import Rules

_FILE_NAME = re.compile(r"(?:(?P<folder>[^/]+)/)?(?P<file>\w[\w .-]{0,50}\.(?:csv|parquet))", re.IGNORECASE)


def destination(rules: Rules, settings: Settings, written: str) -> tuple[str, Path]:
    """The name of the export folder that `file` or `folder/file` means, and the file's path in it."""
    if not rules.exports:
        raise Refusal("No folder is open to exports. An admin lists them under `exports` in the workspace file.")
    if not (match := _FILE_NAME.fullmatch(written)):
        raise Refusal("Export to a short, plain file name that ends in .csv or .parquet, such as 'orders.csv'.")
    meant = [name for name in rules.exports if name.lower() == (match["folder"] or name).lower()]
    if len(meant) != 1:
        raise Refusal(
            f"Name an export folder: {' or '.join(repr(f'{name}/{match.group(2)}') for name in rules.exports)}."
        )
    return meant[0], usable_folder(rules, meant[0], settings.home) / match["file"]


def check_absent(path: Path) -> None:
    if path.is_symlink() or path.exists():
        raise Refusal(
            f"There is a file {path.name} there already, and an export never overwrites. Choose another name."
        )


class ExportFile(Effect):
    name = "export file"

    file: str
    folder: str
    path: Path

    @property
    def staged(self) -> tuple[str, ...]:
        return (self.file,)

    def apply(self, tx: Connection, decision: Decision) -> str:
        rules, settings, shown = decision.asker.workspace.rules, decision.settings, f"{self.folder}/{self.path.name}"
        if self.folder not in rules.exports or destination(rules, settings, shown)[1] != self.path:
            raise Refusal(f"The export folder {self.folder} has changed since.")
        try:
            self._place(settings.tables_dir / self.file)
        except OSError as error:
            raise Refusal(f"The export folder {self.folder} could not be written to: {error.strerror}.") from None
        after_commit(tx, partial(self.discard, settings))
        return f"Exported to {shown}."

    def _place(self, staged: Path) -> None:
        """Linking a finished draft in makes the file whole or absent, and fails rather than overwrite."""
        draft = self.path.with_name(f".{staged.stem}.part")
        draft.unlink(missing_ok=True)
        if self.path.is_file() and not self.path.is_symlink() and filecmp.cmp(staged, self.path, shallow=False):
            return  # an attempt that was killed just before its commit put it there
        check_absent(self.path)
        try:
            with staged.open("rb") as source, draft.open("xb") as copy:
                shutil.copyfileobj(source, copy)
            sync(draft)
            self.path.hardlink_to(draft)
        finally:
            draft.unlink(missing_ok=True)
        sync(self.path.parent)
