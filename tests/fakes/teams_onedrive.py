"""Where a file goes once its recipient has consented, and where those that people attach are kept."""

import re
import uuid

from aiohttp import web


class OneDrive:
    def __init__(self):
        self.files = {}
        self.faults = []
        """What the next uploads get: an HTTP status, or None (no fault)."""
        self.downloads = []
        """The names of the attached files that were fetched."""
        self._sessions = {}
        self._attached = {}

    def routes(self):
        return [web.put("/onedrive/{id}", self._upload), web.get("/onedrive/{id}", self._download)]

    def attachment(self, address, name, content):
        self._attached[file_id := str(uuid.uuid4())] = name, content
        return {
            "contentType": "application/vnd.microsoft.teams.file.download.info",
            "name": name,
            "content": {"downloadUrl": f"{address}/onedrive/{file_id}?tempauth=1", "uniqueId": file_id},
        }

    async def _download(self, request):
        if "Authorization" in request.headers:
            return web.Response(status=401)
        name, content = self._attached[request.match_info["id"]]
        self.downloads.append(name)
        return web.Response(body=content)

    def start_upload(self, address, name):
        self._sessions[file_id := str(uuid.uuid4())] = b""
        return {
            "name": name,
            "uploadUrl": f"{address}/onedrive/{file_id}",
            "contentUrl": f"https://example-my.sharepoint.com/personal/{name}",
            "uniqueId": file_id,
            "fileType": name.rpartition(".")[2],
        }

    async def _upload(self, request):
        file_id, fragment = request.match_info["id"], await request.read()
        if self.faults and (fault := self.faults.pop(0)):
            return web.Response(status=fault)
        if "Authorization" in request.headers:
            return web.Response(status=401)
        if file_id not in self._sessions:
            return web.Response(status=404)
        first, last, size = map(
            int, re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", request.headers["Content-Range"]).groups()
        )
        if first != len(self._sessions[file_id]) or last + 1 - first != len(fragment):
            return web.Response(status=416)
        self._sessions[file_id] += fragment
        if last + 1 < size:
            return web.Response(status=202)
        self.files[file_id] = self._sessions.pop(file_id)
        return web.Response(status=201)
