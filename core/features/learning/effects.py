"""Adding a verified answer and removing one. Each is the other's undo."""

from typing import ClassVar

from sqlalchemy import Connection

from core.actions.examples import Example, all_examples, delete_example, is_same_question, save_example
from core.actions.plan import Decision, Effect
from core.errors import Refusal


class _OnExample(Effect):
    example: Example

    @property
    def can_undo(self) -> bool:
        return True

    def _add(self, tx: Connection, decision: Decision) -> str:
        for other in all_examples(tx):
            if is_same_question(other.question, self.example.question) and other.is_open_to(decision.asker):
                raise Refusal(f"That question has a verified answer already. To replace it, say “unverify {other.id}”.")
        save_example(tx, self.example)
        return f"It is verified, as {self.example.id}, and now guides similar questions."

    def _remove(self, tx: Connection) -> str:
        if not delete_example(tx, self.example.id):
            raise Refusal("That verified answer has been removed already.")
        return "It is no longer verified."


class Verify(_OnExample):
    name: ClassVar[str] = "verify"

    def apply(self, tx: Connection, decision: Decision) -> str:
        return self._add(tx, decision)

    def undo(self, tx: Connection, decision: Decision) -> str:
        return self._remove(tx)


class Unverify(_OnExample):
    name: ClassVar[str] = "unverify"

    def apply(self, tx: Connection, decision: Decision) -> str:
        return self._remove(tx)

    def undo(self, tx: Connection, decision: Decision) -> str:
        return self._add(tx, decision)
