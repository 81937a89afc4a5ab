"""Taking in a file, asking how to read it where that is in doubt, and dropping it again."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import Field

from core.actions.action import Action, Arguments, Call, Command, Request
from core.actions.autonomy import goes_ahead
from core.actions.gate import check_action, check_way_in
from core.actions.plan import Plan, Waiting
from core.actions.runner import Runner
from core.data.files import ReadOptions
from core.data.files.listing import format_of
from core.data.files.options import ANSWERS, TwoReadings
from core.data.files.whole import read_whole
from core.delivery.inbox import Message
from core.errors import Refusal
from core.features.catalog import OfTable
from core.features.changes.effects import DropTable
from core.features.changes.standing import Standing, check_unused
from core.features.uploads.documents import DOCUMENT, is_document
from core.features.uploads.holding import WAITS, Dropped, Held, Holding
from core.features.uploads.landing import AddUpload, plan_upload
from core.features.uploads.questions import first_questions
from core.missions.turns import Status
from core.rendering.formats import counted
from core.rendering.reply import Button, Reply
from core.store.columns import new_id
from core.store.database import Database
from core.workers import Workers

_READ_SECONDS = 600
_LABELS = {"day-first": "Day first", "month-first": "Month first", "point": "Decimal point", "comma": "Decimal comma"}


class HowToRead(Arguments):
    upload: str = Field(pattern=r"^up_\w+$")
    dates: Literal["day-first", "month-first"] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Received:
    reply: Reply
    status: Status
    """`answered` once its tables are there. Otherwise it waits for a button, or for an approval."""


class Uploads:
    def __init__(self, db: Database, runner: Runner, workers: Workers, tables_dir: Path) -> None:
        self._db = db
        self._runner = runner
        self._workers = workers
        self._tables_dir = tables_dir
        self._holding = Holding(tables_dir)

    def actions(self) -> list[Action[Any]]:
        drop = Command("drop my.TABLE", r"drop\s+(?:table\s+)?(?P<table>my\.\w+)", "Remove a table of your own")
        return [
            Action("upload", HowToRead, self._plan, kind="create", effects=(AddUpload,)),
            Action("settle_upload", HowToRead, self._settle, kind="create"),
            Action("drop_own_table", OfTable, _plan_drop, kind="change", command=drop, effects=(DropTable,)),
        ]

    async def receive(self, call: Call, path: Path, name: str, options: ReadOptions | None = None) -> Received:
        """Makes a local file the caller's private table, or one for each sheet, among the mission's chosen data.

        `name` gives the format and the table's name. The file is copied first, so the caller may delete it afterwards.
        Its size is held to the workspace's limit, unpacked size included. A text or Markdown file becomes context.
        The reply is private, and a handler can return it as it is: it says what was read and offers questions, or asks
        with buttons how to read the file, or is a card to approve. Raises Refusal for a file that cannot be read.
        Whether the caller may read `path` is not checked here.
        """
        return await self.fetch(call, Dropped.local(path, name, options or ReadOptions()))

    async def fetch(self, call: Call, dropped: Dropped, question: str = "") -> Received:
        """As `receive`, for a file that is elsewhere. If it has to wait, `question` is asked once it is read."""
        view, name = call.view, dropped.name
        check_way_in(view.account, view.options.policy, call.origin)
        check_action(view.account, view.options.policy, "upload", "viewer")
        if dropped.attachment.problem:
            raise Refusal(dropped.attachment.problem)
        format_of(Path(name))
        mark = f"{call.turn_id or new_id('up')} {name} {dropped.attachment.address}"
        held = Held(name, view.account.id, _digest(mark), view.calendar.now.timestamp(), _asking(call, question))
        if any(visible.table.fingerprint.endswith(held.mark) for visible in view.catalog.visible.values()):
            return await self._landed(call, held, Reply(text=f"I have read {name}."))
        id_ = await self._holding.keep(dropped, held, view.options.uploads)
        return await self._read(call, HowToRead(upload=id_, **asdict(dropped.options)))

    async def _settle(self, call: Call, how: HowToRead) -> Reply:
        return (await self._read(call, how)).reply

    async def _read(self, call: Call, how: HowToRead) -> Received:
        held, waits = self._holding.find(how.upload, call.view), False
        try:
            outcome = await self._runner.run(call, Request("upload", how.model_dump(exclude_none=True)))
        except TwoReadings as doubt:
            if not (waits := call.origin.place is not None):
                options = " or ".join(f"--{doubt.option} {answer}" for answer in ANSWERS[doubt.option])
                raise Refusal(f"{doubt.doubt} Add {options}.") from None
            return Received(_which(doubt, how), "question")
        finally:
            if not waits:
                self._holding.release(how.upload)
        if isinstance(outcome, Waiting):
            return Received(outcome.card, "waiting")
        assert isinstance(outcome, Reply)
        return await self._landed(call, held, outcome.but(question="", text=outcome.question))

    async def _plan(self, call: Call, how: HowToRead) -> Plan:
        view, held = call.view, self._holding.find(how.upload, call.view)
        path, options = self._holding.path(how.upload, held), ReadOptions(how.dates, how.decimal, how.encoding)
        in_its_turn = call.turn_id and "create" in await self._db.read(goes_ahead, view)
        call.report("Analysing")
        with TemporaryDirectory(dir=self._tables_dir, ignore_cleanup_errors=True) as folder:
            most = view.options.uploads.most_bytes
            whole = await self._workers.call(_READ_SECONDS, read_whole, path, Path(folder), options, most)
            return plan_upload(call, held, whole, self._tables_dir, None if in_its_turn else held.question)

    async def _landed(self, call: Call, held: Held, reply: Reply) -> Received:
        seen = (await self._runner.afresh(call)).view.catalog.visible.values()
        made = [visible for visible in seen if visible.table.fingerprint.removeprefix(DOCUMENT) == held.mark]
        largest = max(made, key=lambda visible: visible.table.row_count)
        footprint = frozenset().union(*(visible.table.in_full for visible in made))
        questions = () if is_document(largest.table) else first_questions(largest)
        return Received(reply.but(footprint=footprint, suggestions=questions), "answered")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _asking(call: Call, question: str) -> Message | None:
    sender, place = call.origin.sender, call.origin.place
    if not (question and sender and place):
        return None
    return Message(f"{call.turn_id} once read", sender, place, question, call.mission_id, unseen=True)


def _which(doubt: TwoReadings, how: HowToRead) -> Reply:
    given = how.model_dump(exclude_none=True)
    buttons = tuple(
        Button(label=_LABELS[answer], action="settle_upload", arguments=given | {doubt.option: answer})
        for answer in ANSWERS[doubt.option]
    )
    waits = f"The file waits for {WAITS.total_seconds() / 3600:g} hours"
    return Reply(text=f"{doubt.doubt} Which is it?", buttons=buttons, footer=(waits,))


async def _plan_drop(call: Call, arguments: OfTable) -> Plan:
    workspace, table = call.view.workspace, call.view.catalog.find(arguments.table).table
    check_unused(workspace, table)
    card = Reply(text=f"Drop {table.full_name}, with its {counted(table.row_count, 'row')}.")
    return Plan(DropTable(before=Standing.of(workspace, table)), card, "change", always_ask=True)
