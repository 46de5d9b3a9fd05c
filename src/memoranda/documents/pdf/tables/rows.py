"""A table's strips as rows of cells. A cell may have several lines, and may span columns or rows."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from memoranda.documents.pdf.drawings import Rule
from memoranda.documents.pdf.tables.strips import Strip, WordRun

_UNFINISHED = re.compile(r"(?:[,/&\ufffe]|\w-|\b(?:and|or|of|the|for|in|to|with|by|on|per|from|at|a))$")
_MOST_HEADER_LINES = 12


@dataclass
class _Cell:
    row: int
    pieces: list[WordRun]  # from the top down


class Grid:
    """`strips` are placed between `borders`."""

    def __init__(
        self, strips: list[Strip], borders: list[float], horizontals: Sequence[Rule], verticals: Sequence[Rule]
    ) -> None:
        self._strips, self._verticals = strips, verticals
        left, right = min(strip.left for strip in strips), max(strip.right for strip in strips)
        self._width, self._borders = right - left, borders
        self._walled = any(left < rule.at < right for rule in verticals)
        self._horizontals = sorted(rule for rule in horizontals if rule.stop > left and rule.start < right)
        self._heights = [rule.at for rule in self._horizontals]
        # How far each column's own text reaches.
        own: list[list[WordRun]] = [[] for _ in range(len(borders) + 1)]
        for piece in (piece for strip in strips for piece in strip.pieces if piece.first == piece.last):
            own[piece.first].append(piece)
        self._extents = [
            (min(piece.left for piece in pieces), max(piece.right for piece in pieces)) if pieces else edges
            for pieces, edges in zip(own, pairwise([left, *borders, right]), strict=True)
        ]
        self._middles = [sum(extent) / 2 for extent in self._extents]

    def rows(self) -> list[list[str]]:
        start = self._header_length()
        cells = self._header(self._strips[:start])
        cells += self._body(self._strips[start:], max((cell.row + 1 for cell in cells), default=0))
        rows = [[""] * len(self._extents) for _ in range(max(cell.row for cell in cells) + 1)]
        for cell in cells:
            row, column = rows[cell.row], min(piece.first for piece in cell.pieces)
            row[column] = "\n".join(filter(None, [row[column], *(piece.text for piece in cell.pieces)]))
        filled = [at for at in range(len(self._extents)) if any(row[at] for row in rows)]
        return [[row[at] for at in filled] for row in rows if any(row)]

    def _rules_between(self, upper: float, lower: float) -> list[Rule]:
        return self._horizontals[bisect(self._heights, lower) : bisect(self._heights, upper)]

    def _is_ruled_off(self, upper: WordRun, lower: WordRun) -> bool:
        rules = self._rules_between(upper.words[0].y + 1, lower.words[0].y + 1)
        return any(rule.start < lower.middle < rule.stop and not _underlines(rule, upper) for rule in rules)

    def _ruled_share(self, upper: Strip, lower: Strip) -> float:
        """Of the columns."""
        if not (rules := self._rules_between(upper.middle, lower.middle)):
            return 0
        if any(
            rule.start < upper.left - 2 and rule.start < self._middles[0] and rule.stop > self._middles[-1]
            for rule in rules
        ):
            return 1
        rules = [rule for rule in rules if not any(_underlines(rule, piece) for piece in upper.pieces)]
        return sum(any(rule.start < x < rule.stop for rule in rules) for x in self._middles) / len(self._middles)

    def _header_length(self) -> int:
        strips = self._strips
        data = [at for at, strip in enumerate(strips) if strip.pieces[0].first == 0 and _values(strip)]
        for at, (upper, lower) in enumerate(pairwise(strips[: _MOST_HEADER_LINES + 1]), 1):
            if len(data) > 1 and data[1] < at:
                break
            if self._ruled_share(upper, lower) == 1 and any(len(strip.pieces) > 1 for strip in strips[:at]):
                return at
        length = data[0] if data and data[0] <= _MOST_HEADER_LINES and 2 * len(data) > len(strips) - data[0] else 0
        while length and strips[length - 1].pieces[-1].first == 0:  # the heading of the first group of rows
            length -= 1
        return length

    def _header(self, strips: Sequence[Strip]) -> list[_Cell]:
        cells: list[_Cell] = []
        for strip in strips:
            if strip is strips[-1] or not self._tile(strip):
                for piece in strip.pieces:
                    self._widen(piece, strip, strips[-1])
            earlier = list(cells)
            for piece in strip.pieces:
                over = [cell for cell in earlier if _share_columns(cell.pieces[-1], piece)]
                above = max(over, key=lambda cell: cell.row, default=None)
                if above and not self._is_ruled_off(last := above.pieces[-1], piece):
                    alone = sum(_share_columns(last, other) for other in strip.pieces) == 1
                    if alone and sum(cell.row == above.row for cell in over) == 1:
                        above.pieces.append(piece)
                        continue
                cells.append(_Cell(above.row + 1 if above else 0, [piece]))
        return cells

    def _tile(self, strip: Strip) -> bool:
        """Widens headings that are each centred over the same number of columns, and says whether they are."""
        pieces = [piece for piece in strip.pieces if piece.last]
        each, left_over = divmod(len(self._extents) - 1, len(pieces) or 1)
        if len(pieces) < 2 or each < 2 or left_over:
            return False
        spans = [(first, first + each - 1) for first in range(1, len(self._extents), each)]
        middles = [(self._extents[first][0] + self._extents[last][1]) / 2 for first, last in spans]
        if any(abs(middle - piece.middle) > strip.size for middle, piece in zip(middles, pieces, strict=True)):
            return False
        for piece, span in zip(pieces, spans, strict=True):
            piece.first, piece.last = span
        return True

    def _widen(self, piece: WordRun, strip: Strip, last: Strip) -> None:
        """To the columns that a heading stands over: those of its box, of the rule under it, or around its middle."""
        others = [other for other in strip.pieces if other is not piece]
        reaches = [self._box_of(piece, strip)] if self._walled else []
        under = self._rules_between(strip.middle, last.middle)[::-1]
        reaches += [rule[1:] for rule in under if rule.start < piece.middle < rule.stop][:1]
        for left, right in reaches:
            columns = [at for at, x in enumerate(self._middles) if left < x < right]
            alone = columns and not any(left < other.middle < right for other in others)
            if alone and (self._walled or columns[0] or not piece.first):
                piece.first, piece.last = columns[0], columns[-1]
                return
        taken = {0, *(at for other in others for at in range(other.first, other.last + 1))}
        while piece.first < piece.last < len(self._middles) - 1 and not taken & {piece.first - 1, piece.last + 1}:
            middle = (self._extents[piece.first - 1][0] + self._extents[piece.last + 1][1]) / 2
            if not piece.first or abs(middle - piece.middle) > strip.size:
                break
            piece.first, piece.last = piece.first - 1, piece.last + 1

    def _box_of(self, piece: WordRun, strip: Strip) -> tuple[float, float]:
        walls = [rule.at for rule in self._verticals if rule.start < strip.middle < rule.stop]
        left = max((wall for wall in walls if wall < piece.middle), default=-1e9)
        return left, min((wall for wall in walls if wall > piece.middle), default=1e9)

    def _body(self, strips: Sequence[Strip], number: int) -> list[_Cell]:
        bands = [[strip] for strip in strips[:1]]
        for upper, lower in pairwise(strips):
            if self._ruled_share(upper, lower) > (0 if self._walled else 0.4):
                bands.append([])
            bands[-1].append(lower)
        steps = [upper.y - lower.y for upper, lower in pairwise(strips) if _is_full(lower)]
        step = median(steps) if steps else 0
        boxed = len(bands) > (1 if self._walled else 3)
        cells: list[_Cell] = []
        lowest: dict[int, _Cell] = {}  # in each column
        tops: dict[int, int] = {}  # the row at which each column's latest box began
        above = None
        for band in bands:
            rules = self._rules_between(above.middle, band[0].middle) if above else []
            for column, x in enumerate(self._middles):
                if not (above and self._walled) or any(rule.start < x < rule.stop for rule in rules):
                    tops[column] = number
            rows = [band] if boxed and not self._holds_rows(band) else list(self._split(band, step))
            for row in rows:
                for strip in row:
                    for piece in strip.pieces:
                        self._widen_in_body(piece, strip)
                        cell, top = lowest.get(piece.first), tops[piece.first] if len(rows) == 1 else number
                        if cell and (cell.row == number or (cell.row >= top and _runs_on(cell.pieces[-1], piece))):
                            cell.pieces.append(piece)
                        else:
                            cells.append(_Cell(number if cell and cell.row >= top else top, [piece]))
                            lowest[piece.first] = cells[-1]
                number += 1
            above = band[-1]
        return cells

    def _widen_in_body(self, piece: WordRun, strip: Strip) -> None:
        if self._walled and piece.first and len(strip.pieces) < len(self._extents):
            left, right = self._box_of(piece, strip)
            centred = abs((left + right) / 2 - piece.middle) < strip.size
            if centred and sum(left < other.middle < right for other in strip.pieces) == 1:
                piece.first = min(piece.first, bisect(self._middles, left))

    def _holds_rows(self, band: Sequence[Strip]) -> bool:
        """Whether what is between two rules is several rows, and not one whose cells have several lines."""
        valued = [columns for strip in band if (columns := _values(strip))]
        stacked = [one & other for one, other in pairwise(valued) if one & other]
        labelled = sum(_is_full(strip) for strip in band)
        if stacked and (labelled > 1 or len(stacked) > 1 or len(stacked[0]) > 1):
            return True
        if any(upper.y - lower.y > 1.9 * lower.size and _is_full(lower) for upper, lower in pairwise(band)):
            return not any(_goes_on(piece) for strip in band if _is_full(strip) for piece in strip.pieces[:1])
        if not self._walled and any(
            _is_full(upper) and _is_full(lower) and not self._may_wrap(upper.pieces[0], lower.pieces[0])
            for upper, lower in pairwise(band)
        ):
            return True
        fresh = sum(_is_full(strip) and not any(_goes_on(piece) for piece in strip.pieces) for strip in band)
        return fresh > (2 if self._walled else 1) and fresh > 0.6 * len(band)

    def _split(self, band: Sequence[Strip], step: float) -> Iterator[list[Strip]]:
        """`step` is the usual distance from a row's first line to the line above."""
        row = [band[0]]
        for strip, following in zip(band[1:], [*band[2:], None], strict=False):
            # Of a label whose values stand halfway down it, the first line is nearer to them than to the row above.
            leads = following and strip.y - following.y < min(0.8 * strip.size, 0.8 * (row[-1].y - strip.y))
            if leads or not self._continues(row, strip, step):
                yield row
                row = []
            row.append(strip)
        yield row

    def _continues(self, row: Sequence[Strip], strip: Strip, step: float) -> bool:
        above = {piece.first: piece for earlier in row[-_MOST_HEADER_LINES:] for piece in earlier.pieces}
        if any(at in above and not _UNFINISHED.search(above[at].text) for at in _values(strip)):
            return False
        drop = row[-1].y - strip.y
        if drop < 0.8 * strip.size:
            return True
        if drop > 1.7 * strip.size:
            return False
        under = [(above[piece.first], piece) for piece in strip.pieces if piece.first in above]
        if not under:
            return strip.pieces[0].first > 0 and list(above) == [0] and drop < 1.3 * strip.size
        if drop < 0.85 * step and not (_values(strip) and list(above) == [0] and not self._is_filled(*under[0])):
            return True
        if strip.pieces[0].first == 0:
            return self._wraps(*under[0]) and not any(upper.is_value and lower.is_value for upper, lower in under)
        return all(self._wraps(*pair) or self._is_filled(*pair) for pair in under) and not _values(strip)

    def _wraps(self, upper: WordRun, lower: WordRun) -> bool:
        if _UNFINISHED.search(upper.text) or lower.text[0] in "([":
            return True
        return _goes_on(lower) and self._is_filled(upper, lower) and (len(upper.words) > 1 or not _goes_on(upper))

    def _may_wrap(self, upper: WordRun, lower: WordRun) -> bool:
        return self._wraps(upper, lower) or (self._is_filled(upper, lower) and len(upper.words) > 1)

    def _is_filled(self, upper: WordRun, lower: WordRun) -> bool:
        """Whether the lower's first word had no room on the line above."""
        left, right = self._extents[upper.first]
        word = lower.words[0]
        return right - left > 6 * word.size and upper.right - upper.left + word.right - word.left > 0.85 * (
            right - left
        )


def _values(strip: Strip) -> set[int]:
    """The columns, past the first, in which it has a number."""
    return {piece.first for piece in strip.pieces if piece.first and piece.is_value}


def _is_full(strip: Strip) -> bool:
    return strip.pieces[0].first == 0 and len(strip.pieces) > 1


def _goes_on(piece: WordRun) -> bool:
    return piece.text[0].islower() or piece.text[0] in "(["


def _runs_on(upper: WordRun, lower: WordRun) -> bool:
    near = upper.words[0].y - lower.words[0].y < 1.35 * lower.words[0].size
    return (near or _goes_on(lower)) and not (upper.is_value and lower.is_value)


def _share_columns(one: WordRun, other: WordRun) -> bool:
    return one.first <= other.last and other.first <= one.last


def _underlines(rule: Rule, piece: WordRun) -> bool:
    close = piece.words[0].y - rule.at < 0.25 * piece.words[0].size
    return close and rule.start > piece.left - 1.5 and rule.stop < piece.right + 1.5
