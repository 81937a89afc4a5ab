"""A file, or a folder of files, on this machine."""

from dataclasses import dataclass
from pathlib import Path

from core.data.files import Loaded, ReadOptions, list_files, read_file
from core.data.origins.origin import Offered, Origin
from core.data.origins.reach import Reach
from core.errors import Refusal


@dataclass(frozen=True)
class Folder(Origin):
    path: Path
    options: ReadOptions
    reach: Reach | None = None

    def tables(self) -> list[Offered]:
        return [
            Offered(name, (str(file),), self._fingerprint(file), file.name)
            for name, file in list_files(self.path).items()
        ]

    def copy(self, table: Offered, target: Path) -> Loaded:
        file = Path(table.address[0])
        if self.reach:
            self.reach.path(file)
        loaded = read_file(file, target, self.options)
        if self._fingerprint(file) != table.fingerprint:
            target.unlink()
            raise Refusal(f"{file.name} changed while it was being read. Try again once it is complete.")
        return loaded

    def stamp(self) -> str:
        return "".join(table.fingerprint for table in self.tables())

    def _fingerprint(self, file: Path) -> str:
        return f"{file_stamp(file)} {self.options}"


def file_stamp(file: Path) -> str:
    try:
        status = file.stat()
    except OSError as error:
        raise Refusal(f"{file.name} cannot be read: {error.strerror}.") from None
    return f"{file.name} {status.st_size} {status.st_mtime_ns}"
