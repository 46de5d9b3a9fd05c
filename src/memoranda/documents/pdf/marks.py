"""Exponents and accents, which a PDF prints by position and PDFium reads as ordinary characters."""

import re
import unicodedata

import numpy as np

from memoranda.documents.pdf.glyphs import GlyphPlace, Glyphs

Edits = dict[int, str]  # what to put in place of the character at each position

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"

_RAISED = dict(zip("0123456789+-−–", SUPERSCRIPTS + "⁻⁻", strict=True))
_NUMBER = re.compile(r"[-+−–]?[0-9]+(?:[-+−](?![0-9]))?")
_EXPRESSION = re.compile(r"(?=\S*(?:[^\W\d_]|[/.]\w))[\w()/.+−–-]{2,}")
_COMBINING = "\u0301\u0300\u0308\u0303\u0302\u0327\u030b\u030c\u0306\u0307\u030a\u0304\u0328"
_ACCENTS = dict(zip("´`¨˜ˆ¸˝ˇ˘˙˚¯˛", _COMBINING, strict=True))
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_IN_EXPONENTS = "0123456789,*∗†‡–-−/("
_LINE_CHARACTERS = 150
_REACH = 12  # characters back to the text that an exponent is raised above, past others such as "1,2,"


def raise_exponents(glyphs: Glyphs, edits: Edits) -> None:
    """10 with a raised 6 becomes 10⁶, not 106. Marks of footnotes and affiliations are raised likewise.

    An exponent that is more than a whole number is written out: x^(1/2), e^(−2t).
    """
    text = glyphs.text
    for start, end, digit in _stepping_up(glyphs):
        if end - 1 in edits:
            continue
        last = glyphs.place(digit)
        base = _base_before(glyphs, start, last)
        if base is None and end - start > 1 and is_above(last, first := glyphs.place(start)):
            base = first
        if base is None:
            continue
        run = _raised_run(glyphs, digit, base)
        if _EXPRESSION.fullmatch(text, run.start, run.stop):
            start = run.start
            edits.update({at: text[at] for at in run})
            edits[start], edits[run[-1]] = f"^({text[start]}", f"{text[run[-1]]})"
        else:
            edits.update({at: _RAISED[text[at]] for at in range(start, end) if is_above(glyphs.place(at), base)})
        # PDFium may take the step up for a new line.
        if text.endswith("\r\n", 0, start) and start in edits:
            edits[start - 2] = edits[start - 1] = ""


def attach_accents(glyphs: Glyphs, edits: Edits) -> None:
    """TeX and some publishers print an accent as a character of its own, over its letter."""
    text = glyphs.text
    for accent in _ACCENT.finditer(text):
        at = accent.start()
        middle, place = sum(glyphs.span(at)) / 2, glyphs.place(at)
        for other in (at + 1, *range(at - 1, max(at - _LINE_CHARACTERS, -1), -1)):
            if other >= len(text) or not text[other].isalpha() or text[other] in _ACCENTS:
                continue
            left, right = glyphs.advance(other)
            if left <= middle <= right and abs(glyphs.place(other).y - place.y) < 0.5 * place.size:
                letter = edits.get(other, text[other]).replace("ı", "i")
                edits[other], edits[at] = unicodedata.normalize("NFC", letter + _ACCENTS[accent[0]]), ""
                if other == at - 1 and text[at + 1 : at + 2] == " " and at + 2 < len(text):
                    gap = glyphs.advance(at + 2)[0] - right
                    edits[at + 1] = " " if gap > 0.15 * place.size else ""
                break


def _stepping_up(glyphs: Glyphs) -> list[tuple[int, int, int]]:
    """The start, end and last digit of the few numbers that stand higher than the text before them."""
    text, numbers, before = glyphs.text, [], []
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        reach = start - _REACH if start > _REACH else 0
        earlier = text[reach:start].rstrip()
        numbers.append((start, end, end - 1 if text[end - 1].isdigit() else end - 2))
        before += [
            reach + len(earlier) - 1,
            reach + len(earlier.rstrip(_IN_EXPONENTS)[: -1 if text[start] in "+-−" else None]) - 1,
        ]
    own = glyphs.baselines([digit for _, _, digit in numbers])
    others = glyphs.baselines([max(at, 0) for at in before]).reshape(-1, 2)
    return [numbers[at] for at in np.flatnonzero((own[:, None] > others).any(axis=1)).tolist()]


def _raised_run(glyphs: Glyphs, at: int, base: GlyphPlace) -> range:
    def raised(other: int) -> bool:
        near = 0 <= other < len(glyphs.text) and abs(other - at) < _REACH
        return near and not glyphs.text[other].isspace() and is_above(glyphs.place(other), base)

    start, stop = at, at + 1
    while raised(start - 1):
        start -= 1
    while raised(stop):
        stop += 1
    return range(start, stop)


def _base_before(glyphs: Glyphs, start: int, number: GlyphPlace) -> GlyphPlace | None:
    for at in range(start - 1, max(start - _REACH, -1), -1):
        if not glyphs.text[at].isspace():
            place = glyphs.place(at)
            if is_above(number, place) and 0 < number.x - place.x < _REACH * place.size:
                return place
            if abs(place.y - number.y) > 0.1 * number.size or abs(place.size - number.size) > 0.1 * number.size:
                return None
    return None


def is_above(place: GlyphPlace, base: GlyphPlace) -> bool:
    # Word can raise text without making it smaller, but so does the top of a fraction.
    return place.upright and place.size < 0.9 * base.size and 0.15 * base.size < place.y - base.y < 0.7 * base.size
