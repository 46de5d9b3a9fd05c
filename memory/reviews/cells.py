"""What each cell holds now.

The model's answers are turns. The user's word on a cell is the history of its finding, and nothing else. So setting
the cell, and correcting, pinning or removing its finding, are one thing, which tables, recall and reports all see.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from memoranda.evidence.claim import Verdict, read_claims
from memoranda.memory.citations.current import Current
from memoranda.memory.record.facts import CELL, ProposedFact, Standing
from memoranda.memory.record.record import Transaction
from memoranda.memory.reviews.versions import folded
from memoranda.memory.types import Fact, Turn


@dataclass
class CellHistory:
    column: str  # as it was last written
    answers: list[Turn] = field(default_factory=list)  # the model's, oldest first
    sayings: list[tuple[Fact, Standing]] = field(default_factory=list)  # of its finding, likewise
    notes: list[str] = field(default_factory=list)  # ids of the turns in which the user set it

    @property
    def correction(self) -> Fact | None:
        return next((fact for fact, _ in reversed(self.sayings) if fact.current and fact.by == "user"), None)

    @property
    def removed(self) -> bool:
        return not self._believed and any(standing.removed for _, standing in self.sayings)

    @property
    def answer(self) -> Turn | None:
        """The model's that counts, unless the user has had their say: a pinned one, or else the last."""
        pinned = {fact.turn for fact in self._believed if fact.pinned}
        last = next((turn for turn in reversed(self.answers) if turn.id in pinned), None)
        last = last or next(reversed(self.answers), None)
        # When a correction is forgotten, the value that it replaced doesn't come back.
        replaced = last and not self._believed and any(fact.turn == last.id for fact, _ in self.sayings)
        return None if replaced else last

    @property
    def pinned(self) -> bool:
        return any(fact.pinned for fact in self._believed)

    @property
    def former_values(self) -> list[str]:
        said = [self.value_in(fact) for fact, _ in self.sayings if fact.by == "user"]
        return list(dict.fromkeys([*(turn.details["cell"]["value"] for turn in self.answers), *said]))

    def verdict(self, answer: Turn) -> tuple[Verdict, str]:
        """With its reason. One that was stored unchecked has that of its finding, which may have been judged since."""
        verdict, reason = verdict_of(answer)
        later = next((fact.verdict for fact, _ in self.sayings if fact.turn == answer.id), None)
        return (later, "") if verdict == "unchecked" and later and later != verdict else (verdict, reason)

    def value_in(self, fact: Fact) -> str:
        """A correction may be the value alone, or the finding with a new value: "Soler 2014, dose: 5 mg"."""
        text = " ".join(fact.text.split())
        names = (re.escape(name) for name in (self.column, self.column.partition(" (")[0]))
        return re.sub(rf"(?i)^.{{0,200}}?(?:{'|'.join(names)}) ?[:=] ?(?=.)", "", text, count=1)

    @property
    def _believed(self) -> list[Fact]:
        return [fact for fact, _ in self.sayings if fact.current]


class CellBook:
    """By work and column. A cell outlasts a new key, a merge and a new reading of its file."""

    def __init__(self, tx: Transaction) -> None:
        self._cells: dict[str, dict[str, CellHistory]] = {}
        current, owners = Current(tx), {}
        for turn in current.turns(tx.turns.with_ids([each.turn for each in tx.editions.all("cell")])):
            match turn.details:
                case {"cell": {"work": str(work), "column": str(column)} as stored}:
                    own = self._cells.setdefault(entry.session if (entry := current.work(work)) else work, {})
                    cell = owners[turn.id] = own.setdefault(folded(column), CellHistory(column))
                    cell.column = column
                    if turn.role == "user":
                        cell.notes.append(turn.id)
                    elif _is_whole(stored, turn):
                        cell.answers.append(turn)
        sayings = [pair for pair in tx.facts.as_stored() if (pair[1].history or "").startswith(CELL)] if owners else []
        by_history = {standing.history: owners[fact.turn] for fact, standing in sayings if fact.turn in owners}
        for fact, standing in sayings:
            if owner := by_history.get(standing.history):
                owner.sayings.append((fact, standing))

    def __iter__(self) -> Iterator[tuple[str, CellHistory]]:
        return ((work, cell) for work, cells in self._cells.items() for cell in cells.values())

    def of_work(self, work: str) -> list[CellHistory]:
        return list(self._cells.get(work, {}).values())

    def cell(self, work: str, column: str) -> CellHistory:
        return self._cells.get(work, {}).get(folded(column)) or CellHistory(column)


def verdict_of(answer: Turn) -> tuple[Verdict, str]:
    """With its reason. A cell from before there was a judge has only what code noted against it."""
    if claims := read_claims(answer.details.get("claims")):
        return claims[0].verdict, claims[0].reason
    cell = answer.details["cell"]
    if isinstance(note := cell.get("note"), str) and "verified" in cell and cell["value"] != "not stated":
        return "unchecked" if cell.get("figure") else "unsupported", note.removeprefix("Unchecked: ").rstrip(".")
    return "unchecked", ""


def finding_name(work: str, column: str) -> str:
    return f"{work} {folded(column)}"


def place_correction(tx: Transaction, note: Turn, work: str, column: str, subject: str) -> None:
    """Makes `note` the cell's finding, in place of whatever it held."""
    cell = CellBook(tx).cell(work, column)
    history = cell.sayings[-1][1].history if cell.sayings else CELL + _hashed(finding_name(work, column))
    # An answer that failed its check is no finding, but recall must still say that it has been replaced.
    if (old := cell.answer) and all(fact.turn != old.id for fact, _ in cell.sayings):
        said = f"{subject}: {old.details['cell']['value']}"
        tx.facts.add(old.id, ProposedFact("fact", subject.lower(), said, said), Standing(history, current=False))
    finding = ProposedFact("fact", subject.lower(), note.text, note.text)
    if added := tx.facts.add(note.id, finding, Standing(history, current=False)):
        tx.facts.make_current(added, pinned=cell.pinned)


def as_it_was(cell: CellHistory, later: set[str]) -> CellHistory:
    """Without the model's answers that have these ids."""
    return replace(cell, answers=[turn for turn in cell.answers if turn.id not in later])


def _is_whole(stored: dict[str, object], turn: Turn) -> bool:
    """An imported turn may hold anything, and forgetting may have blanked a part."""
    value, quote = stored.get("value"), stored.get("quote") or ""
    return isinstance(value, str) and isinstance(quote, str) and value in turn.text and quote in turn.text


def _hashed(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]
