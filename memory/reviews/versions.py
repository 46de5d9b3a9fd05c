"""The versions of a table or report, by its id."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from memoranda.errors import InputError
from memoranda.memory.citations.current import Current
from memoranda.memory.record.editions import Edition, Kind, kind_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Turn
from memoranda.text.clean import shortened


class Version(NamedTuple):
    id: str
    number: int
    turn: Turn

    @property
    def title(self) -> str:
        title = (self.turn.checked.get("report") or self.turn.checked.get("layout", {})).get("title")
        return title if isinstance(title, str) and title else shortened(self.turn.text.partition("\n")[0], 150)


@dataclass(frozen=True)
class Layout:
    """One version of a table. Its cells are stored apart, since tables share them."""

    title: str = ""
    columns: list[str] = field(default_factory=list)
    within: list[str] = field(default_factory=list)  # the keys and tags, as they were given
    read: list[str] = field(default_factory=list)  # the work of each row
    tag: str | None = None  # for the papers that pass its yes-or-no columns

    @classmethod
    def of(cls, turn: Turn) -> "Layout":
        try:
            return _LAYOUT.validate_python(turn.checked.get("layout", {}))
        except ValidationError:
            return cls()

    def grows_into(self, other: "Layout") -> bool:
        """Whether `other` is this table again, perhaps with more papers or columns."""
        return _names(self.within) == _names(other.within) and _names(self.columns) <= _names(other.columns)


_LAYOUT = TypeAdapter(Layout)


def folded(name: str) -> str:
    return " ".join(name.casefold().split())


def latest_versions(tx: Transaction, kind: Kind) -> list[Version]:
    """One of each, the last that was stored first."""
    return _read(tx, list({each.id: each for each in tx.editions.all(kind)}.values()))[::-1]


def versions_of(tx: Transaction, kind: Kind, id: str) -> list[Version]:
    """The first one first. A resumed research writes its version again, and the last writing counts."""
    id = id.strip().lower()
    if not (found := tx.editions.all(kind, id) if kind_of(id) else []):
        raise InputError(f"The project {tx.project!r} has no {kind} {id!r}. `memoranda {kind}s` shows the ids.")
    return sorted(_read(tx, list({each.version: each for each in found}.values())), key=lambda each: each.number)


def numbered(versions: Sequence[Version], number: int | None) -> Version:
    """By default the last."""
    if found := next((each for each in reversed(versions) if number in (None, each.number)), None):
        return found
    there = ", ".join(str(each.number) for each in versions)
    raise InputError(f"{versions[0].id} has no version {number}. It has these: {there}.")


def edition_for(tx: Transaction, layout: Layout) -> tuple[str, int, Layout] | None:
    """The id, the last version's number and the layout of the table that `layout` continues."""
    known = ((each.id, each.number, Layout.of(each.turn)) for each in latest_versions(tx, "table"))
    return next((each for each in known if each[2].grows_into(layout)), None)


def title_for(columns: Sequence[str], within: Sequence[str]) -> str:
    return f"{shortened('; '.join(columns), 90)} in {shortened(', '.join(within), 50)}"


def _read(tx: Transaction, editions: Sequence[Edition]) -> list[Version]:
    by_turn = {each.turn: each for each in editions}
    turns = Current(tx).turns(tx.turns.with_ids(by_turn))
    return [Version(by_turn[turn.id].id, by_turn[turn.id].version, turn) for turn in turns]


def _names(names: Sequence[str]) -> set[str]:
    return set(map(folded, names))
