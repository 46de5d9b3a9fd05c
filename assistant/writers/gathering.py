"""How a report's evidence was gathered, and the section that says so."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from memoranda.assistant.writers.blocks import Block, Span, block
from memoranda.text.clean import shortened

_QUERY_CHARACTERS = 200


@dataclass(frozen=True)
class Search:
    query: str
    where: str  # "the library", "the web" or "scholarly indexes"
    on: date | None = None
    found: int | None = None  # results


@dataclass(frozen=True)
class Gathering:
    searches: Sequence[Search] = ()
    found: int = 0  # works, each counted once
    read: int = 0


def gathering_section(gathering: Gathering, cited: int) -> list[Block]:
    searches = list(dict.fromkeys(gathering.searches))
    counts = f"Works found: {gathering.found}; read: {gathering.read}; cited: {cited}."
    made = "These searches were made:" if searches else "No search was made."
    lines = [Block("bullet", [Span(_described(search))]) for search in searches]
    return [block("heading", "How the evidence was gathered"), block("paragraph", f"{counts} {made}"), *lines]


def _described(search: Search) -> str:
    day = f" on {search.on.isoformat()}" if search.on else ""
    found = "" if search.found is None else f": {search.found} result{'s' * (search.found != 1)}"
    return f"“{shortened(search.query, _QUERY_CHARACTERS)}”, in {search.where}{day}{found}."
