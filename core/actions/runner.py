"""The one way that an action runs: account active? way in and tool allowed? role? approval? run; audit."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from core.access.policy import Footprint
from core.access.quoting import quoted_by
from core.actions.action import Action, Call, Outcome, Request
from core.actions.approval import Approval
from core.actions.approvals import Approvals
from core.actions.gate import check_action, check_rights, check_way_in
from core.actions.plan import Plan, Waiting
from core.actions.registry import Registry
from core.clock import Clock
from core.errors import Fault, Refusal
from core.faults import unavailable
from core.linking.account import Account
from core.linking.accounts import active_account
from core.logs import Harmless
from core.missions.results import Result
from core.rendering.formats import counted
from core.rendering.reply import Reply
from core.store import audit
from core.store.columns import dumps, new_id
from core.store.database import Database
from core.store.dispatcher import Commit
from core.workspace.rules import AgentPolicy
from core.workspace.view import Views

log = logging.getLogger(__name__)

WENT_WRONG = (
    "Something went wrong on my side. Try again; if it keeps happening, an admin will find the cause in the log."
)
_READS_ONLY = "Someone else's prompt can only read. To change something, the person must ask in their own words."


class Runner:
    def __init__(self, db: Database, views: Views, registry: Registry, approvals: Approvals, clock: Clock) -> None:
        self._db = db
        self._views = views
        self._approvals = approvals
        self._registry = registry
        self._clock = clock

    async def run(self, call: Call, request: Request) -> Outcome:
        """Raises only Refusal, whose words are safe for the person and the model."""
        kept: list[Commit] = []
        call = replace(call, context=call.context | request.context, store=kept.append)
        try:
            action = self._registry.get(request.action)
            account, policy = await self._db.read(self._as_of_now, call)
            check_way_in(account, policy, call.origin)
            check_action(account, policy, action.name, action.role)
            check_rights(call.origin, action.rights)
            if call.reads_only and action.kind != "read":
                raise Refusal(_READS_ONLY)
            made = await action.handler(call, _validated(action, request.arguments))
            if isinstance(made, Plan):
                check_rights(call.origin, "write")
                if call.reads_only:
                    raise Refusal(_READS_ONLY)
                return await self._open(call, request, action, made, kept)
            outcome = made
        except Refusal as refusal:
            await self._db.write(
                self._record, call, request, "refused", str(refusal), Reply(text="", footprint=quoted_by(refusal))
            )
            raise
        except asyncio.CancelledError:
            await self._db.write(self._record, call, request, "stopped")
            raise
        except Exception as error:
            if cause := unavailable(error):
                log.warning("The action %s failed: %s", Harmless(request.action), cause)
            else:
                log.exception("The action %s failed", Harmless(request.action))
            await self._db.write(self._record, call, request, "failed", type(error).__name__)
            raise cause or Fault(WENT_WRONG) from error
        if isinstance(outcome, Request):
            return await self.run(call, outcome)
        await self._db.write(self._record, call, request, "done", "", outcome, kept)
        return outcome

    async def afresh(self, call: Call) -> Call:
        """A turn reads one set of versions, until it has changed one of them itself."""
        return replace(call, view=await self._db.read(self._views.of, call.view.account.id))

    async def opened_in_turn(self, call: Call) -> list[tuple[Approval, Reply]]:
        return await self._db.read(self._approvals.opened_in_turn, call)

    async def note(self, call: Call, what: str, detail: str, footprint: Footprint) -> None:
        """Add something other than an action to a turn's steps."""
        await self._db.write(self._record, call, Request(what, {}), "done", detail, Reply(text="", footprint=footprint))

    def _as_of_now(self, tx: Connection, call: Call) -> tuple[Account, AgentPolicy]:
        return active_account(tx, call.view.account.id), self._views.snapshot(tx).workspace.rules.options.policy

    async def _open(
        self, call: Call, request: Request, action: Action[Any], plan: Plan, kept: Sequence[Commit]
    ) -> Reply | Waiting:
        """In one transaction with its audit, so that a change that was made is never reported as failed."""
        approval_id = new_id("ap")

        def open_(tx: Connection) -> Reply | Waiting:
            outcome = self._approvals.open(tx, call, action, plan, approval_id)
            self._record(tx, call, request, "waiting" if isinstance(outcome, Waiting) else "done", "", outcome, kept)
            return outcome

        return await self._db.insist(open_)

    def _record(
        self,
        tx: Connection,
        call: Call,
        request: Request,
        verdict: audit.Verdict,
        detail: str = "",
        outcome: Outcome | None = None,
        kept: Sequence[Commit] = (),
    ) -> None:
        sql, footprint = request.arguments.get("sql"), outcome.footprint if outcome else frozenset()
        if isinstance(outcome, Result):
            sql, footprint, detail = outcome.sql, outcome.reads, counted(outcome.rows.row_count, "row")
        entry = audit.Entry(
            at=self._clock(),
            who=call.view.account.email,
            account_id=call.view.account.id,
            origin=str(call.origin),
            by_agent=call.by_agent,
            turn_id=call.turn_id,
            action=request.action,
            arguments=dumps({name: value for name, value in request.arguments.items() if name != "sql"}),
            sql=None if sql is None else str(sql),
            footprint=dumps(footprint),
            outcome=verdict,
            detail=detail,
        )
        for commit in kept:
            commit(tx)
        audit.record(tx, entry)


def _validated(action: Action[Any], arguments: dict[str, Any]) -> BaseModel:
    model: type[BaseModel] = action.arguments
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        raise Refusal(faults_of(error)) from None


def faults_of(error: ValidationError) -> str:
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".lstrip(": ") for fault in error.errors())
    return f"That is not valid. {'; '.join(faults)}."
