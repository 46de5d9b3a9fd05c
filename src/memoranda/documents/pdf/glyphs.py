"""A page's characters, and where each is printed.

Asking PDFium about every character would take longer than all the rest of an import, so callers ask about few.
"""

import ctypes
import math
import re
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from memoranda.documents.pdf.geometry import Edges

BROKEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SUBSET = re.compile(r"^[A-Z]{6}\+|\+\w\w$")


def _by_address(function: Any, results: int) -> Any:
    """PDFium's function of a character. A page takes thousands of calls, and addresses make them quicker."""
    shape = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_void_p] * results)
    return ctypes.cast(function, shape)


_origin = _by_address(raw.FPDFText_GetCharOrigin, 2)
_ink = _by_address(raw.FPDFText_GetCharBox, 4)
_room = _by_address(raw.FPDFText_GetLooseCharBox, 1)


class GlyphPlace(NamedTuple):
    x: float
    y: float  # of the baseline, from the foot of the page
    size: float
    upright: bool
    turn: int = 0  # the nearest number of quarter turns, anticlockwise
    slanted: bool = False  # between two of them, as a watermark is


class Glyphs:
    def __init__(self, layer: Any) -> None:
        self._layer = layer.raw
        # PDFium counts in UTF-16. `storable` joins the pairs again.
        self.text: str = _ASTRAL.sub(_as_pair, layer.get_text_range(errors="replace"))
        self._aligned = len(self.text) == layer.count_chars()
        self._numbers, self._box = (ctypes.c_double * 4)(), (ctypes.c_float * 4)()
        self._address, self._box_address = ctypes.cast(layer.raw, ctypes.c_void_p).value, ctypes.addressof(self._box)
        self._addresses = tuple(ctypes.addressof(self._numbers) + 8 * at for at in range(4))
        self._matrix, self._name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)

    def baseline(self, at: int) -> float:
        """Quicker than the whole of its `place`."""
        _origin(self._address, at if self._aligned else self._index(at), *self._addresses[:2])
        return float(self._numbers[1])

    def place(self, at: int) -> GlyphPlace:
        index, matrix = self._index(at), self._matrix
        _origin(self._address, index, *self._addresses[:2])
        x, y = self._numbers[:2]
        raw.FPDFText_GetMatrix(self._layer, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(self._layer, index)) * math.hypot(matrix.c, matrix.d)
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2) if matrix.b or matrix.a < 0 else 0
        turn, slanted = (round(turns) % 4, abs(turns - round(turns)) > 0.07) if math.isfinite(turns) else (0, True)
        return GlyphPlace(x, y, size, not turn and not slanted, turn, slanted)

    def baselines(self, ats: Sequence[int]) -> NDArray[np.float64]:
        return self._each(_origin, ats, np.zeros((len(ats), 2)), 2)[:, 1]

    def inks(self, ats: Sequence[int]) -> NDArray[np.float64]:
        """The box of each one's ink, as a row."""
        return self._each(_ink, ats, np.zeros((len(ats), 4)), 4)[:, [0, 2, 1, 3]]

    def rooms(self, ats: Sequence[int]) -> list[Edges]:
        """What each takes of its line."""
        boxes: list[Edges] = self._each(_room, ats, np.zeros((len(ats), 4), np.float32), 1)[:, [0, 3, 2, 1]].tolist()
        return boxes

    def room(self, at: int) -> Edges:
        _room(self._address, self._index(at), self._box_address)
        left, top, right, bottom = self._box[:]
        return left, bottom, right, top

    def span(self, at: int) -> tuple[float, float]:
        """The left and right edges of its ink."""
        _ink(self._address, self._index(at), *self._addresses)
        return self._numbers[0], self._numbers[1]

    def advance(self, at: int) -> tuple[float, float]:
        """The left and right edges of its room."""
        return self.room(at)[::2]

    def font(self, at: int) -> str:
        """Its name, without the marks of a subset: "ABCDEF+Name", or "Name+20" for a range of Unicode."""
        length = raw.FPDFText_GetFontInfo(self._layer, self._index(at), self._name, len(self._name), None)
        return _family(self._name.value) if 0 < length <= len(self._name) else ""

    def _each(self, function: Any, ats: Sequence[int], rows: NDArray[Any], results: int) -> NDArray[Any]:
        """Has PDFium write a row for each character, with no Python between the calls."""
        start, indexes = rows.ctypes.data, ats if self._aligned else map(self._index, ats)
        step = rows.shape[1] * rows.itemsize
        cells = (range(start + at * rows.itemsize, start + rows.nbytes, step) for at in range(results))
        deque(map(function, repeat(self._address), indexes, *cells), maxlen=0)
        return rows

    def _index(self, at: int) -> int:
        return at if self._aligned else int(raw.FPDFText_GetCharIndexFromTextIndex(self._layer, at))


@lru_cache(1024)
def _family(name: bytes) -> str:
    return _SUBSET.sub("", name.decode("latin-1"))


def _as_pair(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
