"""Cells in memory. Each is a turn, so forget and export reach it, and one with a checked quote is a finding too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from memoranda.assistant.run.conversation import Conversation, StoredConversation
from memoranda.assistant.tables.table import Cell, Row, Table
from memoranda.documents.read import Page
from memoranda.errors import InputError
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim
from memoranda.memory.journal import Journal
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory
from memoranda.memory.record.facts import ProposedFact
from memoranda.memory.types import Turn
from memoranda.text.clean import storable
from memoranda.text.jsonable import plain

MAX_COLUMNS = 30
COLUMN_CHARACTERS = 300


@dataclass(frozen=True)
class Paper:
    entry: LibraryEntry
    pages: list[Page]  # numbered only if the document has real pages

    @classmethod
    def read(cls, memory: Memory, entry: LibraryEntry) -> "Paper":
        reading = memory.documents.read(entry.key)
        return cls(entry, [page if reading.paged else Page(page.text) for page in reading.pages])


class Cells:
    """The latest cell for each work and column. It outlasts a new key, a merge and a new reading of its file."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._works: dict[str, LibraryEntry | None] = {}
        self._cells: dict[str, dict[str, _Stored]] = {}  # by work, and by the column's folded name
        for turn in Journal(memory).turns_with("cell"):
            self._load(turn)

    def columns(self, entry: LibraryEntry) -> dict[str, str]:
        """Each as it was written, by its folded name."""
        return {name: stored.column for name, stored in self._holding(entry).items()}

    def row(self, entry: LibraryEntry, columns: Sequence[str]) -> Row:
        held = self._holding(entry)
        cells = {column: held[name].cell if (name := folded(column)) in held else Cell() for column in columns}
        return Row(entry.key, entry.label or entry.key, entry.title, cells)

    def _holding(self, entry: LibraryEntry) -> dict[str, "_Stored"]:
        """Another text of the work is asked afresh, unless it came by a merge and has the cell's quote."""
        held, text = {}, None
        for name, stored in self._cells.get(entry.session, {}).items():
            if stored.version == entry.version:
                held[name] = stored
            elif stored.work != entry.session and stored.cell.verified:
                text = text or CitedText(Paper.read(self._memory, entry).pages)
                if (found := text.checked(Citation(quote=stored.cell.quote or ""))).verified:
                    held[name] = stored._replace(cell=replace(stored.cell, page=found.page))
        return held

    def _load(self, turn: Turn) -> None:
        """An imported turn may hold anything, and forgetting may have blanked a part."""
        match stored := turn.checked.get("cell", {}):
            case {
                "work": str(work),
                "version": str(version),
                "column": str(column),
                "value": str(value),
                "quote": str() | None as quote,
                "page": int() | None as page,
                "verified": bool(verified),
                "note": str() | None as note,
            } if value in turn.text and (quote or "") in turn.text:
                if work not in self._works:
                    self._works[work] = self._memory.documents.of_session(work)
                if entry := self._works[work]:
                    cell = Cell(value, quote, page, verified, note, stored.get("figure") is True)
                    self._cells.setdefault(entry.session, {})[folded(column)] = _Stored(work, version, column, cell)


class _Stored(NamedTuple):
    work: str
    version: str  # of the work's text
    column: str
    cell: Cell


def remember(
    conversation: Conversation, asked: Turn, entry: LibraryEntry, column: str, cell: Cell, claim: Claim
) -> None:
    subject = f"{entry.label or entry.key}, {column}"
    text = said = f"{subject}: {cell.value}"
    if cell.quote:
        text += f" [1]\n“{cell.quote}”" if claim.sources else f"\nUnverified, since the paper lacks: {cell.quote}"
    stored = plain(cell) | {"column": column, "work": entry.session, "version": entry.version}
    details = {"table": "cell", "cell": stored, "sources": claim.sources, "uses": [asked.id], "read": [entry.session]}
    turn = conversation.write(text, "assistant", mark="" if cell.verified else "echo", **details)
    if cell.verified and not cell.note and isinstance(conversation, StoredConversation):
        finding = ProposedFact("fact", subject.lower(), said, said)
        conversation.journal.add_cell(turn, finding, f"{entry.session} {folded(column)}")


def remembered_table(memory: Memory, columns: Sequence[str], within: Sequence[str]) -> Table:
    """What memory holds, with no model call. Without columns, all that these papers have."""
    cells, papers = Cells(memory), selected(memory, within)
    known = {name: column for paper in papers for name, column in cells.columns(paper).items()}
    columns = checked_columns(columns) if columns else list(known.values())
    return Table(columns, [cells.row(paper, columns) for paper in papers])


def selected(memory: Memory, within: Sequence[str]) -> list[LibraryEntry]:
    if not within:
        raise InputError("Say which papers the table is of, by key or tag. `memoranda library` lists them.")
    return memory.documents.select([within] if isinstance(within, str) else within)


def checked_columns(columns: Sequence[str]) -> list[str]:
    names = [" ".join(storable(column).split()) for column in ([columns] if isinstance(columns, str) else columns)]
    if not 0 < len(names) <= MAX_COLUMNS:
        raise InputError(f"A table takes 1 to {MAX_COLUMNS} columns.")
    if not all(0 < len(name) <= COLUMN_CHARACTERS for name in names):
        raise InputError(f"A column's name takes 1 to {COLUMN_CHARACTERS} characters.")
    if len(set(map(folded, names))) < len(names):
        raise InputError("Two columns have the same name.")
    return names


def folded(column: str) -> str:
    return " ".join(column.casefold().split())
