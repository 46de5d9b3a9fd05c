"""Lines as paragraphs, in the order in which the file prints them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from memoranda.documents.pdf.captions import is_caption
from memoranda.documents.pdf.glyphs import BROKEN
from memoranda.documents.pdf.lines import Line, body_size, is_bold, is_mathematical
from memoranda.documents.pdf.outline import NUMBERED, SECTION_NAME
from memoranda.documents.pdf.right_to_left import RIGHT_TO_LEFT
from memoranda.documents.pdf.tables.strips import BULLET

SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]⁰¹²³⁴-⁹,⁻]*$")
_WORDS = re.compile(r"[a-z]{2} [a-z]{3,} [a-z]{2}")
_ITEM = re.compile(r"\[\d{1,3}\]\s|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]\s|[-–*]\s")


@dataclass(frozen=True)
class Typesetting:
    """How a document sets its text."""

    size: float
    font: str
    pitches: dict[float, float]  # the usual distance between lines of each size

    @classmethod
    def of(cls, pages: Sequence[Sequence[Line]]) -> "Typesetting":
        fonts: Counter[str] = Counter()
        drops: dict[float, Counter[float]] = defaultdict(Counter)
        for lines in pages:
            for line in lines:
                fonts[line.font] += len(line.text)
            for upper, lower in pairwise(lines):
                if upper.size == lower.size and 0.9 * upper.size < upper.y - lower.y < 2.8 * upper.size:
                    drops[upper.size][round(upper.y - lower.y)] += 3 if lower.text[0].islower() else 1
        size = body_size(line for lines in pages for line in lines)
        pitches = {size: counts.most_common(1)[0][0] for size, counts in drops.items() if counts.total() > 2}
        return cls(size, max(fonts, key=fonts.__getitem__, default=""), pitches)


def paragraphs_of(lines: Sequence[Line], style: Typesetting) -> Iterator[list[Line]]:
    paragraph: list[Line] = []
    for at, line in enumerate(lines):
        if paragraph and not _goes_on(paragraph, line, lines[max(at - 4, 0) : at + 3], style):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def is_unfinished(last: Line, line: Line) -> bool:
    """Whether the words alone show that a sentence runs from one to the other."""
    alike = last.turn == line.turn and abs(last.size - line.size) <= 0.06 * last.size
    return alike and line.text[0].islower() and not SENTENCE_END.search(last.text) and not _ITEM.match(line.text)


def _goes_on(paragraph: Sequence[Line], line: Line, near: Iterable[Line], style: Typesetting) -> bool:
    last, text = paragraph[-1], line.text
    ended, unfinished = SENTENCE_END.search(last.text) is not None, is_unfinished(last, line)
    if not (last.size and line.size):  # read by OCR, or a form's answer
        return last.size == line.size and len(last.text) > 40 and not ended
    size, drop = max(last.size, line.size), last.y - line.y
    if last.turn != line.turn or BULLET.match(text):
        return False
    if abs(drop) < 0.8 * size and -size < line.x - last.right < 3 * size:  # the parts of a formula, or a list's mark
        return True
    if abs(drop) < 2.5 * size and _is_of_formula(last) and _is_of_formula(line):
        return True
    if last.text.endswith(BROKEN) and 0 < drop < 2.5 * size:
        return True
    if abs(last.size - line.size) > 0.08 * size:
        return len(last.text) == 1 and last.size > 1.8 * line.size and abs(drop) < size  # a large first capital
    if len(paragraph) == 1 and _is_named(last) and not text[0].islower():
        return False
    if not 0 < drop < 3 * size:  # to another column
        long = len(last.text) > 30 and len(text) > 30 and last.font == line.font and not is_caption(text)
        return drop < 0 and line.x > last.x and (unfinished or (long and not ended and len(paragraph) > 1))
    large = last.font == line.font and line.size > 1.15 * style.size  # as a title is
    if drop > max(1.2 * style.pitches.get(line.size, 1.3 * size) + 0.5, 1.6 * size * large):
        return unfinished and len(last.text) > 30 and drop < 2.6 * size
    column = [other for other in near if other.x < last.right and other.right > last.x and other.size == last.size]
    if RIGHT_TO_LEFT.search(text):
        return not ended or last.x - min(other.x for other in column) < 3 * size
    room = max((other.right for other in column), default=last.right) - last.right
    short = bool(line.words) and room > line.words[0].right - line.words[0].left + 1.5 * size
    if unfinished:
        return not (short and _is_whole(last) and last.bold and not line.bold)
    restyled = last.font != line.font and _is_whole(last) and len(paragraph) < 4 and last.font != style.font
    restyled = restyled and (short or last.bold or line.font == style.font)
    if is_caption(text) or _ITEM.match(text) or _is_named(line):
        return not (ended or short or line.lead_font != last.font or _ITEM.match(paragraph[0].text))
    if last.bold and line.bold and NUMBERED.match(text):  # a section's heading, and its first subsection's
        return False
    if is_caption(paragraph[0].text):
        return not (ended and short)
    if restyled and all(other.font == last.font and not other.lead for other in paragraph):
        return False
    if ended and _is_whole(line) and line.bold and not last.bold and line.x < last.x + size:
        return False
    if ended and line.lead and is_bold(line.lead_font) and not last.bold:
        return False
    centred = abs(last.x + last.right - line.x - line.right) < size and abs(last.x - line.x) > size / 2
    if centred and not ended:
        return True
    if len(paragraph) == 1 and last.right - last.x < 11 * size and text[0].isupper() and not large:
        return False  # narrower than any column
    indent = line.x - last.x
    if len(paragraph) > 1 and abs(indent) > 0.6 * size:  # a first line, indented or hanging
        return not ended and not short and indent > 0
    return not short


def _is_of_formula(line: Line) -> bool:
    return len(line.text) < 4 or (is_mathematical(line) and not _WORDS.search(line.text))


def _is_whole(line: Line) -> bool:
    """In one font."""
    return not line.lead and line.lead_font == line.font


def _is_named(line: Line) -> bool:
    numbered = NUMBERED.match(line.text)
    return (
        line.text[0].isalnum()
        and not line.text[0].islower()
        and bool(SECTION_NAME.fullmatch(line.text[numbered.end() if numbered else 0 :]))
    )
