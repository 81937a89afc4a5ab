"""How large a packed file would become, found out before it is unpacked."""

import zipfile
import zlib
from pathlib import Path

from core.data.files.cells import literal_path, one_row
from core.errors import Refusal


def check_archive(path: Path, most_bytes: int) -> None:
    """Passes a file that is no ZIP archive, such as an .xls workbook."""
    if not zipfile.is_zipfile(path):
        return
    try:
        with zipfile.ZipFile(path) as archive:
            _check(path, sum(entry.file_size for entry in archive.infolist()), most_bytes)
            # This stops at the size that each entry states, so one that understates it fails its checksum.
            intact = archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        intact = False
    if not intact:
        raise Refusal(f"{path.name} is damaged or not a workbook, so save it again.")


def check_parquet(path: Path, most_bytes: int) -> None:
    """A run of equal values takes next to no room even when unpacked, so each value counts as at least a byte."""
    import duckdb

    sizes = f"SELECT sum(greatest(total_uncompressed_size, num_values)) FROM parquet_metadata({literal_path(path)})"
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
            (size,) = one_row(db, sizes)
    except (duckdb.Error, UnicodeDecodeError):
        raise Refusal(f"{path.name} is damaged or not a Parquet file, so export it again.") from None
    _check(path, size or 0, most_bytes)


def _check(path: Path, size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Refusal(f"{path.name} unpacks to more than the limit of {most_bytes / 1e6:,g} MB, so split it up.")
