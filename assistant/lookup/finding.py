"""find_in_library: which papers hold some words, and how often."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from memoranda.documents.document import Page
from memoranda.errors import InputError
from memoranda.evidence.pager import in_parts, part_of, position
from memoranda.evidence.passage import Passage, passages_of
from memoranda.evidence.sentences import sentence_spans
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.library.library import Library
from memoranda.text.clean import shortened

_MOST_CHARACTERS = 200
_SHOWN = 2  # sentences of one paper
_SENTENCE_CHARACTERS = 400
_LINE_CHARACTERS = 600  # of a line that names papers with no match
_SPACED = (
    r"[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"  # a letter or digit of a script that parts its words
)
_GAP = r"(?:[\s‐‑–-]+)"


@dataclass(frozen=True)
class Counted:
    entry: LibraryEntry
    matches: int
    inside_words: int  # further ones, such as "mulch" in "mulching"


class Search:
    """Counts in every paper at once. Only the papers of the part that is shown are read again, for their sentences."""

    def __init__(self, library: Library, entries: Sequence[LibraryEntry], text: str) -> None:
        self._library, self._text = library, " ".join(text.split()).strip('"“”')
        if not any(map(str.isalnum, self._text)) or len(self._text) > _MOST_CHARACTERS:
            raise InputError(f"Give a word or phrase to find, of at most {_MOST_CHARACTERS} characters.")
        self._anywhere = re.compile(_pattern(self._text), re.IGNORECASE)
        self._counts = sorted(map(self._count, entries), key=lambda each: (-each.matches, -each.inside_words))

    def part(self, number: int, budget: int, marker: Callable[[LibraryEntry], str] = lambda _: "") -> str:
        """`marker` gives what stands before a paper whose sentences are shown."""
        found = [each for each in self._counts if each.matches or each.inside_words]
        rows: list[Counted | str] = [*found, *self._without([each.entry for each in self._counts[len(found) :]])]
        start, shown = part_of(rows, lambda row: row if isinstance(row, str) else self._lines(row), budget - 60, number)
        holding, matches = sum(each.matches > 0 for each in found), sum(each.matches for each in found)
        head = (
            f"“{self._text}” is in {holding} of {len(self._counts)} documents, {matches} times in all. "
            "Case aside, only these very words count: try synonyms and abbreviations too."
        )
        lines = [line if isinstance(row, str) else marker(row.entry) + line for row, line in shown]
        return "\n".join([head, position("entries", start, len(shown), len(rows), number), *lines])

    def _count(self, entry: LibraryEntry) -> Counted:
        whole = [_is_whole(found) for page in self._pages(entry) for found in self._anywhere.finditer(page.text)]
        return Counted(entry, sum(whole), len(whole) - sum(whole))

    def _pages(self, entry: LibraryEntry) -> list[Page]:
        reading = self._library.read(entry.key)
        return reading.pages if reading.paged else [Page(page.text) for page in reading.pages]

    def _lines(self, counted: Counted) -> str:
        entry, pages = counted.entry, self._pages(counted.entry)
        places = list(self._places(pages, whole=counted.matches > 0))
        listed = sum(passage.kind == "references" for passage, _ in places) if counted.matches else 0
        numbers = ", ".join(map(str, sorted({passage.page for passage, _ in places if passage.page})))
        about = [
            f"{counted.matches} match{'es' * (counted.matches != 1)}",
            listed and f"{listed} in its reference list",
            counted.inside_words and f"{counted.inside_words} more inside longer words",
            numbers and f"pages {shortened(numbers, 60)}",
            not entry.has_text and "only its reference and abstract are held",
        ]
        places.sort(key=lambda place: (place[0].kind == "references", place[0].block in ("heading", "figure")))
        sentences = dict.fromkeys(_sentence(passage, at) for passage, at in places[: 5 * _SHOWN])
        head = f"{entry.key} ({entry.label}): {'; '.join(map(str, filter(None, about)))}"
        return "\n".join([head, *list(sentences)[:_SHOWN]])

    def _places(self, pages: Sequence[Page], whole: bool) -> Iterator[tuple[Passage, int]]:
        """The passage in which each match starts, and where in it."""
        for passage in passages_of(pages):
            for found in self._anywhere.finditer(
                pages[passage.part].text, passage.start, passage.stop + 2 * _MOST_CHARACTERS
            ):
                if found.start() < passage.stop and _is_whole(found) == whole:
                    yield passage, found.start() - passage.start

    def _without(self, entries: Sequence[LibraryEntry]) -> Iterator[str]:
        for lead, has_text in ("0 matches", True), ("0 matches, but only the reference and abstract are held", False):
            names = (f"{entry.key} ({entry.label})" for entry in entries if entry.has_text == has_text)
            yield from (f"{lead}: {', '.join(line)}" for line in in_parts(names, len, _LINE_CHARACTERS))


def _pattern(text: str) -> str:
    """A hyphen may stand for a space, one apostrophe for another, and an accent may be written apart."""

    def letter(character: str) -> str:
        forms = dict.fromkeys([character, *(unicodedata.normalize(form, character) for form in ("NFD", "NFKC"))])
        return {"'": "['’]", "’": "['’]", "-": "[-−–]"}.get(character) or f"(?:{'|'.join(map(re.escape, forms))})"

    words = re.split(rf"\s+|(?<=\w){_GAP}(?=\w)", unicodedata.normalize("NFC", text))
    return _GAP.join("".join(map(letter, word)) for word in words)


def _is_whole(found: re.Match[str]) -> bool:
    """Neither a part of a word, nor of a number: 0.5 is not in 10.5 or 0.55, nor 5 in 0.5."""
    edges = (found.string[max(at - 2, 0) : at].rjust(2) + found.string[at : at + 2] for at in found.span())
    return not any(re.match(rf".{_SPACED}{_SPACED}|.\d[.,]\d|\d[.,]\d", edge, re.DOTALL) for edge in edges)


def _sentence(passage: Passage, at: int) -> str:
    """Verbatim, so that it can be quoted. Of a table, it is the row."""
    text = passage.text
    start, stop = text.rfind("\n\n", 0, at) + 1, (text + "\n\n").find("\n\n", at)
    if passage.block in ("table", "list"):
        start, stop = text.rfind("\n", 0, at) + 1, (text + "\n").find("\n", at)
    else:
        start, stop = next((span for span in sentence_spans(text, start, stop) if span[1] > at), (start, stop))
    words = text[start:stop]
    if len(words) > _SENTENCE_CHARACTERS:
        middle = max(at - start - _SENTENCE_CHARACTERS // 2, 0)
        kept = words[middle : middle + _SENTENCE_CHARACTERS].split(" ")
        words = " ".join(kept[1 if middle else 0 : -1] or kept)
    place = ", ".join(filter(None, [f"page {passage.page}" * bool(passage.page), shortened(passage.section, 60)]))
    return f"  {f'({place}) ' if place else ''}{' '.join(words.split())}"
