"""Which processes are using the home. The system lets go of a lock when its process dies, so none goes stale."""

import contextlib
import fcntl
from collections.abc import Iterator
from pathlib import Path

from core.errors import Refusal

IN_USE = ".in-use.lock"
ROTATING = ".rotating.lock"


@contextlib.contextmanager
def sharing(lock: Path) -> Iterator[None]:
    with lock.open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield


@contextlib.contextmanager
def alone(lock: Path, otherwise: str) -> Iterator[None]:
    with lock.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal(otherwise) from None
        yield
