"""Words as a table would hold them: a strip for each baseline, in pieces that wide gaps or rules part."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from memoranda.documents.pdf.drawings import Rule
from memoranda.documents.pdf.words import Word

BULLET = re.compile(r"[•●○◦▪■□‣∙·◆♦➢►\ue000-\uf8ff]")
_VALUE = re.compile(r"[^\w(\[]{0,3}\d[^a-zA-Z]*(?:[a-zA-Z]{1,2}\W*)?|[-–—−]+|(?i:n[./]?[ads]\.?)")
_LEADER = re.compile(r"[.…·]{4,}|[-_=]{5,}")
_BINDS_NEXT = re.compile(rf"[$€£±<>≤≥]|{BULLET.pattern}")


@dataclass(eq=False)
class WordRun:
    words: list[Word]
    first: int = 0  # the columns that it is in
    last: int = 0

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])

    @property
    def is_value(self) -> bool:
        return is_value(self.text)


@dataclass(eq=False)
class Strip:
    pieces: list[WordRun]
    words: list[Word]  # with the dots that lead the eye, which no piece has
    y: float
    size: float

    @property
    def left(self) -> float:
        return self.pieces[0].left

    @property
    def right(self) -> float:
        return self.pieces[-1].right

    @property
    def middle(self) -> float:
        """Halfway up its small letters."""
        return self.y + 0.3 * self.size

    @cached_property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


def is_value(text: str) -> bool:
    """A number, or what stands for a missing one."""
    return _VALUE.fullmatch(text) is not None


def strips_of(words: Iterable[Word], verticals: Sequence[Rule] = ()) -> list[Strip]:
    """From the top down."""
    strips: list[Strip] = []
    for word in sorted(words, key=lambda word: -word.y):
        if not strips or strips[-1].y - word.y > 0.45 * max(word.size, strips[-1].size):
            strips.append(Strip([], [], word.y, word.size))
        elif word.size > 1.1 * strips[-1].size:
            strips[-1].y, strips[-1].size = word.y, word.size
        strips[-1].words.append(word)
    for strip in strips:
        strip.words.sort(key=lambda word: word.left)
        middle = strip.middle
        walls = sorted(at for at, start, stop in verticals if start < middle < stop)
        strip.pieces = pieces_of(strip.words, walls)
    return [strip for strip in strips if strip.pieces]


def pieces_of(words: Sequence[Word], walls: Sequence[float] = ()) -> list[WordRun]:
    if sum(word.text == "." for word in words) > 3:
        words = [word for word in words if word.text != "."]
    words = [word for word in words if not _LEADER.fullmatch(word.text)]
    pieces = [WordRun([word]) for word in words[:1]]
    spaces = sorted(b.left - a.right for a, b in pairwise(words) if a.text[-1].isalpha() and b.text[0].islower())
    stretched = 1.4 * spaces[len(spaces) // 2] if len(spaces) > 2 else 0  # as in a justified line
    for before, word in pairwise(words):
        gap, size = word.left - before.right, word.size if word.size > before.size else before.size
        if walls and bisect(walls, before.right - 0.3 * size) < bisect(walls, word.left + 0.3 * size):
            apart = True
        elif gap < 0.4 * size or word.text in "±%" or (_BINDS_NEXT.fullmatch(before.text) and gap < 4 * size):
            apart = False
        else:
            apart = gap > max(0.75 * size, min(stretched, 1.5 * size)) or (
                is_value(before.text) and is_value(word.text)
            )
        if apart:
            pieces.append(WordRun([word]))
        else:
            pieces[-1].words.append(word)
    return pieces
