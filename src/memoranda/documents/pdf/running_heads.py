"""The lines that are printed in the margin of page after page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from memoranda.documents.pdf.captions import is_caption
from memoranda.documents.pdf.geometry import Box, Frame
from memoranda.documents.pdf.lines import Line

_MOST_LINES = 4  # in one margin
_MARGIN = 0.15  # of a page's height
_APART = 1.7  # line heights between the text and its margin
_DIGITS = re.compile(r"\d{1,6}")


def running_heads(pages: Sequence[Sequence[Line]], boxes: Sequence[Box], body_size: float) -> list[set[Line]]:
    """For each page. They stand apart at its top or foot, and recur unchanged but for the page's number."""
    met: dict[tuple[str, int], list[tuple[int, Line]]] = defaultdict(list)
    for index, (lines, box) in enumerate(zip(pages, boxes, strict=True)):
        # A page that is turned for a wide table keeps its heads where the other pages have them.
        for turn in {0, *(line.turn for line in lines if line.upright)}:
            height = Frame(box, turn).size[1]
            level = [line for line in lines if line.turn == turn]
            if 2 * len(level) < len(lines):  # the text that they stand apart from is the turned one
                level.append(Line("", y=height / 2, size=1))
            for line in _in_margins(level, height):
                for pattern in () if is_caption(line.text) else _patterns(line.text, index):
                    if line.size <= (1.5 if "\0" in pattern else 1.25) * body_size:  # slides repeat their titles
                        met[pattern, line.y > height / 2].append((index, line))
        for line in lines:
            if line.text.isdecimal() and len(line.text) < 7 and not _MARGIN < line.y / (box.height or 1) < 1 - _MARGIN:
                met[f"\0{int(line.text) - index} at {round(line.y)}", False].append((index, line))
    enough = min(3, max(2, len(pages) - 1))
    heads: list[set[Line]] = [set() for _ in pages]
    for (pattern, on_top), places in met.items():
        # A short paper's feet, which differ between left and right, recur only once.
        foot = not on_top and len(pattern) > 40 and len(pages) < 8 and places[0][1].size < body_size
        if len({index for index, _ in places}) >= (2 if foot else enough):
            for index, line in places:
                heads[index].add(line)
    return heads


def _in_margins(lines: Sequence[Line], height: float) -> Iterator[Line]:
    downwards = sorted((line for line in lines if line.size), key=lambda line: -line.y)
    for ordered, edge in ((downwards, height), (downwards[::-1], 0)):
        apart = 0
        for count, (line, following) in enumerate(pairwise(ordered[: _MOST_LINES + 1]), 1):
            if abs(line.y - edge) > _MARGIN * height:
                break
            if abs(line.y - following.y) > _APART * line.size:
                apart = count
        yield from ordered[:apart]


def _patterns(text: str, index: int) -> Iterator[str]:
    """The line as it is, and with each of its numbers taken for the page's."""
    text = " ".join(text.split())
    yield text
    for number in _DIGITS.finditer(text):
        # Left and right pages have the number at opposite ends.
        yield f"{' '.join((text[: number.start()] + text[number.end() :]).split())}\0{int(number[0]) - index}"
