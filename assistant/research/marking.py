"""Marks what the check finds in each sentence of a report, and turns its markers into citations of works."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memoranda.assistant.research.evidence import UNKNOWN, Evidence, Origin, Quote
from memoranda.assistant.research.references import paged, pages_of
from memoranda.assistant.writers.blocks import Block, Line, Span
from memoranda.evidence.check.claims import Known, check
from memoranda.evidence.citation import FROM_A_FIGURE, Citation
from memoranda.evidence.claim import claims_in, joined_groups
from memoranda.text.words import urls_in

# Citations as scholars write them. After a figure, or within a sentence, [2-5] may be an interval.
_RANGE = re.compile(r"(?<=[a-z”] )\[([1-9]\d?)[-–]([1-9]\d?)\](?=\.(?:\s|$)|$)")
_PAGED = re.compile(r"\[(\d{1,3}), ?pp?\. ?\d[\d,– -]{0,20}\]")
_CODE = "▯"

_Edit = tuple[int, int, Line]  # a stretch of a line's text, and what takes its place


class Marking:
    """Works get their numbers in the order in which they are first cited."""

    def __init__(self, evidence: Evidence, topic: str) -> None:
        self.cited: dict[Origin, list[Quote]] = {}
        self.flags: list[str] = []
        self._evidence, self._all = evidence, [quote.citation for quote in evidence.quotes]
        links = [link for origin in evidence.origins for link in (*origin.names, origin.work.link or "")]
        urls = {*links, *urls_in(topic), *(url for each in self._all for url in urls_in(each.quote))}
        self._known = Known((), evidence.computed, [origin.work for origin in evidence.origins], urls)

    def number(self, origin: Origin) -> int:
        return list(self.cited).index(origin) + 1

    def block(self, block: Block, also: Sequence[str] = ()) -> Block:
        """`also` is further text whose numbers the block may use."""
        if block.kind == "code":
            return block
        known, quoted = replace(self._known, texts=also), [each for each in self._all if each.verified]
        rows: list[list[Line]] = []
        for row in block.rows:  # a row often cites its source in one cell only
            lent = [each for cell in row for claim in claims_in(_text(cell), self._all) for each in claim.sources]
            rows.append([self._line(cell, known, lent if rows else quoted) for cell in row])
        spans = self._line(block.spans, known, quoted if block.kind in ("title", "heading") else [])
        return replace(block, spans=spans, rows=rows)

    def _line(self, line: Line, known: Known, lent: Sequence[Citation]) -> Line:
        line = [span if span.style in ("code", "math") else replace(span, text=self._tidy(span.text)) for span in line]
        text = _text(line)
        edits: list[_Edit] = [(start, stop, self._citations(markers)) for start, stop, markers in joined_groups(text)]
        for found in claims_in(text, self._all):
            claim = check(replace(found, sources=found.sources or lent), known)
            marks = [FROM_A_FIGURE] * claim.from_a_figure
            if claim.faults:
                marks.append(f"unchecked: {'; '.join(claim.faults)}")
                self.flags.append(replace(claim, text=re.sub(f"{_CODE}+", "…", claim.text)).warning)
            edits += ((claim.stop, claim.stop, [Span(" "), Span(f"[{mark}]", "flag")]) for mark in marks)
        return _edited(line, edits)

    def _tidy(self, text: str) -> str:
        """Left as they are, a range's numbers would be read as those of the references. Pages come from the quotes."""

        def listed(found: re.Match[str]) -> str:
            first, last = int(found[1]), int(found[2])
            return str([*range(first, last + 1)]) if first < last <= len(self._evidence.quotes) else found[0]

        return _RANGE.sub(listed, _PAGED.sub(r"[\1]", text))

    def _citations(self, markers: Sequence[str]) -> Line:
        quotes = list(filter(None, map(self._evidence.quote, markers)))
        for quote in quotes:
            if quote not in (known := self.cited.setdefault(quote.origin, [])):
                known.append(quote)
        spans = []
        for origin in dict.fromkeys(quote.origin for quote in quotes):
            number, pages = self.number(origin), pages_of(quote.citation for quote in quotes if quote.origin is origin)
            spans.append(Span(f"[{number}, {paged(pages)}]" if pages else f"[{number}]", "citation", number))
        if len(quotes) < len(markers):
            spans.append(Span(f"[{UNKNOWN}]", "citation"))
        return [each for span in spans for each in (Span(", "), span)][1:]


def _text(line: Line) -> str:
    """With code blanked out, since it holds neither markers nor claims."""
    return "".join(_CODE * len(span.text) if span.style == "code" else span.text for span in line)


def _edited(line: Line, edits: list[_Edit]) -> Line:
    edited: Line = []
    place = 0
    for start, stop, spans in sorted(edits, key=lambda edit: edit[:2]):
        edited += [*_between(line, place, start), *spans]
        place = max(place, stop)
    return [*edited, *_between(line, place, sum(len(span.text) for span in line))]


def _between(line: Line, start: int, stop: int) -> Iterator[Span]:
    place = 0
    for span in line:
        if text := span.text[max(start - place, 0) : max(stop - place, 0)]:
            yield replace(span, text=text)
        place += len(span.text)
