"""Holds a plan until it is decided, and lands it exactly once. Every method is part of its caller's transaction."""

from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any, get_args

from sqlalchemy import ColumnElement, Connection

from core.actions.action import Action, Call
from core.actions.approval import LANDED, Approval, State, find_approvals, save_approval
from core.actions.autonomy import goes_ahead
from core.actions.card import card_of, status_of
from core.actions.gate import check_action
from core.actions.origin import Origin
from core.actions.plan import Decision, Effect, Plan, Waiting
from core.actions.registry import Registry
from core.clock import Clock
from core.delivery.cards import rewrite_card
from core.delivery.outbox import Outgoing, post
from core.delivery.place import Place
from core.errors import NotFound, Refusal
from core.linking.account import Role
from core.linking.departures import Departures
from core.linking.links import reachable
from core.missions.missions import still_there
from core.missions.turns import add_afterword
from core.rendering.reply import Reply
from core.settings import Settings
from core.store import audit
from core.store.columns import dumps
from core.store.database import after_commit, lock
from core.store.schema import approvals
from core.workspace.stored import WORKSPACE_LOCK
from core.workspace.view import View, Views

WAITS = {"asker": timedelta(days=1), "admin": timedelta(days=3), "builder": timedelta(days=14)}
UNDO_FOR = timedelta(days=30)

_MOST_DECIDERS_TOLD = 20


