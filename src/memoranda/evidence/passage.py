"""A document cut into passages. Each ends at a sentence or a row, and stays within its section."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil

from memoranda.documents.document import Page
from memoranda.evidence.blocks import LINE, TABLE_CAPTION, BlockKind
from memoranda.evidence.outline import Placed, outline
from memoranda.evidence.sections import Kind
from memoranda.evidence.sentences import sentence_spans, trimmed
from memoranda.text.clean import PASSAGE_CHARACTERS, passage_spans, shortened

_LONGEST_UNIT = 2 * PASSAGE_CHARACTERS  # a longer sentence or row is cut after all
_CAPTION_CHARACTERS, _HEADER_CHARACTERS = 300, 600
_RULE = re.compile(r"\|[-|: ]*-[-|: ]*")
_SUBHEADER = re.compile(r"\|\s*\|")
_MOST_HEADER_ROWS = 4
_MOST_PARTS = 50  # of one table, or tables in a row, that are looked through for a caption

Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    text: str  # verbatim: `pages[part].text[start:stop]`. The first of a section opens with its heading
    page: int | None = None
    start: int = 0
    stop: int = 0
    section: str = ""  # the nearest heading above
    kind: Kind = ""
    block: BlockKind = "paragraph"
    context: str = ""  # a table's caption and header, where the text lacks them
    abstract: bool = False  # also for a part of a structured abstract, whose kind is its own
    part: int = 0  # which of the pages holds it, since they may have no numbers

    @property
    def shown(self) -> str:
        """What a reader needs to make sense of it."""
        return f"{self.context}\n{self.text}" if self.context else self.text


def passages_of(pages: Sequence[Page]) -> list[Passage]:
    """In order. Together they hold every visible character."""
    texts = [page.text for page in pages]
    placed, found = outline(texts), list[Passage]()
    header = ""
    for at, each in enumerate(placed):
        text, caption = texts[each.part], ""
        if each.block.kind == "table":
            header = _header(texts, each) or (header if _continues(placed, at) else "")
            caption = _caption(texts, placed, at)
        for start, stop in _packed(list(_units(text, each))):
            about = (each.section, each.kind, each.block.kind, "", each.abstract, each.part)
            passage = Passage(text[start:stop], pages[each.part].number, start, stop, *about)
            if found and start == each.block.start and _joins(found[-1], passage, caption):
                start = found.pop().start
                passage = replace(passage, text=text[start:stop], start=start)
            if each.block.kind == "table":
                passage = replace(passage, context=_lacking(passage.text, caption, header))
            found.append(passage)
    return found


def _units(text: str, placed: Placed) -> Iterator[Span]:
    """Sentences or rows."""
    block = placed.block
    if block.kind in ("table", "list", "heading"):
        spans = [span for line in LINE.finditer(text, block.start, block.stop) for span in trimmed(text, *line.span())]
    else:
        spans = [(block.start, block.stop)]
    for start, stop in spans:
        whole = stop - start <= (_LONGEST_UNIT if block.kind == "table" else PASSAGE_CHARACTERS)
        for opens, closes in [(start, stop)] if whole else sentence_spans(text, start, stop):
            if closes - opens <= _LONGEST_UNIT:
                yield opens, closes
            else:
                yield from ((opens + first, opens + last) for first, last in passage_spans(text[opens:closes]))


def _packed(units: list[Span]) -> Iterator[Span]:
    """In passages of about one size, so that no block ends in a scrap."""
    (start, stop), end = units[0], units[-1][1]
    for opens, closes in units[1:]:
        even = (end - start) / ceil((end - start) / PASSAGE_CHARACTERS)
        if closes - start > PASSAGE_CHARACTERS or (opens + closes) / 2 - start > even:
            yield start, stop
            start = opens
        stop = closes
    yield start, stop


def _joins(last: Passage, following: Passage, caption: str) -> bool:
    """Whether a block's first passage is read as one with the passage before."""
    size = following.stop - last.start
    if last.part != following.part or last.kind == "title":
        return False
    if last.block == "heading":
        return len(last.text) < PASSAGE_CHARACTERS
    if following.block == "table":
        return last.block == "caption" and bool(caption) and last.text.endswith(caption) and size <= _LONGEST_UNIT
    kinds = {last.block, following.block}
    alike = kinds <= {"paragraph", "list"} or (last.block, following.block) == ("figure", "caption")
    return alike and last.kind == following.kind and size <= PASSAGE_CHARACTERS


def _header(texts: Sequence[str], table: Placed) -> str:
    """Its first row and the rule, with any further rows of headings. Nothing for a table that only goes on."""
    rows = texts[table.part][table.block.start : table.block.stop].split("\n", _MOST_HEADER_ROWS)[:_MOST_HEADER_ROWS]
    if len(rows) < 2 or not _RULE.fullmatch(rows[1].strip()):
        return ""
    count = 2
    while count < len(rows) and (_SUBHEADER.match(rows[count]) or not "".join(rows[:count]).strip("|-: \r")):
        count += 1
    return "\n".join(row.strip() for row in rows[:count])


def _continues(placed: list[Placed], at: int) -> bool:
    return at > 0 and placed[at - 1].block.kind == "table" and placed[at - 1].part != placed[at].part


def _caption(texts: Sequence[str], placed: list[Placed], at: int) -> str:
    """Captions stand above their tables or below. The first of a run of tables and captions shows which."""

    def caption_at(place: int) -> str:
        if not 0 <= place < len(placed) or placed[place].block.kind != "caption":
            return ""
        text = texts[placed[place].part][placed[place].block.start : placed[place].block.stop]
        return text if TABLE_CAPTION.match(text) else ""

    first = at
    while _continues(placed, first) and at - first < _MOST_PARTS:
        first -= 1
    above, below, opening = caption_at(first - 1), caption_at(at + 1), first
    while opening > first - _MOST_PARTS and caption_at(opening - 1):
        if opening < 2 or placed[opening - 2].block.kind != "table":
            return above
        opening -= 2
    return below or above


def _lacking(text: str, caption: str, header: str) -> str:
    lines = [] if caption in text else [shortened(caption, _CAPTION_CHARACTERS)]
    if not all(row in text for row in header.split("\n")):
        rows = [row for row in header.split("\n") if not _RULE.fullmatch(row)]
        lines += [shortened(row, _HEADER_CHARACTERS) for row in rows]
    return "\n".join(lines)
