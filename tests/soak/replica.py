"""A real `sayso serve` in a process of its own."""

import asyncio
import os
import re
import signal
import time
from pathlib import Path

from tests.fakes.chat import until
from tests.terminal import Terminal

_CACHE = {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))}
"""Or each worker would list the machine's fonts afresh."""


class Replica:
    def __init__(self, log, environment):
        self.log = log
        self.address = None
        self._terminal = Terminal(log.parent, SAYSO_PORT="0", **_CACHE | environment)
        self._process = None

    @property
    def alive(self):
        return self._process is not None and self._process.returncode is None

    async def start(self):
        with self.log.open("ab") as log:
            start = log.tell()
            self._process = await self._terminal.start("serve", stdout=log, stderr=log)

        def announced():
            said = self.log.read_bytes()[start:].decode(errors="replace")
            assert self.alive, said
            return re.search(r"listening at (http://[\d.]+:\d+)", said)

        self.address = (await until(announced))[1]

    async def stop(self, number=signal.SIGTERM):
        """Its exit code, and how many seconds it took."""
        began = time.monotonic()
        if self.alive:
            self._process.send_signal(number)
        code = await asyncio.wait_for(self._process.wait(), 60) if self._process else None
        return code, time.monotonic() - began

    async def kill(self):
        await self.stop(signal.SIGKILL)
