"""A report's blocks as sections and sentences, to be checked, compared or shown to a model again."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from memoranda.assistant.research.evidence import NO_QUOTE
from memoranda.assistant.writers.blocks import Block, Line, Span, between, text_of
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim, claims_in

CODE = "▯"  # stands for each character of code, which holds neither markers nor claims

Edit = tuple[int, int, Line]  # a stretch of a line's text, and what takes its place


@dataclass(frozen=True)
class ReportSentence:
    """Or a table's cell, or a heading."""

    claim: Claim  # its markers are the numbers of its quotes, from 1. A cell with none has those of its row
    spans: Line
    line: int  # its place among the block's `lines`
    is_label: bool  # it only names what follows: a heading, a caption, or the first cell of a row or column

    @property
    def key(self) -> str:
        """The same wherever it stands, however its quotes are numbered."""
        said = self.claim.bare, self.claim.about, sorted(source.quote for source in self.claim.sources)
        return hashlib.sha256(json.dumps(said).encode()).hexdigest()[:12]

    @property
    def text(self) -> str:
        """Without its citations."""
        return Claim(text_of(self.spans)).bare


@dataclass(frozen=True)
class Part:
    """A section. The first has no heading: it is the title and what follows that."""

    name: str  # its heading, with a number if another has the same
    blocks: list[Block]


def parts_of(blocks: Sequence[Block]) -> list[Part]:
    parts = [Part("", [])]
    for each in blocks:
        if each.kind == "heading":
            name = heading = plain_text(each.spans) or "Untitled"
            while any(part.name.casefold() == name.casefold() for part in parts):
                name = f"{heading} ({len(parts)})" if name == heading else f"{name}+"
            parts.append(Part(name, []))
        parts[-1].blocks.append(each)
    return parts


def sentences_in(block: Block, sources: Sequence[Citation]) -> Iterator[ReportSentence]:
    if block.kind == "code":
        return
    numbered = [replace(source, marker=str(number)) for number, source in enumerate(sources, 1)]
    lines = [with_markers(line) for line in block.lines]
    found = [claims_in(_to_read(line), numbered) for line in lines]

    def sentences(at: int, is_label: bool, lent: Sequence[Citation] = (), about: str = "") -> Iterator[ReportSentence]:
        for claim in found[at]:
            spans = [span for span in between(lines[at], claim.start, claim.stop) if span.style != "flag"]
            yield ReportSentence(replace(claim, sources=claim.sources or lent, about=about), spans, at, is_label)

    yield from sentences(0, block.kind in ("title", "heading", "table"))
    first = 1
    for number, row in enumerate(block.rows):  # a row often cites its source in one cell only
        cited = {each.marker: each for at in range(len(row)) for claim in found[first + at] for each in claim.sources}
        for at in range(len(row)):
            column = plain_text(block.rows[0][at]) if at < len(block.rows[0]) else ""
            is_label = not number or (not at and len(row) > 1)
            about = "" if is_label else f"{plain_text(row[0])}, {column}"
            yield from sentences(first + at, is_label, list(cited.values()), about)
        first += len(row)


def with_marks(block: Block, marks: Iterable[tuple[ReportSentence, str]]) -> Block:
    """Each mark after its sentence."""
    edits: dict[int, list[Edit]] = {}
    for sentence, mark in marks:
        stop = sentence.claim.stop
        edits.setdefault(sentence.line, []).append((stop, stop, [Span(" "), Span(f"[{mark}]", "flag")]))
    lines = (edited(with_markers(line), edits[at]) if at in edits else line for at, line in enumerate(block.lines))
    return block.with_lines(lambda _: next(lines))


def with_markers(line: Line) -> Line:
    return [replace(span, text=_marker(span)) if span.style == "citation" else span for span in line]


def edited(line: Line, edits: Sequence[Edit]) -> Line:
    result: Line = []
    place = 0
    for start, stop, spans in sorted(edits, key=lambda edit: edit[:2]):
        result += [*between(line, place, start), *spans]
        place = max(place, stop)
    return [*result, *between(line, place, len(text_of(line)))]


def plain_text(line: Line) -> str:
    """Without citations or marks."""
    return " ".join(Claim(text_of([span for span in with_markers(line) if span.style != "flag"])).bare.split())


def as_source(blocks: Sequence[Block], *, cited: bool = True) -> str:
    """Markdown as a model would write it, with the numbers of the quotes and without marks."""

    def written(line: Line) -> str:
        signs = {"bold": "**", "italic": "*", "code": "`"}
        spans = (span for span in with_markers(line) if span.style != "flag")
        text = "".join(f"{(sign := signs.get(span.style, ''))}{span.text}{sign}" for span in spans)
        return " ".join((text.replace(NO_QUOTE, "?") if cited else Claim(text).bare).split())

    texts: list[str] = []
    for each in blocks:
        lead = {"title": "# ", "heading": "## ", "bullet": "- ", "numbered": f"{each.number}. "}.get(each.kind, "")
        rows = [" | ".join(["", *(written(cell).replace("|", r"\|") for cell in row), ""]).strip() for row in each.rows]
        rule = ["|" + " --- |" * len(each.rows[0])] if rows else []
        text = f"```\n{text_of(each.spans)}\n```" if each.kind == "code" else lead + written(each.spans)
        texts += filter(None, [text, "\n".join([*rows[:1], *rule, *rows[1:]])])
    return "\n\n".join(texts)


def _marker(span: Span) -> str:
    return f"[{', '.join(str(place + 1) for place in span.quotes) or NO_QUOTE}]"


def _to_read(line: Line) -> str:
    """As long as the line's text."""
    blanks = {"code": CODE, "flag": " "}
    return "".join(blanks[span.style] * len(span.text) if span.style in blanks else span.text for span in line)
