"""A backup's file: a ZIP of a manifest, each state table as JSON lines, and files of the home."""

import contextlib
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from core.errors import Refusal

FORMAT = 1

_MANIFEST = "sayso-backup.json"
_LARGEST_MANIFEST = 64 << 20
_LARGEST_DEFLATED = 16 << 20
"""A large table is compressed already, and deflating it would take most of the time."""
_BLOCK = 1 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


class Dumped(BaseModel):
    columns: tuple[str, ...]
    rows: int


class _AnyFormat(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int


class Manifest(_AnyFormat):
    made_at: AwareDatetime
    revision: str
    key_check: str
    state: dict[str, Dumped]
    files: tuple[str, ...]
    """Paths within the home."""


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False)
        self.files: list[str] = []

    def rows(self, table: str) -> IO[bytes]:
        return self._zip.open(_rows_member(table), "w", force_zip64=True)

    def add_file(self, name: str, path: Path) -> None:
        with path.open("rb") as source:
            member = zipfile.ZipInfo.from_file(path, _file_member(name), strict_timestamps=False)
            member.compress_type = zipfile.ZIP_STORED if member.file_size > _LARGEST_DEFLATED else zipfile.ZIP_DEFLATED
            with self._zip.open(member, "w", force_zip64=True) as target:
                shutil.copyfileobj(source, target, _BLOCK)
        self.files.append(name)

    def add_bytes(self, name: str, content: bytes) -> None:
        self._zip.writestr(_file_member(name), content)
        self.files.append(name)

    def add_manifest(self, manifest: Manifest) -> None:
        self._zip.writestr(_MANIFEST, manifest.model_dump_json(indent=1))

    def close(self) -> None:
        self._zip.close()


class Reader:
    """Each member's checksum is checked as its end is read. Only what the manifest lists is ever read."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._zip = archive
        self._name = name
        self.manifest = self._read_manifest()
        if not all(map(_stays_inside, self.manifest.files)):
            raise self.damaged("it names a file outside the home")
        members = [*map(_rows_member, self.manifest.state), *map(_file_member, self.manifest.files)]
        if sorted([_MANIFEST, *members]) != sorted(archive.namelist()) or len(set(members)) < len(members):
            raise self.damaged("it does not hold what its manifest lists")

    @property
    def size(self) -> int:
        return sum(member.file_size for member in self._zip.infolist())

    def rows(self, table: str) -> IO[bytes]:
        return self._open(_rows_member(table))

    def extract(self, name: str, target: IO[bytes]) -> None:
        with self._open(_file_member(name)) as source:
            shutil.copyfileobj(source, target, _BLOCK)

    def damaged(self, how: str) -> Refusal:
        return _damaged(self._name, how)

    def _open(self, name: str) -> IO[bytes]:
        member = self._zip.getinfo(name)
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self.damaged("it is encrypted or packed in a way that Sayso does not write")
        if member.header_offset < 0:
            raise self.damaged("a part of it is missing")
        return self._zip.open(member)

    def _read_manifest(self) -> Manifest:
        if _MANIFEST not in self._zip.namelist():
            raise Refusal(f"{self._name} is not a Sayso backup. Give the file that `sayso backup` wrote.")
        with self._open(_MANIFEST) as member:
            text = member.read(_LARGEST_MANIFEST)
        try:
            if _AnyFormat.model_validate_json(text).format > FORMAT:
                raise from_newer_sayso(self._name)
            return Manifest.model_validate_json(text)
        except ValidationError:
            raise self.damaged("its manifest cannot be read") from None


@contextlib.contextmanager
def reading(path: Path) -> Iterator[Reader]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refusal(f"{path} cannot be opened: {error.strerror}.") from None
    with file:
        try:
            archive = zipfile.ZipFile(file)
        except (*_DAMAGE, OSError):
            raise Refusal(f"{path.name} is cut short, or is not a Sayso backup. Copy it again.") from None
        try:
            yield Reader(archive, path.name)
        except _DAMAGE:
            raise _damaged(path.name, "a part of it fails its checksum") from None


def from_newer_sayso(name: str) -> Refusal:
    return Refusal(f"{name} was written by a newer Sayso. Upgrade Sayso to restore it.")


def _damaged(name: str, how: str) -> Refusal:
    return Refusal(f"{name} is damaged: {how}. Nothing was restored. Copy it again, or use another backup.")


def _stays_inside(name: str) -> bool:
    return "\0" not in name and not {"", ".", ".."} & set(name.split("/"))


def _rows_member(table: str) -> str:
    return f"state/{table}.jsonl"


def _file_member(name: str) -> str:
    return f"home/{name}"
