"""The one way that a model is called for a person: choose it, reserve, ask, settle."""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from core.actions.action import Call
from core.actions.origin import SCHEDULED
from core.agent import outages, spending
from core.agent.choice import Chooser
from core.agent.model import Completion, ModelFailure, Tokens, load_litellm
from core.agent.profiles import narrowed, profile_for
from core.clock import Clock
from core.errors import Refusal
from core.events import ModelCalled, ModelOutcome, emit
from core.missions.turns import ModelMessage
from core.store.columns import dumps
from core.store.database import Database
from core.workspace.rules import AgentLimits
from core.workspace.view import Views

_OWN_KEY_REFUSED = "The model provider refused your own key. Say “model key” to replace it, or “model forget key”."


class Models:
    def __init__(self, db: Database, views: Views, chooser: Chooser, clock: Clock) -> None:
        self._db = db
        self._views = views
        self._chooser = chooser
        self._clock = clock

    async def warm_up(self) -> None:
        with contextlib.suppress(SQLAlchemyError):  # the first question then does it
            if await self._db.read(self._chooser.default_name):
                await load_litellm()

    async def serve(self, call: Call) -> bool:
        return bool(self._chooser.environment) or await self._db.read(self._chooser.has_model, call)

    async def focused(self, call: Call) -> Call:
        """With only the tables of its profile in sight, if that names any."""

        def focus(tx: Connection) -> Call:
            if (profile := profile_for(tx, call)) and profile.table_ids:
                return replace(call, view=narrowed(call.view, self._views.snapshot(tx), profile))
            return call

        return await self._db.read(focus)

    async def complete(
        self, call: Call, messages: Sequence[ModelMessage], tools: Sequence[dict[str, Any]], limits: AgentLimits
    ) -> Completion:
        if not (choice := await self._db.read(self._chooser.choose, call)):
            raise Refusal("No model is set up any more. An admin can run `sayso model set`.")
        model, options, origin = choice.model, call.view.options, call.origin
        if choice.profile and choice.profile.instructions:
            system, *rest = messages
            told = f"{system['content']}\n\n# Further instructions\n{choice.profile.instructions}"
            messages = [system | {"content": told}, *rest]
        price = options.prices.get(model.name) or options.prices.get(model.endpoint.model) or await model.listed_price()
        size = len(dumps([messages, tools]).encode())
        schedule_id = origin.operator if origin.way == SCHEDULED else None
        spender = spending.Spender(call.view.account.id, model.name, choice.own_key, call.turn_id, schedule_id)
        now = self._clock().astimezone(call.view.calendar.now.tzinfo)
        most = Tokens(size // 2, limits.max_output_tokens)  # prose takes about four bytes a token, and figures two
        reservation = await self._db.write(spending.reserve, spender, most, price, options.budgets, now)
        began = time.monotonic()
        try:
            completion = await model.complete(messages, tools, limits)
        except asyncio.CancelledError:  # the provider charges for the prompt of a call that was stopped
            await self._db.write(spending.settle, reservation, Tokens(size // 4, 0), price)
            raise
        except Refusal as refusal:
            emit(ModelCalled(model.name, _outcome(refusal), time.monotonic() - began))
            await self._db.write(spending.release, reservation)
            if isinstance(refusal, ModelFailure):
                if choice.own_key and refusal.is_about_key:
                    raise Refusal(_OWN_KEY_REFUSED) from None
                if refusal.stops_everyone and not choice.own_key:
                    await self._db.write(outages.note_failure, model.name, str(refusal), self._clock())
            raise
        used = completion.tokens
        emit(ModelCalled(model.name, "answered", time.monotonic() - began, used.input, used.output))

        def settle(tx: Connection) -> None:
            spending.settle(tx, reservation, completion.tokens, price)
            if not choice.own_key:
                outages.note_answer(tx, model.name, self._clock())

        await self._db.write(settle)
        return completion


def _outcome(refusal: Refusal) -> ModelOutcome:
    if isinstance(refusal, ModelFailure) and (refusal.is_outage or refusal.is_about_key):
        return "outage" if refusal.is_outage else "key_refused"
    return "refused"
