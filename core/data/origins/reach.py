"""The places that an admin has opened to builders and to `use`."""

import posixpath
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from core.errors import Refusal


@dataclass(frozen=True)
class Reach:
    folders: tuple[Path, ...]
    hosts: tuple[str, ...]
    """Such as `data.example.com`, `*.example.com`, `example.com:8443`, or a bucket as `s3://reports`."""
    closed: tuple[Path, ...]
    """The home and the export folders, which stay shut whatever else is open."""
    closed_urls: tuple[str, ...] = ()

    def path(self, path: str | Path) -> Path:
        """Where it really leads, with links and `..` followed. The refusal is the same whether or not it exists."""
        try:
            real = Path(path).resolve()
        except (OSError, ValueError, RuntimeError):
            raise Refusal("That is not a path that can be followed.") from None
        is_open = any(real.is_relative_to(folder.resolve()) for folder in self.folders)
        if not is_open or any(overlap(real, folder) for folder in self.closed):
            raise Refusal(f"{path} is not in a folder that an admin has opened. Ask one to add it to `allowed`.")
        return real

    def url(self, url: str) -> str:
        """Ask again for each redirect."""
        try:
            parts = urlsplit(url)
            host, port = parts.hostname or "", parts.port
        except ValueError:
            raise Refusal("That is not a URL.") from None
        if "@" in parts.netloc or "${" in url or "\\" in url:
            raise Refusal("A URL given here cannot hold credentials. Ask an admin to add it as a named connection.")
        place = host if port in (None, {"http": 80, "https": 443}.get(parts.scheme)) else f"{host}:{port}"
        if parts.scheme not in ("http", "https"):
            place = f"{parts.scheme}://{place}"
        if not any(("://" in place) == ("://" in allowed) and fnmatchcase(place, allowed) for allowed in self.hosts):
            raise Refusal(f"{place} is not a host that an admin has opened. Ask one to add it to `allowed`.")
        if any(_within(url, closed) for closed in self.closed_urls):
            raise Refusal("That address belongs to a source, which is read only through its grants.")
        return url


def _within(url: str, closed: str) -> bool:
    """However its path is spelled, and whatever follows a question mark."""

    def place(address: str) -> PurePosixPath:
        host, _, path = address.partition("://")[2].partition("?")[0].partition("#")[0].partition("/")
        return PurePosixPath(posixpath.normpath(unquote(f"{host.rpartition('@')[2].partition(':')[0]}/{path}").lower()))

    return "://" in closed and place(url).is_relative_to(place(closed))


def overlap(one: Path, other: Path) -> bool:
    one, other = one.resolve(), other.resolve()
    return one.is_relative_to(other) or other.is_relative_to(one)
