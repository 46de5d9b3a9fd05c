"""The cells of earlier evidence tables, as evidence for a research on the same papers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from memoranda.assistant.research.evidence import Finding
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import Citation, standing
from memoranda.memory.journal import Journal
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory
from memoranda.memory.types import Turn
from memoranda.text.markers import without_markers

_HEADING = "From earlier tables"


def tabulated(memory: Memory | None, entries: Sequence[LibraryEntry], most: int) -> tuple[list[Finding], list[str]]:
    """One finding, or none, from the `most` latest cells that still hold; and their turns' ids."""
    if memory is None or not entries:
        return [], []
    papers = {entry.key: entry for entry in entries}
    latest: dict[tuple[str, str], Turn] = {}
    for turn in reversed(Journal(memory).turns_with("cell")):
        cell = turn.checked.get("cell", {})
        latest.setdefault((str(cell.get("work")), str(cell.get("column")).casefold()), turn)

    @cache
    def text_of(key: str) -> CitedText:
        return CitedText(memory.documents.read(key).pages)

    def holds(turn: Turn, citation: Citation) -> bool:
        """Its paper is the same or still has the quote, and the user hasn't corrected it."""
        if not (entry := papers.get(citation.key or "")) or memory.turn(turn.id).caveat:
            return False
        return citation.version == entry.version or text_of(entry.key).holds(citation.quote)

    cited = ((turn, citation) for turn in latest.values() for citation in standing(turn.details.get("sources"))[:1])
    lines, citations, ids = [], [], []
    for number, (turn, citation) in enumerate(
        reversed(list(islice((pair for pair in cited if holds(*pair)), most))), 1
    ):
        cell = turn.checked.get("cell", {})
        lines.append(
            f"- {citation.known.label}, {cell.get('column')}: {without_markers(str(cell.get('value')))} [{number}]"
        )
        citations.append(replace(citation, marker=str(number)))
        ids.append(turn.id)
    return [Finding(_HEADING, "\n".join(lines), citations)] if lines else [], ids
