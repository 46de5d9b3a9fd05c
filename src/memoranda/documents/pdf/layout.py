"""A page as blocks in reading order: paragraphs, and tables and figures beside their captions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from memoranda.documents.pdf.captions import FIGURE_CAPTION, TABLE_CAPTION, is_caption
from memoranda.documents.pdf.drawings import Drawing
from memoranda.documents.pdf.figures import find_figures
from memoranda.documents.pdf.geometry import Box, Frame, around
from memoranda.documents.pdf.lines import Line
from memoranda.documents.pdf.paragraphs import Typesetting, is_unfinished, paragraphs_of
from memoranda.documents.pdf.prose import prose_in
from memoranda.documents.pdf.tables.find import Tables
from memoranda.documents.pdf.words import Word

_MOST_WORDS = 10_000  # on a page that is searched for tables and figures
_LEAST_WORDS = 6  # that are turned one way, to be a table
_FARTHEST_CAPTION = 100  # points
_LONGEST_INTERRUPTION = 8  # blocks


@dataclass(eq=False)
class PrintedBlock:
    kind: Literal["paragraph", "heading", "table", "figure"]
    lines: list[Line] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)  # of a table
    level: int = 0  # of a heading: 1 for the title


@dataclass(frozen=True)
class _Float:
    block: PrintedBlock
    box: Box
    frame: Frame
    words: list[Word]


def blocks_of(lines: Sequence[Line], drawing: Drawing, page: Box, style: Typesetting) -> list[PrintedBlock]:
    taken: set[Word] = set()
    floats = _floats(lines, drawing, page, taken)
    kept = ((line, [word for word in line.words if word not in taken]) for line in lines)
    flow = [line.keeping(words) for line, words in kept if words or not line.words]
    blocks = [PrintedBlock("paragraph", paragraph) for paragraph in paragraphs_of(flow, style)]
    boxes = {block: around(line.box for line in block.lines) for block in blocks if block.lines[0].words}
    for one in floats:
        seen = {block: one.frame.seen(box, block.lines[0].turn) for block, box in boxes.items()}
        blocks.insert(_position(one, blocks, seen), one.block)
    # A figure that couldn't be made out is still there to be looked at.
    for at in reversed(range(len(blocks)) if drawing.shapes or drawing.pictures else ()):
        captions = blocks[at].kind == "paragraph" and FIGURE_CAPTION.match(blocks[at].lines[0].text)
        if captions and not any(one.block.kind == "figure" for one in floats):
            blocks.insert(at, PrintedBlock("figure"))
    return _rejoined(blocks)


def _floats(lines: Sequence[Line], drawing: Drawing, page: Box, taken: set[Word]) -> list[_Float]:
    turns = Counter(word.turn for line in lines for word in line.words)
    if not 0 < turns.total() <= _MOST_WORDS:
        return []
    prose = prose_in(lines)
    frames = [
        Frame(page, turn) for turn, count in turns.most_common() if count >= min(_LEAST_WORDS, max(turns.values()))
    ]
    finders = [(frame, Tables(lines, prose, drawing, frame, taken)) for frame in frames]
    tables = [(frame, table) for frame, finder in finders for table in finder.ruled()]
    boxes = [frames[0].seen(table.box, frame.turn) for frame, table in tables]
    figures = find_figures(lines, prose, drawing, frames[0], boxes, taken)
    tables += [(frame, table) for frame, finder in finders for table in finder.unruled()]
    floats = [_Float(PrintedBlock("table", rows=table.rows), table.box, frame, table.words) for frame, table in tables]
    for figure in figures:
        words = [word for line in figure.lines for word in line.words]
        floats.append(_Float(PrintedBlock("figure", figure.lines), figure.box, frames[0], words))
    return sorted(floats, key=lambda one: (-one.box.top, one.box.left))


def _position(one: _Float, blocks: Sequence[PrintedBlock], boxes: dict[PrintedBlock, Box]) -> int:
    """Beside its caption, or else after the text above it, or else before the text below."""

    def distance(block: PrintedBlock) -> float:
        sideways, upwards = one.box.gaps(boxes[block])
        return max(upwards, 0) + 3 * max(sideways, 0)

    def is_free(block: PrintedBlock) -> bool:
        at = blocks.index(block)
        return not any(other.kind == one.block.kind for other in blocks[max(at - 1, 0) : at + 2])

    pattern: re.Pattern[str] = TABLE_CAPTION if one.block.kind == "table" else FIGURE_CAPTION
    captions = [block for block in boxes if pattern.match(block.lines[0].text) and distance(block) < _FARTHEST_CAPTION]
    over = [block for block in boxes if boxes[block].bottom > one.box.top - 5 and one.box.gaps(boxes[block])[0] < 0]
    nearest = min([block for block in captions if is_free(block)] or over or boxes, key=distance, default=None)
    if nearest is None:
        return len(blocks)
    at = blocks.index(nearest)
    if boxes[nearest].top < one.box.top - 5:
        return at
    # The rest of a caption may be a paragraph of its own.
    while at + 1 < len(blocks) and (
        blocks[at + 1] not in boxes or (blocks[at + 1] in over and distance(blocks[at + 1]) < distance(nearest))
    ):
        at += 1
    return at + 1


def _rejoined(blocks: Sequence[PrintedBlock]) -> list[PrintedBlock]:
    """A paragraph that a table, a figure or a footnote interrupts is made whole, and they follow it."""
    whole: list[PrintedBlock] = []
    for block in blocks:
        if block.kind == "paragraph" and (first := block.lines[0]).size and len(first.text) > 25:
            earlier = (other for other in whole[: -_LONGEST_INTERRUPTION - 1 : -1] if _is_text_like(other, first))
            start = next(earlier, None)
            if (
                start
                and start is not whole[-1]
                and len(start.lines[0].text) > 25
                and is_unfinished(start.lines[-1], first)
            ):
                start.lines += block.lines
                continue
        whole.append(block)
    return whole


def _is_text_like(block: PrintedBlock, line: Line) -> bool:
    return block.kind == "paragraph" and block.lines[-1].size == line.size and not is_caption(block.lines[0].text)
