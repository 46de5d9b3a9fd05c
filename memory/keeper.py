"""How a kind of stored thing, other than turns and facts, takes part in `forget` and in export."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Held, Turn


@dataclass(frozen=True)
class Excision:
    """A document's turn that loses the sentences or rows which hold some text."""

    turn: Turn  # as it will be. With no text left, it is among the turns that go
    gone: list[str]


@dataclass(frozen=True)
class Going:
    """What a `forget` takes."""

    turns: Collection[str]
    sessions: Collection[str]  # those that lose every turn
    holds: Callable[[str], bool]  # whether a text holds what is forgotten
    matching: bool  # the user gave the text itself; otherwise `holds` looks for copies of the turns
    cut: Mapping[str, Excision] = field(default_factory=dict)  # by the turn's id
    losing: Collection[str] = ()  # the sessions that lose any text
    phrase: tuple[str, bool] | None = None  # what the user gave, and whether only as whole words


class Keeper:
    """Override what applies, and list it in parts.py. A backup copies every table, and needs nothing."""

    line_type = ""  # of its lines in an export

    def find(self, tx: Transaction, going: Going) -> Iterable[Held]:
        """What would be erased or changed, for the preview. It writes nothing."""
        return ()

    def erase(self, tx: Transaction, ids: Collection[str], going: Going) -> None:
        """Take out those that the user agreed to. The turns are still there."""

    def rename_session(self, tx: Transaction, old: str, new: str) -> None:
        """A session's id held forgotten text."""

    def scrub(self, tx: Transaction, home: Path) -> None:
        """Delete copies in the home of what the record no longer holds, in any project."""

    def lines(self, tx: Transaction) -> Iterable[dict[str, Any]]:
        """They follow the project's turns, and are given their `type` and `project`."""
        return ()

    def restore(self, tx: Transaction, line: dict[str, Any]) -> None:
        """The line is untrusted. InputError, or pydantic's ValidationError, skips it with a reason."""
