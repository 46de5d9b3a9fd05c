"""A page's words, each with its place, in the order in which the file prints them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from memoranda.documents.pdf.geometry import Box, Edges, Frame, around
from memoranda.documents.pdf.glyphs import BROKEN, GlyphPlace, Glyphs
from memoranda.documents.pdf.right_to_left import RIGHT_TO_LEFT
from memoranda.text.clean import storable

_TOKEN = re.compile(
    rf"\.{{4,}}|(?:[^\s{BROKEN}.]+|\.(?!\.{{3}}))+{BROKEN}?|{BROKEN}"
)  # dots that lead the eye go apart
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\uf8e5-\uf8fe]")  # and the parts of tall brackets


@dataclass(eq=False, slots=True)
class Word:
    """Its place is in the frame in which it is upright."""

    text: str
    left: float
    right: float
    y: float  # of the baseline
    size: float
    turn: int = 0
    slanted: bool = False
    start: int = 0  # among the page's characters
    stop: int = 0

    @property
    def box(self) -> Box:
        return Box(self.left, self.y - 0.2 * self.size, self.right, self.y + 0.8 * self.size)


def read_words(glyphs: Glyphs, characters: list[str], page: Box, *, mended: bool) -> Iterator[Word]:
    """`characters` are the glyphs' own, mended. One that is empty parts no words."""
    frames = [Frame(page, turn) for turn in range(4)]
    place, height, y, foot = GlyphPlace(0, 0, 0, False), 0.0, 0.0, 0.0
    shapes = "".join([character[:1] or "_" for character in characters]) if mended else glyphs.text

    def word_at(start: int, stop: int, first: Edges, last: Edges) -> Word:
        nonlocal place, height, y, foot
        # Most words stand as the one before.
        if not (
            place.upright and abs(first[3] - first[1] - height) < 0.2 * height and abs(first[1] - foot) < 0.06 * height
        ):
            place, height, foot = glyphs.place(start), first[3] - first[1], first[1]
            y = frames[place.turn].point(place.x, place.y)[1]
        if stop - start > 1 and (place.turn or abs(last[3] - last[1] - height) > 0.2 * height):
            other = glyphs.place(stop - 1)
            if not other.size <= place.size < 1.8 * other.size:  # it starts with a mark or a large capital
                place, height, foot = other, last[3] - last[1], last[1]
                y = frames[other.turn].point(other.x, other.y)[1]
        if place.turn or last[0] < first[0]:
            left, _, right, _ = around([frames[place.turn].box(first), frames[place.turn].box(last)])
        else:
            left, right = first[0] - page.left, last[2] - page.left
        text = shapes[start:stop]
        if not text.isascii() or not text.isprintable() or (mended and list(text) != characters[start:stop]):
            text = cleaned("".join(characters[start:stop]))
        return Word(text, left, right, y, place.size or 1, place.turn, place.slanted, start, stop)

    spans = [token.span() for token in _TOKEN.finditer(shapes)]
    if mended:
        spans = [span for start, stop in spans if (span := _trimmed(characters, start, stop))]
    firsts, lasts = glyphs.rooms([start for start, _ in spans]), glyphs.rooms([stop - 1 for _, stop in spans])
    for (start, stop), first, last in zip(spans, firsts, lasts, strict=True):
        word = word_at(start, stop, first, last)
        wide = word.right - word.left > (0.6 * (stop - start) + 0.5) * word.size
        if wide and not word.slanted and not RIGHT_TO_LEFT.search(word.text):
            parts = (
                word_at(a, b, glyphs.room(a), glyphs.room(b - 1))
                for a, b in _parted(glyphs, characters, word, frames[word.turn])
            )
            yield from (part for part in parts if part.text)
        elif word.text:
            yield word


def cleaned(text: str) -> str:
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), storable(text))
    return _UNPRINTABLE.sub("", text).strip()


def _trimmed(characters: list[str], start: int, stop: int) -> tuple[int, int] | None:
    if characters[start] and characters[stop - 1]:
        return start, stop
    printed = [at for at in range(start, stop) if characters[at]]
    return (printed[0], printed[-1] + 1) if printed else None


def _parted(glyphs: Glyphs, characters: list[str], word: Word, frame: Frame) -> Iterator[tuple[int, int]]:
    """Some programs reach a table's next cell by spacing out the letters, and PDFium then sees one word."""
    start, stop, edge = word.start, word.start, None
    for at in range(word.start, word.stop):
        if characters[at]:
            room = frame.box(glyphs.room(at))
            if edge is not None and room.left - edge > 0.6 * word.size:
                yield start, stop
                start = at
            stop, edge = at + 1, room.right
    yield start, stop
