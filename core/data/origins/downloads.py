"""Files that lie elsewhere. They are fetched to a scratch folder, and then read like any others."""

import hashlib
import shutil
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp

from core.data.files import Loaded, ReadOptions
from core.data.origins.folder import Folder
from core.data.origins.origin import Offered, Origin
from core.errors import Refusal

MOST_BYTES = 20_000_000_000
"""For one file of a source."""


@dataclass
class Downloads(Origin):
    options: ReadOptions
    _scratch: list[Path] = field(default_factory=list, init=False)

    def new_folder(self) -> Path:
        self._scratch.append(Path(mkdtemp(prefix="sayso-download-")))
        return self._scratch[-1]

    def offered(self, file: Path) -> list[Offered]:
        """The tables in a fetched file. Its time says nothing, so its content is the fingerprint."""
        with file.open("rb") as content:
            fingerprint = f"{hashlib.file_digest(content, 'sha256').hexdigest()} {self.options}"
        tables = Folder(file, self.options).tables()
        return [replace(table, address=(str(file), table.name), fingerprint=fingerprint) for table in tables]

    def copy(self, table: Offered, target: Path) -> Loaded:
        file, name = table.address
        with closing(Folder(Path(file), self.options)) as folder:
            return folder.copy(next(each for each in folder.tables() if each.name == name), target)

    def close(self) -> None:
        while self._scratch:
            shutil.rmtree(self._scratch.pop(), ignore_errors=True)


def check_size(name: str, size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Refusal(f"{name} is larger than {most_bytes // 1_000_000:,} MB, which is the most that I fetch.")
