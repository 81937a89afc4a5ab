"""Where a file goes once its recipient has consented."""

import re
import uuid

from aiohttp import web


class OneDrive:
    def __init__(self):
        self.files = {}
        self.faults = []
        """What the next uploads get: an HTTP status, or None (no fault)."""
        self._sessions = {}

    def routes(self):
        return [web.put("/onedrive/{id}", self._upload)]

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
