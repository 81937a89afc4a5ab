"""A person's own choice of model, and their own key."""

from typing import Any

from sqlalchemy import Connection

from core.actions.action import Action, Arguments, Call, Command
from core.agent.allowed import NAME, allowed_model, allowed_models, choose, chosen_by, forget_own_keys, keep_own_key
from core.agent.choice import Chooser
from core.delivery.key_form import OPEN_FORM, take_key
from core.errors import Refusal
from core.linking.account import Account
from core.rendering.reply import Button, Fact, Reply
from core.store.database import Database

_HAVE_FORMS = ("slack",)
_MOST_BUTTONS = 5


class Named(Arguments):
    name: str = ""


class OwnModel:
    def __init__(self, db: Database, chooser: Chooser) -> None:
        self._db = db
        self._chooser = chooser

    def actions(self) -> list[Action[Any]]:
        show = Command("model", r"models?(?: list)?", "Which model answers you, and the others that you may choose")
        return [
            Action("show_model", Arguments, self.show, command=show),
            Action(
                "choose_model", Named, self.choose, "viewer", "change", Command("", f"model use (?P<name>{NAME})", "")
            ),
            Action("offer_key_form", Named, self.offer, command=Command("", f"model key(?: (?P<name>{NAME}))?", "")),
            Action("keep_key", Arguments, self.keep_key, "viewer", "change"),
            Action("forget_keys", Arguments, self.forget, "viewer", "change", Command("", "model forget keys?", "")),
        ]

    async def show(self, call: Call, _arguments: Arguments) -> Reply:
        choice, allowed = await self._db.read(self._chooser.choose, call), await self._db.read(allowed_models)
        text = "No model is set up for you."
        if choice:
            text = f"{choice.model.name} answers you ({choice.why}){', with your own key' if choice.own_key else ''}."
        how = ["“model use NAME” chooses one, and “model use default” ends that"] if allowed else []
        how += ["“model key NAME” saves a key of your own"] if allowed and call.view.options.policy.own_keys else []
        return Reply(
            text=text,
            facts=tuple(Fact(label=name, value=each.endpoint.name) for name, each in allowed.items()),
            footer=tuple(how),
            buttons=tuple(
                Button(label=f"Use {name}", action="choose_model", arguments={"name": name})
                for name in [*allowed][:_MOST_BUTTONS]
            ),
        )

    async def choose(self, call: Call, named: Named) -> Reply:
        await self._db.write(choose, call.view.account.id, None if named.name.lower() == "default" else named.name)
        return Reply(text=(await self.show(call, named)).text)

    async def offer(self, call: Call, named: Named) -> Reply:
        _check_policy(call)
        chosen = await self._db.read(chosen_by, call.view.account.id)
        if not (name := named.name or chosen):
            raise Refusal("Name the model, as in “model key NAME”. “model” lists them. Never type the key itself.")
        saved = await self._db.read(allowed_model, name)
        if call.origin.way not in _HAVE_FORMS:
            command = f"sayso model key {saved.name} --as {call.view.account.email}"
            return Reply(
                text="There is no private form here. Never send a key in a message. On the server, run:", code=command
            )
        return Reply(
            text=f"Enter your key in the form, never in a message. It will go only to {saved.endpoint.destination}.",
            buttons=(Button(id=f"{OPEN_FORM}{saved.name}", label="Enter key", primary=True),),
        )

    async def keep_key(self, call: Call, _arguments: Arguments) -> Reply:
        account_id, seal = call.view.account.id, self._chooser.seal
        name, key = await self._db.write(take_key, seal, str(call.origin.sender or account_id))
        _check_policy(call)

        def keep(tx: Connection) -> Reply:
            saved = allowed_model(tx, name)
            keep_own_key(tx, seal, account_id, saved.endpoint, key)
            choose(tx, account_id, saved.name)
            return Reply(
                text=f"Your key is saved for {saved.endpoint.destination}, and {saved.name} now answers you. "
                "“model forget key” removes it."
            )

        return await self._db.write(keep)

    async def forget(self, call: Call, _arguments: Arguments) -> Reply:
        had = await self._db.write(forget_own_keys, call.view.account.id)
        return Reply(text="I no longer hold any key of yours." if had else "I hold no key of yours.")


def drop_keys(tx: Connection, account: Account) -> list[str]:
    return ["Removed their own model keys"] if forget_own_keys(tx, account.id) else []


def _check_policy(call: Call) -> None:
    if not call.view.options.policy.own_keys:
        raise Refusal("The policy here does not allow keys of your own. “model” lists the models that you may use.")
