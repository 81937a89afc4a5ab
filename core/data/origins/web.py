"""One file at an http(s) address."""

import base64
import http.client
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from core.data.origins.downloads import MOST_BYTES, Downloads, check_size
from core.data.origins.origin import Offered
from core.data.origins.reach import Reach
from core.data.origins.secrets import SecretUrl
from core.errors import Refusal

WEB_SCHEMES = ("http", "https")

_SUFFIXES = {
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/json": ".json",
    "application/x-ndjson": ".jsonl",
    "application/vnd.apache.parquet": ".parquet",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
}
_SILENCE_SECONDS = 30


@dataclass
class Web(Downloads):
    url: SecretUrl
    reach: Reach | None

    def tables(self) -> list[Offered]:
        return self.offered(fetch_page(self.url, self.reach, self.new_folder(), MOST_BYTES))


def fetch_page(url: SecretUrl, reach: Reach | None, folder: Path, most_bytes: int) -> Path:
    parts = urlsplit(reach.url(url.revealed) if reach else url.revealed)
    request = urllib.request.Request(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl())
    if parts.username:
        credentials = base64.b64encode(f"{unquote(parts.username)}:{unquote(parts.password or '')}".encode()).decode()
        request.add_unredirected_header("Authorization", f"Basic {credentials}")
    try:
        with urllib.request.build_opener(_Redirects(reach)).open(request, timeout=_SILENCE_SECONDS) as response:
            return _save(response, folder / _name(parts.path, response.headers), most_bytes)
    except urllib.error.HTTPError as error:
        raise Refusal(f"{url.written} cannot be read: the server answered {error.code}.") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", None) or type(error).__name__
        raise Refusal(f"{url.written} cannot be read: {url.scrub(str(cause))}.") from None


class _Redirects(urllib.request.HTTPRedirectHandler):
    def __init__(self, reach: Reach | None) -> None:
        self._reach = reach

    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        target = arguments[-1]
        if urlsplit(target).scheme not in WEB_SCHEMES:
            raise Refusal("That address redirects to something other than a web address.")
        if self._reach:
            self._reach.url(target)
        return super().redirect_request(*arguments)


def _name(path: str, headers: http.client.HTTPMessage) -> str:
    name = PurePosixPath((headers.get_filename() or unquote(path)).replace("\\", "/").replace("\0", "")).name.lstrip(
        "."
    )
    name = name[-120:] or "data"
    return name if PurePosixPath(name).suffix else name + _SUFFIXES.get(headers.get_content_type(), "")


def _save(response: http.client.HTTPResponse, file: Path, most_bytes: int) -> Path:
    promised = response.length
    check_size(file.name, promised or 0, most_bytes)
    with file.open("wb") as saved:
        while chunk := response.read(1 << 20):
            check_size(file.name, saved.tell() + len(chunk), most_bytes)
            saved.write(chunk)
        if promised and saved.tell() < promised:  # half a CSV would read as a whole one
            raise Refusal(f"The download of {file.name} broke off. Try again.")
    return file
