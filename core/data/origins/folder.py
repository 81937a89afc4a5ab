"""A file, or a folder of files, on this machine."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.data.files import FileReader, Loaded, ReadOptions, list_files, readers_for
from core.data.origins.origin import Offered, Origin
from core.data.origins.reach import Reach
from core.errors import Refusal


@dataclass(frozen=True)
class Folder(Origin):
    path: Path
    options: ReadOptions
    reach: Reach | None = None
    _readers: dict[int, FileReader] = field(default_factory=dict, init=False, compare=False)
    """By thread."""

    def tables(self) -> list[Offered]:
        if self.reach:  # listing opens workbooks
            for file in self._files():
                self.reach.path(file)
        return [
            Offered(name, (str(file),), self._fingerprint(file), file.name)
            for name, file in list_files(self.path).items()
        ]

    def copy(self, table: Offered, target: Path) -> Loaded:
        file = Path(table.address[0])
        if self.reach:
            self.reach.path(file)
        reader = self._readers.setdefault(threading.get_ident(), FileReader(self.options))
        loaded = reader.read(list_files(file)[table.name], target)
        if self._fingerprint(file) != table.fingerprint:
            target.unlink()
            raise Refusal(f"{file.name} changed while it was being read. Try again once it is complete.")
        return loaded

    def at_once(self, tables: Sequence[Offered]) -> int:
        return readers_for(Path(table.address[0]) for table in tables)

    def stamp(self) -> str:
        return "".join(map(self._fingerprint, self._files()))

    def close(self) -> None:
        while self._readers:
            self._readers.popitem()[1].close()

    def _files(self) -> list[Path]:
        entries = sorted(self.path.glob("*")) if self.path.is_dir() else [self.path]
        return [entry for entry in entries if entry.is_file() and not entry.name.startswith((".", "~$"))]

    def _fingerprint(self, file: Path) -> str:
        return f"{file_stamp(file)} {self.options}"


def file_stamp(file: Path) -> str:
    try:
        status = file.stat()
    except OSError as error:
        raise Refusal(f"{file.name} cannot be read: {error.strerror}.") from None
    return f"{file.name} {status.st_size} {status.st_mtime_ns}"
