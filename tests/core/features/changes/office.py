"""People of the test company running actions, with no chat between."""

from dataclasses import replace

import pytest

from bots.cli.local import call_as
from core.actions.action import Request
from core.errors import Refusal
from tests.company import NOW, WORKSPACE
from tests.world import apply_text

PEOPLE = """
people:
  other@example.com: {role: builder, groups: [staff]}
  local@example.com: {role: builder, groups: [regional], attributes: {regions: [EMEA]}}
"""


class Office:
    def __init__(self, folder):
        self.folder = folder
        self.now = NOW

    def call(self, who="builder"):
        return call_as(self.sayso, f"{who}@example.com")

    async def run(self, text, who="builder", **setting):
        """A command, or else SQL."""
        request = self.sayso.registry.read_command(text) or Request("run_sql", {"sql": text})
        if setting.get("by_agent"):
            request = Request("change_data", {"sql": text})
        return await self.sayso.runner.run(replace(self.call(who), **setting), request)

    async def land(self, text, who="builder", by=None, **setting):
        """Gives the approval's id."""
        outcome = await self.run(text, who, **setting)
        if not hasattr(outcome, "approval_id"):
            return outcome.card.id
        await self.run(f"approve {outcome.approval_id}", by or who)
        return outcome.approval_id

    async def rows(self, sql, who="builder"):
        return list((await self.run(sql, who)).rows.rows)

    async def refusal(self, text, who="builder", **setting):
        with pytest.raises(Refusal) as refused:
            await self.run(text, who, **setting)
        return str(refused.value)

    async def apply(self, text, **options):
        return await apply_text(self.sayso, self.folder, text, **options)

    async def grant(self, *entries):
        """The company's own grants, and these."""
        own = WORKSPACE[WORKSPACE.index("grants:") : WORKSPACE.index("joins:")]
        await self.apply(own + "".join(f"  - {entry}\n" for entry in entries), force=True)

    def tables(self, who="builder"):
        return {visible.name for visible in self.call(who).view.catalog.visible.values()}

    @property
    def workspace(self):
        return self.call("admin").view.workspace

    @property
    def files(self):
        return {path.name for path in self.sayso.settings.tables_dir.iterdir()}
