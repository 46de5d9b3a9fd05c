"""A project's passages as arrays, without text or vectors, so that ranking needs few queries."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memoranda.evidence.sections import KINDS, UNTELLING
from memoranda.memory.record.passages import COLUMNS
from memoranda.memory.record.record import Transaction

Places = NDArray[np.intp]  # positions in the catalog
Mask = NDArray[np.bool_]
Scores = NDArray[np.floating]


@dataclass(frozen=True)
class Catalog:
    """Never changed once made, so threads can share it."""

    rows: NDArray[np.void] = field(default_factory=lambda: np.empty(0, COLUMNS))
    speakers: dict[str, int] = field(default_factory=dict)
    users: dict[str | None, int] = field(default_factory=dict)
    removals: int = 0
    newest: int = 0  # the last passage seen, of any project

    def __len__(self) -> int:
        return len(self.rows)

    def refreshed(self, tx: Transaction) -> "Catalog":
        removals, newest = tx.turns.removals(), tx.passages.newest()
        if removals == self.removals and newest <= self.newest:
            return self
        known = self if removals == self.removals else Catalog()
        speakers, users = dict(known.speakers), dict(known.users)
        added = tx.passages.columns(known.newest, speakers, users)
        # As bytes, which is many times faster than copying field by field.
        rows = np.concatenate([known.rows.view(np.uint8), added.view(np.uint8)]).view(COLUMNS)
        return Catalog(rows, speakers, users, removals, newest)

    # A scan of a whole column is several times faster on a copy of its own.
    @cached_property
    def keys(self) -> NDArray[np.int64]:
        return np.ascontiguousarray(self.rows["key"])

    @cached_property
    def times(self) -> NDArray[np.float64]:
        return np.ascontiguousarray(self.rows["time"])

    @cached_property
    def sessions(self) -> NDArray[np.int64]:
        return np.ascontiguousarray(self.rows["session"])

    @cached_property
    def works(self) -> NDArray[np.int64]:
        """As `sessions`, but that a note on a document counts with the document."""
        return np.ascontiguousarray(self.rows["work"])

    @cached_property
    def annotating(self) -> Mask:
        return np.ascontiguousarray(self.rows["annotating"])

    @cached_property
    def lengths(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(self.rows["length"])

    @cached_property
    def spoken(self) -> Mask:
        return np.ascontiguousarray(self.rows["spoken"])

    @cached_property
    def telling(self) -> Mask:
        """No byline, reference list or declaration."""
        return ~np.isin(self.rows["kind"], [KINDS.index(kind) for kind in UNTELLING])

    @cached_property
    def more_than_lookback(self) -> Mask:
        return ~self.rows["lookback"]

    @cached_property
    def mean_length(self) -> float:
        return float(self.lengths.mean())

    @cached_property
    def neighbours(self) -> tuple[Places, Places]:
        """The place of the passage before and after each, in its session. `len(self)` stands for none."""
        order = np.argsort(self.sessions, kind="stable")
        earlier, later = order[:-1], order[1:]
        # Notes share a session, but have nothing to do with each other.
        joined = (np.diff(self.sessions[order]) == 0) & ~self.rows["note"][later]
        before, after = np.full((2, len(self) + 1), len(self))
        before[later[joined]], after[earlier[joined]] = earlier[joined], later[joined]
        return before, after

    def find(self, keys: NDArray[np.int64] | list[int]) -> tuple[Places, Mask]:
        """Where `keys` are, and which of them are here: those of other projects, or since removed, are not."""
        found = np.minimum(np.searchsorted(self.keys, keys), len(self) - 1)
        present = self.keys[found] == keys
        return found[present], present

    def places(self, keys: NDArray[np.int64] | list[int]) -> Places:
        return self.find(keys)[0]


def best(scores: Scores, count: int) -> Places:
    """Where the highest scores are, in no order."""
    return np.arange(len(scores)) if len(scores) <= count else np.argpartition(scores, -count)[-count:]
