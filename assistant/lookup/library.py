"""list_library, read_document and find_in_library."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from memoranda.assistant.context.fencing import shorten
from memoranda.assistant.context.layers import LABEL_TOKENS
from memoranda.assistant.context.memories import ShownMemories
from memoranda.assistant.context.papers import described
from memoranda.assistant.lookup.finding import Search
from memoranda.documents.read import Page
from memoranda.evidence.pager import MOST_CHARACTERS, in_parts, part_of, position
from memoranda.evidence.passage import passages_of
from memoranda.memory.library.library import Library
from memoranda.text.clean import shortened
from memoranda.text.tokens import count_tokens
from memoranda.tools.sources.registry import Sources

_OUTLINE_CHARACTERS = 1_200


@dataclass
class LibraryReader:
    library: Library
    memories: ShownMemories
    sources: Sources
    _searches: dict[tuple[str, ...], Search] = field(default_factory=dict)

    def list_library(self, query: str = "", part: int = 1) -> str:
        """List the papers and other documents in the user's library, with their keys.

        Args:
            query: Words of the title, an author, a year or a tag. Empty for all.
            part: 2, 3... for more.
        """
        within = self.memories.papers.within
        entries = [entry for entry in self.library.entries(query) if not within or entry.key in within]
        if not entries:
            hint = "No document has those words in its reference. search_memory looks in their text."
            return hint if query.strip() else "The library is empty."
        start, shown = part_of(entries, described, self.memories.search_budget, part)
        self.memories.sessions += (entry.session for entry, _ in shown)
        return "\n".join([position("documents", start, len(shown), len(entries), part), *(line for _, line in shown)])

    def read_document(self, key: str, pages: str | int = "", part: int = 1) -> str:
        """Read a document of the library in order, with its outline.

        Args:
            pages: Such as "3", "3-4" or "1,5-". Empty for all.
            part: 2, 3... for more.
        """
        key = self.library.get(key).key
        self.memories.papers.allowed([key])
        reading = self.library.read(key, pages.strip() if isinstance(pages, str) else pages)
        source = self.memories.papers.source(reading.entry, self.sources)
        unit = "page" if reading.paged else "section"
        head = [f"[{source.number}] {described(reading.entry)}"]
        if not reading.entry.has_text:
            head.append(f"The library has only its reference and abstract. {reading.entry.link or ''}".strip())
            self.sources.trust_urls_in(reading.entry.link or "")
        if reading.outline and part == 1:
            outline = "; ".join(f"{each.title} ({unit} {each.page})" for each in reading.outline)
            head.append(
                shorten(shortened(f"Outline: {outline}", _OUTLINE_CHARACTERS), self.memories.search_budget // 10)
            )
        if not reading.pages:
            return "\n".join([*head, f"Those {unit}s hold no text. They may be scans or pictures."])

        budget = self.memories.search_budget * 9 // 10 - LABEL_TOKENS  # the same in every part, with an outline or not
        pieces = list(_pieces(reading.pages, budget - 2 * LABEL_TOKENS))
        start, shown = part_of(pieces, lambda piece: piece.text, budget, part)
        first, last = shown[0][0].number, shown[-1][0].number
        which = f"{unit} {first}" if first == last else f"{unit}s {first} to {last}"
        more = f" For what follows, make the same call with part={part + 1}." * (start + len(shown) < len(pieces))
        head.append(f"Here: {which} of {reading.last}.{more}")
        for number, lines in groupby(shown, key=lambda each: each[0].number):
            source.shown.append("\n".join(line for _, line in lines))
            head.append(f"\n({unit} {number})\n{source.shown[-1]}")
        return "\n".join(head)

    def find_in_library(self, text: str, within: list[str] | None = None, part: int = 1) -> str:
        """Count a word or phrase in every document of the library, for "which of my papers…?".

        Args:
            within: Keys or tags, to count in those alone.
            part: 2, 3... for more.
        """
        papers = self.memories.papers
        keys = papers.allowed(within) if within else papers.within
        if not (entries := self.library.select(keys) if keys else self.library.entries()):
            return "The library is empty."
        if (asked := (text, *keys)) not in self._searches:
            self._searches[asked] = Search(self.library, entries, text)
        return self._searches[asked].part(
            part, self.memories.search_budget, lambda entry: f"[{papers.source(entry, self.sources).number}] "
        )


def _pieces(pages: Sequence[Page], tokens: int) -> Iterator[Page]:
    """Each page whole, or in passages if it alone is too long."""
    for page in pages:
        if len(page.text) <= MOST_CHARACTERS and count_tokens(page.text) <= tokens:
            yield page
        else:
            yield from (Page(text, page.number) for each in passages_of([page]) for text in _within(each.shown, tokens))


def _within(text: str, tokens: int) -> Iterator[str]:
    """A passage in a script that takes many tokens may have to be cut again."""
    words = [text] if count_tokens(text) <= tokens else re.findall(r"\S{1,40}\s*", text)
    return ("".join(part).strip() for part in in_parts(words, count_tokens, tokens))
