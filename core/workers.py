"""Warm worker processes for queries and charts, which are killed when a call is cancelled or overruns."""

import asyncio
import contextlib
import logging
import os
import secrets
import select
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from core.errors import Exhausted, Unavailable
from core.events import WorkerCalled, WorkerReplaced, emit
from core.worker_process import frame, read_frame

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_IN_BACKGROUND = ContextVar("in_background", default=False)
# Workers run SQL that a model wrote, so they get no token or key from the environment.
_INHERITED = ("PATH", "HOME", "LANG", "LC_", "PYTHON", "XDG_", "MPLCONFIGDIR", "FONTCONFIG_", "SSL_CERT_")
_STARTUP_SECONDS = 120


class _Worker:
    def __init__(self, memory_mb: int, warm_ups: Sequence[Callable[[], object]]) -> None:
        environment = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
        # A killed worker cannot tidy up, and what a query spills to disk is raw data.
        self._scratch = str(Path(tempfile.gettempdir(), f"sayso-worker-{secrets.token_hex(8)}"))
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                f"from core.worker_process import serve; serve({memory_mb}, {self._scratch!r})",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | {"OPENBLAS_NUM_THREADS": "1", "TMPDIR": self._scratch},
            process_group=0,  # Ctrl-C is for the parent. In a session of its own, Linux would ignore its niceness
        )
        self.ready = False
        self._send(tuple(warm_ups))

    def _send(self, message: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(frame(message))
        self._process.stdin.flush()

    def receive(self) -> tuple[bool, Any]:
        return cast(tuple[bool, Any], read_frame(self._process.stdout))

    def exchange(self, request: object) -> tuple[bool, Any]:
        self._send(request)
        return self.receive()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    @property
    def has_replied(self) -> bool:
        waiting = select.poll()
        waiting.register(cast(Any, self._process.stdout), select.POLLIN)
        return bool(waiting.poll(0))

    def kill(self) -> None:
        self._process.kill()
        with contextlib.suppress(OSError, ValueError), self._process:  # leaving closes the pipes and reaps it
            pass
        shutil.rmtree(self._scratch, ignore_errors=True)


@contextlib.contextmanager
def in_background() -> Iterator[None]:
    """Calls made within leave one worker free, for people who are waiting."""
    token = _IN_BACKGROUND.set(True)
    try:
        yield
    finally:
        _IN_BACKGROUND.reset(token)


class Workers:
    """A fixed number of processes, started at once so that they warm up beside the caller."""

    def __init__(self, count: int, memory_mb: int, warm_ups: Sequence[Callable[[], object]] = ()) -> None:
        self.memory_mb = memory_mb
        self._warm_ups = warm_ups
        self._all: set[_Worker] = set()
        # Threads of their own, or long queries would use up those that the rest of the program shares.
        self._threads = ThreadPoolExecutor(count, "worker")
        # Last in, first out: a quiet server keeps using the worker whose caches are warm.
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        self._background = asyncio.Semaphore(max(count - 1, 1))
        self._queueing, self._no_queue = 0, asyncio.Event()
        self._no_queue.set()
        for _ in range(count):
            self._idle.put_nowait(self._start())

    async def call(self, seconds: float, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a module-level function in a worker. `seconds` counts from when one is free and warmed up."""
        async with self._background if _IN_BACKGROUND.get() else contextlib.nullcontext():
            return cast(T, await self._call(seconds, function, args, kwargs))

    async def _call(self, seconds: float, function: object, args: object, kwargs: object) -> object:
        asked = time.monotonic()
        worker = await self._next_free()
        reusable, began = False, None
        try:
            if worker not in self._all:
                raise RuntimeError("The workers are closed.")
            if not worker.alive:
                worker = self._replace(worker)
            if not worker.ready:
                worker.ready, failure = await self._wait_for(_STARTUP_SECONDS, worker.receive)
                if not worker.ready:
                    raise failure
            began = time.monotonic()
            succeeded, value = await self._wait_for(seconds, worker.exchange, (function, args, kwargs))
            reusable = not isinstance(value, Exhausted | Unavailable)
        finally:
            self._idle.put_nowait(worker if reusable or worker not in self._all else self._replace(worker))
            if began:
                emit(WorkerCalled(getattr(function, "__name__", ""), began - asked, time.monotonic() - began))
        if not succeeded:
            raise value
        return value

    async def lull(self, seconds: float) -> None:
        """Wait, for so long at most, until no call is queueing for a worker."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._no_queue.wait()

    async def _next_free(self) -> _Worker:
        if not self._idle.empty():
            return self._idle.get_nowait()
        self._queueing += 1
        self._no_queue.clear()
        try:
            return await self._idle.get()
        finally:
            self._queueing -= 1
            if not self._queueing:
                self._no_queue.set()

    def tend(self) -> bool:
        """Replace idle workers that have died or failed to warm up. Says whether any is warm, busy or not."""
        idle = [self._idle.get_nowait() for _ in range(self._idle.qsize())]
        try:
            for place, worker in enumerate(idle):
                if worker in self._all and not _is_sound(worker):
                    idle[place] = self._replace(worker)
        except OSError as error:
            log.warning("A worker could not be started: %s", error)
        for worker in reversed(idle):
            self._idle.put_nowait(worker)
        return any(worker.ready and worker.alive for worker in self._all)

    def close(self) -> None:
        while self._all:
            self._all.pop().kill()
        self._threads.shutdown(wait=False)

    async def _wait_for(self, seconds: float, blocking: Callable[..., T], *args: object) -> T:
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.get_running_loop().run_in_executor(self._threads, blocking, *args)
        except TimeoutError:
            raise Exhausted("That ran past the time limit, so I stopped it.") from None
        except (EOFError, BrokenPipeError):
            raise Exhausted("That stopped the process it ran in, most likely by needing too much memory.") from None

    def _start(self) -> _Worker:
        worker = _Worker(self.memory_mb, self._warm_ups)
        self._all.add(worker)
        return worker

    def _replace(self, worker: _Worker) -> _Worker:
        emit(WorkerReplaced(worker.exit_code))
        worker.kill()
        successor = self._start()
        self._all.discard(worker)
        return successor


def _is_sound(idle: _Worker) -> bool:
    if idle.alive and not idle.ready and idle.has_replied:
        try:
            idle.ready, failure = idle.receive()
        except EOFError:
            return False
        if not idle.ready:
            log.error("A worker failed to warm up", exc_info=failure)
            return False
    return idle.alive
