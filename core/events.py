"""What happened, for whoever counts it. These are tuples because each command and each worker pays to define them."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

TurnKind = Literal["command", "plain", "agent"]
ModelOutcome = Literal["answered", "outage", "key_refused", "refused"]

TIMETABLE = "timetable"


class TurnEnded(NamedTuple):
    way: str
    kind: TurnKind
    status: str
    seconds: float
    model_calls: int


class ModelCalled(NamedTuple):
    model: str
    outcome: ModelOutcome
    seconds: float
    input_tokens: int = 0
    output_tokens: int = 0


class WorkerCalled(NamedTuple):
    work: str
    """The name of the function that ran."""
    waited: float
    seconds: float


class WorkerReplaced(NamedTuple):
    exit_code: int | None
    """None if Sayso killed it, for a Stop or a limit."""


class Looped(NamedTuple):
    """A loop that looks for work has come round again."""

    name: str
    """A kind of job, or TIMETABLE."""


class JobTried(NamedTuple):
    kind: str
    outcome: Literal["done", "put_off", "failed", "taken_over"]


class Delivered(NamedTuple):
    way: str
    accepted: bool


class RunEnded(NamedTuple):
    state: str


Event = TurnEnded | ModelCalled | WorkerCalled | WorkerReplaced | Looped | JobTried | Delivered | RunEnded
Observer = Callable[[Event], None]

_observers: list[Observer] = []


def emit(event: Event) -> None:
    """From any thread."""
    for observer in tuple(_observers):
        observer(event)


@contextlib.contextmanager
def observed_by(observer: Observer) -> Iterator[None]:
    _observers.append(observer)
    try:
        yield
    finally:
        _observers.remove(observer)
