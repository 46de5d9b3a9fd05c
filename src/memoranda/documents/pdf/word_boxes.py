"""Where each word is on a page's picture, so that a quote can be marked there and text selected."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import pypdfium2

from memoranda.documents.pdf.opening import opened
from memoranda.errors import InputError
from memoranda.text.clean import storable

_GRID = 100_000  # PDFium places a point on a whole pixel, so it is given this many along each side
_LINE_END_HYPHENS = "\x02\ufffe"  # as PDFium gives them


@dataclass(frozen=True)
class PlacedWord:
    """Its text ends with the space that follows it. Its box is in shares of the page, from the upper left."""

    text: str
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class PageWords:
    width: float  # in points
    height: float
    words: list[PlacedWord]  # in the order of the file, which is mostly that of reading


def page_words(data: bytes, number: int) -> PageWords:
    """Of the page, counted from 1, as `page_picture` shows it: turned and cropped."""
    try:
        with opened(data) as pdf:
            if not 1 <= number <= len(pdf):
                raise InputError(f"has no page {number}: its last page is {len(pdf)}.")
            with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
                onto = pypdfium2.PdfPosConv(page, (0, 0, _GRID, _GRID, 0))
                words = [_placed(text, boxes, onto) for text, boxes in _words(layer)]
                width, height = page.get_size()
    except InputError as error:
        raise InputError(f"The file {error}") from error
    shown = [word for word in words if 0 <= word.left < 1 and 0 <= word.top < 1]
    return PageWords(width, height, [*map(_reaching, shown, shown[1:]), *shown[-1:]])


def _words(layer: Any) -> Iterator[tuple[str, list[tuple[float, ...]]]]:
    """Each with the boxes of its characters."""
    text = ""
    boxes: list[tuple[float, ...]] = []
    for at in range(layer.count_chars()):
        character = chr(min(pypdfium2.raw.FPDFText_GetUnicode(layer, at), 0x10FFFF))
        if character in _LINE_END_HYPHENS or character.isspace():
            if text:
                yield text + " " * character.isspace(), boxes
            text, boxes = "", []
            continue
        box = layer.get_charbox(at, loose=True)
        if boxes and _apart(boxes[-1], box):  # as at the end of a line of Chinese, which has no space
            yield text, boxes
            text, boxes = "", []
        text += character
        boxes.append(box)
    if text:
        yield text, boxes


def _apart(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    size = max(one[2] - one[0], one[3] - one[1])
    return max(abs(one[0] - other[0]), abs(one[1] - other[1])) > 2 * size


def _placed(text: str, boxes: list[tuple[float, ...]], onto: Any) -> PlacedWord:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    corners = onto.to_bitmap(min(lefts), min(bottoms)), onto.to_bitmap(max(rights), max(tops))
    (left, right), (top, bottom) = (sorted(along) for along in zip(*corners, strict=True))
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium may give a pair's halves
    return PlacedWord(storable(whole), left / _GRID, top / _GRID, (right - left) / _GRID, (bottom - top) / _GRID)


def _reaching(word: PlacedWord, following: PlacedWord) -> PlacedWord:
    """Its space fills the gap to the next word of its line, so that a marked sentence has no holes."""
    gap = following.left - word.left - word.width
    beside = abs(following.top - word.top) < word.height / 2 and 0 < gap < 2 * word.height
    return replace(word, width=round(word.width + gap, 5)) if beside else word
