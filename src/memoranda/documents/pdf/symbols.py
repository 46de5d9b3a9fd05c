"""Signs that a font prints under the wrong name.

Publishers' symbol fonts often tell no reader what their glyphs mean: ± comes out as 6, < as a comma, µ as m, and a
minus as nothing. The fonts' names and codes differ from file to file, so the printed shape decides.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memoranda.documents.pdf.geometry import Box
from memoranda.documents.pdf.glyphs import GlyphPlace, Glyphs
from memoranda.documents.pdf.marks import Edits

_SUSPECT = re.compile(
    r"[1-9,.#$¼þðÞ\x01-\x08\x0b\x0c\x0e-\x1f\ue000-\uf8ff]|[mlbxv](?<![^\W\d_].)(?![^\W\d_]{4})|u(?<=\du)|"
    r"0(?<![\d.,]0)(?!\.?\d)"
)
_HANGING = {"m": "μ", "l": "μ", "b": "β", "x": "χ", "v": "χ"}  # Latin letters that have no tail, and what does
_TEXT_FONT = re.compile(  # which name their glyphs truly, so that looking would only take time
    r"Arial|Calibri|Cambria|Century|CM[RB]|Courier|Frutiger|Garamond|Georgia|Helvetica|Minion|Myriad|Nimbus|Palatino|"
    r"Tahoma|Times|Trebuchet|Verdana"
)
_SCRIPT_FONT = re.compile(r"(?i)script|hand|frak|chancery|zapf|^eu[fs]")
_SYMBOL_FONT = dict(  # Adobe's Symbol, which Word moves to the private use area
    zip(
        (chr(0xF000 + ord(code)) for code in "abgdezhqiklmnxoprstufcywGDQLXPSFYW+-=<>()£³±´°¢®¥»¹·"),
        "αβγδεζηθικλμνξοπρστυφχψωΓΔΘΛΞΠΣΦΨΩ+−=<>()≤≥±×°′→∞≈≠•",
        strict=True,
    )
)
# Each sign as straight strokes (x, y, x, y) in the square of its ink, from the top left.
_STROKES: list[tuple[str, list[tuple[float, float, float, float]]]] = [
    ("+", [(0, 0.5, 1, 0.5), (0.5, 0, 0.5, 1)]),
    ("=", [(0, 0.08, 1, 0.08), (0, 0.92, 1, 0.92)]),
    ("±", [(0, 0.4, 1, 0.4), (0.5, 0, 0.5, 0.8), (0, 0.96, 1, 0.96)]),
    ("±", [(0, 0.32, 1, 0.32), (0.5, 0, 0.5, 0.64), (0, 0.96, 1, 0.96)]),
    ("×", [(0, 0, 1, 1), (0, 1, 1, 0)]),
    ("<", [(1, 0.03, 0, 0.5), (0, 0.5, 1, 0.97)]),
    (">", [(0, 0.03, 1, 0.5), (1, 0.5, 0, 0.97)]),
    ("≤", [(1, 0.03, 0, 0.38), (0, 0.38, 1, 0.74), (0, 0.96, 1, 0.96)]),
    ("≥", [(0, 0.03, 1, 0.38), (1, 0.38, 0, 0.74), (0, 0.96, 1, 0.96)]),
]
_FARTHEST = 0.16  # of the square's side, between any ink and the strokes
_PIXELS = 32
_MOST_LOOKS = 100  # in a document; each draws part of a page


class Symbols:
    """Of one document. A glyph is known by its name and the size of its ink, and is looked at once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, float, float], str | None] = {}
        self._looks = 0

    def mend(self, page: Any, glyphs: Glyphs, edits: Edits) -> None:
        text = glyphs.text
        ats = [suspect.start() for suspect in _SUSPECT.finditer(text)]
        inks = glyphs.inks(ats)
        sides = np.nan_to_num(20 * (inks[:, 2:] - inks[:, :2])).round().T.tolist()
        for row, key in enumerate(zip(map(text.__getitem__, ats), *sides, strict=True)):
            if key not in self._known:
                at, ink = ats[row], Box(*inks[row].tolist())
                self._known[key] = self._meaning(key[0], ink, glyphs.place(at), glyphs.font(at), page)
            if meaning := self._known[key]:
                edits[ats[row]] = meaning

    def _meaning(self, name: str, ink: Box, place: GlyphPlace, font: str, page: Any) -> str | None:
        if name in _SYMBOL_FONT and "symbol" in font.lower():
            return _SYMBOL_FONT[name]
        if place.slanted or not 0 < max(ink.width, ink.height) < 1.3 * place.size:
            return None
        # In ems, as the glyph stands on its baseline.
        width, height = (ink.height, ink.width) if place.turn % 2 else (ink.width, ink.height)
        foot = (ink.bottom - place.y, place.x - ink.right, place.y - ink.top, ink.left - place.x)[place.turn]
        width, height, foot = width / place.size, height / place.size, foot / place.size
        if name in _HANGING:
            if not -0.35 < foot < -0.12 or _SCRIPT_FONT.search(font):
                return None
            return _HANGING[name] if (height > 0.8) == (name == "b") and width > 0.35 else None
        if name in "ðÞ" and height > 0.8 and width < 0.35 and foot < -0.12:
            return "(" if name == "ð" else ")"
        if name == "0":  # TeX's prime
            return "′" if "SY" in font.upper() and width < 0.3 and foot > 0.02 else None
        if name in "u89" and foot > 0.28 and 0.15 < height < 0.45:
            return "°" if width > 0.8 * height else "′" if name == "9" else None
        if width < 0.4 or width < 0.75 * height or name == "u":
            return None
        if height < 0.12:
            return "−" if 0.15 < foot < 0.4 else None
        if self._looks == _MOST_LOOKS or (name.isprintable() and _TEXT_FONT.match(font)):
            return None
        self._looks += 1
        return _sign(np.rot90(_printed(page, ink), -place.turn))


def _printed(page: Any, ink: Box) -> NDArray[np.bool_]:
    """Where the page has ink in that box."""
    left, bottom, right, top = page.get_bbox()
    margins = ink.left - left, ink.bottom - bottom, right - ink.right, top - ink.top
    if min(margins) < 0 or min(ink.width, ink.height) < 0.15 * max(ink.width, ink.height):
        return np.zeros((1, 1), bool)
    scale = min(_PIXELS / max(ink.width, ink.height), 20)
    try:
        bitmap = page.render(scale, rotation=-page.get_rotation() % 360, crop=margins, grayscale=True)
    except ValueError:  # less than a pixel
        return np.zeros((1, 1), bool)
    return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width) < 128


def _sign(inked: NDArray[np.bool_]) -> str | None:
    rows, columns = np.nonzero(inked)
    if len(rows) < 10 or not np.ptp(rows) or not np.ptp(columns):
        return None
    points = (columns - columns.min()) / np.ptp(columns) + 1j * (rows - rows.min()) / np.ptp(rows)

    def distance(strokes: Sequence[tuple[float, float, float, float]]) -> float:
        along = np.concatenate([np.linspace(complex(*stroke[:2]), complex(*stroke[2:]), 24) for stroke in strokes])
        apart = np.abs(points[:, None] - along)
        return float(max(apart.min(axis=0).max(), apart.min(axis=1).max()))

    farthest, sign = min((distance(strokes), sign) for sign, strokes in _STROKES)
    return sign if farthest < _FARTHEST else None
