"""The inside of a worker: it runs the calls that come down its pipe, within its limits."""

import contextlib
import gc
import logging
import os
import pickle
import resource
import select
import shutil
import struct
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from core.causes import Crash
from core.errors import Exhausted, Refusal, Unavailable
from core.faults import DISK_FULL, disk_is_full

_LENGTH = struct.Struct("!Q")


def serve(memory_mb: int, scratch: str) -> None:
    """A worker's whole life: answer requests until the parent goes away."""
    threading.Thread(target=_exit_with_parent, args=[scratch], daemon=True).start()
    os.nice(5)  # the server must still acknowledge events at once while every core is querying
    if sys.platform == "linux":  # elsewhere this limit does not cover mapped memory
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))
    tempfile.tempdir = scratch  # left to itself, it would choose another folder when this one is full
    logging.disable()  # what libraries log or warn of may quote a cell, and would land in the server's log as it is
    warnings.simplefilter("ignore")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's stray print must not land among the replies
    with contextlib.suppress(EOFError, BrokenPipeError):
        reply = _answer(_warm_up, (read_frame(sys.stdin.buffer),), {})
        while True:
            replies.write(reply)
            replies.flush()
            del reply  # it may be large, and the next call needs the room
            reply = _answer(*read_frame(sys.stdin.buffer))
    _exit(scratch)


def _warm_up(warm_ups: Sequence[Callable[[], object]]) -> None:
    for warm_up in warm_ups:
        warm_up()
    gc.freeze()  # or each full collection would walk all that was imported


def _exit_with_parent(scratch: str) -> None:
    """A parent that is killed closes our input, but a call in progress would never look at it."""
    hang_up = select.poll()
    hang_up.register(sys.stdin, select.POLLHUP)
    hang_up.poll()
    _exit(scratch)


def _exit(scratch: str) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _answer(function: Callable[..., object], args: tuple[object, ...], kwargs: dict[str, object]) -> bytes:
    try:
        with contextlib.suppress(OSError):  # on a full disk, what needs no scratch files still works
            Path(tempfile.gettempdir()).mkdir(mode=0o700, exist_ok=True)
        return frame((True, function(*args, **kwargs)))
    except MemoryError:
        return frame((False, Exhausted("That needed more memory than is allowed, so I stopped it.")))
    except Exception as error:
        if disk_is_full(error):
            return frame((False, Unavailable(DISK_FULL)))
        return frame((False, error if isinstance(error, Refusal) else Crash.of(error)))


def frame(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return _LENGTH.pack(len(body)) + body


def read_frame(pipe: Any) -> Any:
    header = pipe.read(_LENGTH.size)
    if len(header) < _LENGTH.size:
        raise EOFError
    (length,) = _LENGTH.unpack(header)
    body = pipe.read(length)
    if len(body) < length:
        raise EOFError
    return pickle.loads(body)
