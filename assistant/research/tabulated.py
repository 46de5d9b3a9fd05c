"""The cells of earlier evidence tables, as evidence for a report. The user's value takes the place of the model's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from memoranda.assistant.research.evidence import Finding
from memoranda.assistant.research.outdated import CorrectedWork
from memoranda.evidence.check.claims import Known, check
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import Citation, standing
from memoranda.evidence.claim import FAILED, Claim
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory
from memoranda.memory.reviews.cells import CellBook
from memoranda.memory.types import Turn
from memoranda.text.markers import without_markers

_HEADING = "From earlier tables"
_TOKENS_A_CELL = 300  # of the context, so that cells take a part of it
_MOST_CELLS = 300


class _CellLine(NamedTuple):
    line: str
    citations: Sequence[Citation]
    turn: str


def tabulated(
    memory: Memory | None, entries: Sequence[LibraryEntry], corrected: Sequence[CorrectedWork], context_tokens: int
) -> tuple[list[Finding], list[str]]:
    """One finding, or none, from the corrections and the latest cells that still hold; and their turns' ids."""
    if memory is None or not entries:
        return [], []
    works = {entry.session for entry in entries}
    cells = [*_answered(memory, entries), *(c for each in corrected if each.entry.session in works for c in _set(each))]
    cells = cells[-min(context_tokens // _TOKENS_A_CELL + 1, _MOST_CELLS) :]
    lines = (f"- {cell.line} [{number}]" for number, cell in enumerate(cells, 1))
    citations = [replace(each, marker=str(number)) for number, cell in enumerate(cells, 1) for each in cell.citations]
    return [Finding(_HEADING, "\n".join(lines), citations)] if cells else [], [cell.turn for cell in cells]


def _answered(memory: Memory, entries: Sequence[LibraryEntry]) -> list[_CellLine]:
    @cache
    def text_of(key: str) -> CitedText:
        return CitedText(memory.documents.read(key).pages)

    with memory.record.read() as tx:
        book = CellBook(tx)
    cells: list[tuple[Turn, _CellLine]] = []
    for entry in entries:
        for cell in book.of_work(entry.session):
            if cell.correction or cell.removed or not (turn := cell.answer) or cell.verdict(turn)[0] in FAILED:
                continue
            cited = standing(turn.details.get("sources"))
            if cited and all(
                not each.caveat and (each.version == entry.version or text_of(entry.key).holds(each.quote))
                for each in cited
            ):
                value = without_markers(turn.details["cell"]["value"])
                cells.append((turn, _CellLine(f"{entry.label or entry.key}, {cell.column}: {value}", cited, turn.id)))
    return [cell for _, cell in sorted(cells, key=lambda pair: pair[0].at.timestamp() if pair[0].at else 0)]


def _set(correction: CorrectedWork) -> Iterator[_CellLine]:
    """It cites the paper where that cell's quote has its figures, and else the user's own note."""
    if not (fact := correction.cell.correction) or not (value := correction.value) or value == "not stated":
        return
    quotes = [each for turn in correction.cell.answers[-1:] for each in standing(turn.details.get("sources"))]
    if not (any(map(str.isdigit, value)) and quotes and not check(Claim(value, quotes), Known()).failed):
        note = Citation(url=f"memory:{fact.turn}", quote=fact.text, verified=True, turn=fact.turn)
        quotes = [replace(note, title=f"The author's own value for {correction.subject}", context=correction.subject)]
    yield _CellLine(f"{correction.subject}: {without_markers(value)}", quotes, fact.turn)