class Approvals:
    def __init__(
        self, views: Views, registry: Registry, departures: Departures, settings: Settings, clock: Clock
    ) -> None:
        self._views = views
        self._registry = registry
        self._departures = departures
        self._settings = settings
        self._clock = clock

    def open(self, tx: Connection, call: Call, action: Action[Any], plan: Plan, approval_id: str) -> Reply | Waiting:
        """Doing this again with the same id changes nothing, so a commit whose outcome is unknown can be repeated."""
        for opened in find_approvals(tx, approvals.c.id == approval_id):
            card = self.card(opened, call.view)
            return Waiting(opened.id, card) if opened.state == "waiting" else card
        now, account = self._clock(), call.view.account
        approval = Approval(
            id=approval_id,
            account_id=account.id,
            email=account.email,
            origin=call.origin,
            mission_id=still_there(tx, call.mission_id),
            turn_id=call.turn_id,
            action=action.name,
            role=max(action.role, plan.role, key=get_args(Role).index),
            kind=plan.kind,
            deciders=plan.deciders,
            always_ask=plan.always_ask,
            effect_name=plan.effect.name,
            effect=plan.effect.model_dump_json(),
            preview=plan.card.but(footprint=plan.card.footprint | call.context),
            created_at=now,
            expires_at=now + WAITS[plan.deciders],
            resumes_agent=call.by_agent and not call.final,
        )
        if plan.deciders == "asker" and not plan.always_ask and plan.kind in goes_ahead(tx, call.view):
            lock(tx, WORKSPACE_LOCK)
            settled = self._land(tx, approval, "automatic", account.id, call.origin)
            if settled.state != "automatic":
                raise Refusal(settled.note)
            return self.card(settled, call.view)
        save_approval(tx, approval)
        self._tell_deciders(tx, approval)
        return Waiting(approval.id, self.card(approval, call.view))

    def opened_in_turn(self, tx: Connection, call: Call) -> list[tuple[Approval, Reply]]:
        """With their cards, oldest first."""
        found = find_approvals(tx, approvals.c.mission_id == call.mission_id, approvals.c.turn_id == call.turn_id)
        return [(approval, self.card(approval, call.view)) for approval in reversed(found)]

    def decide(self, tx: Connection, call: Call, approval_id: str, *, given: bool) -> Approval:
        approval, view = self._locked(tx, call, approval_id)
        if not (may_decide(view, approval) or (not given and approval.account_id == view.account.id)):
            raise Refusal(f"That is not yours to decide. {status_of(replace(approval, state='waiting'))}")
        if approval.state != "waiting":
            raise Refusal(f"That is settled already. {status_of(approval)}")
        if approval.expires_at <= self._clock():
            return self._settle(tx, approval, "expired", call.origin)
        if not given:
            return self._settle(tx, approval, "declined", call.origin, view)
        return self._land(tx, approval, "given", view.account.id, call.origin)

    def undo(self, tx: Connection, call: Call, approval_id: str) -> Approval:
        approval, view = self._locked(tx, call, approval_id)
        if not (may_decide(view, approval) or (view.account.role == "admin" and approval.deciders != "asker")):
            raise Refusal("That is not yours to undo.")
        effect = self.effect_of(approval)
        if approval.state not in LANDED or not effect.can_undo:
            raise Refusal(f"That cannot be undone. {status_of(approval)}")
        if approval.settled_at and approval.settled_at + UNDO_FOR < self._clock():
            raise Refusal(f"That is more than {UNDO_FOR.days} days old, so it can no longer be undone.")
        check_action(view.account, view.options.policy, approval.action, approval.role)
        note = effect.undo(tx, Decision(approval.id, view, view, self._settings, self._clock(), self._departures))
        return self._settle(tx, approval, "undone", call.origin, view, note)

    def expire(self, tx: Connection) -> None:
        self._close_all(tx, approvals.c.expires_at <= self._clock(), "expired", "")

    def staged_files(self, tx: Connection) -> set[str]:
        return {f for each in find_approvals(tx, approvals.c.state == "waiting") for f in self.effect_of(each).staged}

    def cancel_all(self, tx: Connection, account_id: str, why: str) -> list[Approval]:
        return self._close_all(tx, approvals.c.account_id == account_id, "cancelled", why)

    def card(self, approval: Approval, reader: View | None = None) -> Reply:
        can_decide = reader is None or may_decide(reader, approval)
        return card_of(approval, can_decide=can_decide, can_undo=self.effect_of(approval).can_undo)

    def effect_of(self, approval: Approval) -> Effect:
        return self._registry.effect(approval.effect_name).model_validate_json(approval.effect)

    def _locked(self, tx: Connection, call: Call, approval_id: str) -> tuple[Approval, View]:
        lock(tx, WORKSPACE_LOCK)
        view = self._views.of(tx, call.view.account.id)
        found = find_approvals(tx, approvals.c.id == approval_id.lower())
        # In chat, anyone may have seen the card. To a program, another person's id is unknown.
        if not found or (call.origin.token_id and not (is_party_to(view, found[0]) or view.account.role == "admin")):
            raise NotFound(f"There is no approval {approval_id}.")
        return found[0], view

    def _land(self, tx: Connection, approval: Approval, state: State, decider_id: str, origin: Origin) -> Approval:
        """The asker's rights are checked again, as they are now."""
        decider = self._views.of(tx, decider_id)
        try:
            asker = self._views.of(tx, approval.account_id)
            check_action(asker.account, asker.options.policy, approval.action, approval.role)
            if not asker.is_cleared(approval.preview.footprint):
                raise Refusal(f"The access of {approval.email} no longer covers the data it was made from.")
            with tx.begin_nested():
                note = self.effect_of(approval).apply(
                    tx, Decision(approval.id, asker, decider, self._settings, self._clock(), self._departures)
                )
        except Refusal as refusal:
            return self._settle(tx, approval, "out of date", origin, decider, str(refusal))
        return self._settle(tx, approval, state, origin, decider, note)

    def _settle(
        self,
        tx: Connection,
        approval: Approval,
        state: State,
        origin: Origin | None,
        by: View | None = None,
        note: str = "",
    ) -> Approval:
        now, who = self._clock(), by.account if by else None
        approval = replace(approval, state=state, note=note, settled_by=who.email if who else None, settled_at=now)
        save_approval(tx, approval)
        said = f"{status_of(approval)} {note}".strip()
        entry = audit.Entry(
            now,
            who.email if who else "sayso",
            str(origin or "sayso"),
            f"approval {state}",
            detail=f"{approval.id}: {said}",
        )
        audit.record(
            tx,
            replace(
                entry,
                account_id=who.id if who else None,
                turn_id=approval.turn_id,
                sql=approval.preview.code or None,
                footprint=dumps(approval.preview.footprint),
            ),
        )
        if state != "automatic":
            rewrite_card(tx, self.card(approval))
            add_afterword(tx, approval.turn_id, said)
        if approval.deciders == "builder" and state != "cancelled" and approval.settled_by != approval.email:
            _tell_proposer(tx, approval, said)
        if state not in (*LANDED, "undone"):
            after_commit(tx, partial(self.effect_of(approval).discard, self._settings))
        return approval

    def _close_all(self, tx: Connection, which: ColumnElement[bool], state: State, why: str) -> list[Approval]:
        lock(tx, WORKSPACE_LOCK)
        waiting = find_approvals(tx, approvals.c.state == "waiting", which)
        return [self._settle(tx, approval, state, None, note=why) for approval in waiting]

    def _tell_deciders(self, tx: Connection, approval: Approval) -> None:
        """Where the asker cannot decide on the spot, those who can get the card. The rest find it under `pending`."""
        if not may_decide(self._views.of(tx, approval.account_id), approval):
            roles = get_args(Role)[get_args(Role).index(approval.deciders) :]
            found = reachable(tx, roles=roles)
            people = [(a, person) for a, person in found.items() if may_decide(self._views.of(tx, a), approval)]
        elif approval.origin.rights != "approve":
            people = list(reachable(tx, ids=[approval.account_id]).items())
        else:
            return
        for account_id, person in people[:_MOST_DECIDERS_TOLD]:
            post(
                tx, Outgoing(reply=self.card(approval), place=Place.direct(person), asker=person, account_id=account_id)
            )


def _tell_proposer(tx: Connection, approval: Approval, said: str) -> None:
    """Rewriting a card that may be days old notifies nobody."""
    if person := approval.origin.sender:
        reply = Reply(question=approval.preview.text, text=said, footprint=approval.preview.footprint)
        post(tx, Outgoing(reply=reply, place=Place.direct(person), asker=person, account_id=approval.account_id))


def is_party_to(view: View, approval: Approval) -> bool:
    return approval.account_id == view.account.id or may_decide(view, approval)


def may_decide(view: View, approval: Approval) -> bool:
    if approval.deciders == "asker":
        return view.account.id == approval.account_id
    return view.account.has_role(approval.deciders) and view.is_cleared(approval.preview.footprint)
