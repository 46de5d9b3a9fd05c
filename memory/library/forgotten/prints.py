"""Fingerprints of text. They go by its letters and digits alone, so no wrapping, hyphen or Markdown changes them.

They are part of the store's format.
"""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memoranda.memory.library.forgotten.units import Span, units

TILE = 16  # letters: about three words

_BITS = 40
_CHUNK = 1_000_000
_ODD = np.uint64(0x9E3779B97F4A7C15)
_OTHER = re.compile(r"[\W_]+")
_CODE = re.compile(r"(?<![^\W_])(?!(?:19|20)\d\d\b)(?=[^\W_]{4})(?:[^\W\d_]*+\d){3}[^\W_]*+")  # a PIN, but no year


def letters_of(text: str) -> str:
    return _OTHER.sub("", unicodedata.normalize("NFKD", text).casefold())


def print_of(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode("utf-8", "replace")).digest()[: _BITS // 8])


def codes_in(text: str) -> set[int]:
    return {print_of(code.casefold()) for code in _CODE.findall(text)}


def windows(letters: str, size: int) -> NDArray[np.uint64]:
    """A print of the `size` letters at each place."""
    codes = np.frombuffer(letters.encode("utf-32-le"), "<u4").astype(np.uint64)
    prints = np.zeros(max(len(codes) - size + 1, 0), np.uint64)
    for offset in range(size):
        prints = (prints ^ (prints >> np.uint64(29)) ^ codes[offset : offset + len(prints)]) * _ODD
    return prints >> np.uint64(64 - _BITS)


def tiles_at(letters: str, starts: Iterable[int]) -> set[int]:
    return set(windows("".join(letters[at : at + TILE] for at in starts), TILE)[::TILE].tolist())


@dataclass(frozen=True)
class TextUnit:
    part: int  # which of the texts holds it
    span: Span
    text: str
    letters: str
    start: int  # among the letters of all the texts

    @property
    def stop(self) -> int:
        return self.start + len(self.letters)

    @cached_property
    def print(self) -> int:
        return print_of(self.letters)


class Lettered:
    """Texts as one run of letters, and the units that they fall into."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.units: list[TextUnit] = []
        for part, text in enumerate(texts):
            for start, stop in units(text):
                said, at = text[start:stop], self.units[-1].stop if self.units else 0
                self.units.append(TextUnit(part, (start, stop), said, letters_of(said), at))
        self.letters = "".join(unit.letters for unit in self.units)

    def tiles(self) -> set[int]:
        """Side by side. If each overlapped the next, the text could be worked out a letter at a time."""
        starts, start = list[int](), 0
        for unit in self.units:
            if len(unit.letters) >= TILE:  # shorter ones are tiled together
                start = unit.start
            if unit.stop - start >= TILE:
                starts += [*range(start, unit.stop - TILE, TILE), unit.stop - TILE]
                start = unit.stop
        return tiles_at(self.letters, starts)

    def find(self, prints: Collection[int], size: int = TILE) -> Iterator[tuple[int, int]]:
        """Each place where `size` letters have one of these prints, with that print."""
        wanted = np.sort(np.fromiter(prints, np.uint64))
        for start in range(0, len(self.letters) if prints else 0, _CHUNK):
            ours = windows(self.letters[start : start + _CHUNK + size - 1], size)
            places = np.flatnonzero(wanted.take(np.searchsorted(wanted, ours), mode="clip") == ours)
            yield from zip((places + start).tolist(), ours[places].tolist(), strict=True)

    def covered(self, places: Iterable[int]) -> NDArray[np.bool_]:
        """For each letter, whether it is in a tile at one of these places."""
        mask = np.zeros(len(self.letters), bool)
        for place in places:
            mask[place : place + TILE] = True
        return mask
