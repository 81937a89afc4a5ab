"""Listing the templates, and running one now."""

import re
from pathlib import Path
from typing import Any

from core.actions.action import Action, Arguments, Call, Command, Request
from core.errors import NotUnderstood
from core.features.briefs.composer import Composer
from core.rendering.reply import Button, Fact, Reply
from scheduler.templates import fill_template
from scheduler.templates.library import read_library

_DETAILS = r"(?:\s*+:\s*+(?P<details>.*))?"


class Named(Arguments):
    name: str
    details: str = ""


class Templates:
    def __init__(self, home: Path, composer: Composer) -> None:
        self._home = home
        self._composer = composer

    def actions(self) -> list[Action[Any]]:
        # One word alone, such as "trend", is more likely a follow-up than a template.
        names = sorted(name for each in read_library(self._home).templates for name in each.names if " " in name)
        bare = rf"(?:run )?(?:an? |the )?(?P<name>{'|'.join(map(re.escape, names))})[.!]?{_DETAILS}"
        named = Command("template NAME", rf"template\s++(?P<name>[^:]*[^:\s]){_DETAILS}", "Run a template now")
        return [
            Action(
                "templates", Arguments, self.list_all, command=Command("templates", "templates", "Ready-made briefs")
            ),
            Action("run_template", Named, self.run, command=named),
            Action("run_template_by_name", Named, self.hand_on, command=Command("", bare, "")),
        ]

    async def list_all(self, call: Call, _arguments: Arguments) -> Reply:
        library = read_library(self._home)
        return Reply(
            text="Run one by its name. Add details after a colon, as in “weekly review: revenue and orders”.",
            facts=tuple(Fact(label=each.title, value=each.summary or "No summary.") for each in library.templates),
            findings=tuple(library.faults.values()) if call.view.account.has_role("builder") else (),
        )

    async def hand_on(self, _call: Call, arguments: Named) -> Request:
        return Request("run_template", arguments.model_dump())

    async def run(self, call: Call, arguments: Named) -> Reply:
        filled = fill_template(call.view, self._home, arguments.name, arguments.details)
        if filled is None:
            raise NotUnderstood(f"There is no template named {arguments.name}. `templates` lists them.")
        if filled.prompt:
            start = Button(label="Investigate", says=filled.prompt, primary=True)
            return Reply(text=f"This goes to the model as your question:\n{filled.prompt}", buttons=(start,))
        return (await self._composer.compose(call, filled.outline)).reply
