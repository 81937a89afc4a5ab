"""The real command on a machine that has no Sayso home, in a process of its own."""

import asyncio
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Done:
    code: int
    out: str
    err: str


class Terminal:
    def __init__(self, folder, **variables):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        root = str(Path(__file__).resolve().parents[1])
        self._environment = {"HOME": str(folder), "PATH": os.environ["PATH"], "PYTHONPATH": root} | variables

    async def start(self, *arguments, **streams):
        pipes = {
            "stdin": asyncio.subprocess.DEVNULL,
            "stdout": asyncio.subprocess.PIPE,
            "stderr": asyncio.subprocess.PIPE,
        }
        command = (sys.executable, "-m", "bots.cli", *map(str, arguments))
        return await asyncio.create_subprocess_exec(*command, cwd=self.folder, env=self._environment, **pipes | streams)

    async def run(self, *arguments):
        return await finished(await self.start(*arguments))

    async def confirmed(self, world, person, *arguments):
        """Runs a command that shows a code, which the person sends in chat and confirms."""
        process = await self.start(*arguments)
        while not (shown := re.search(r"login \w{4}-\w{4}", line := (await process.stderr.readline()).decode())):
            assert line, "the command showed no code"
        await world.press(person, await world.ask(person, shown[0]), "Confirm")
        return await finished(process)


async def finished(process):
    out, err = await process.communicate()
    return Done(process.returncode, out.decode(), (err or b"").decode())
