"""The tables of a page. The less that rules and a caption say, the more the text itself must look like a table."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from memoranda.documents.pdf.captions import FIGURE_CAPTION, TABLE_CAPTION, is_caption
from memoranda.documents.pdf.drawings import Drawing, Rule
from memoranda.documents.pdf.geometry import Box, Frame, around
from memoranda.documents.pdf.lines import Line, is_mathematical
from memoranda.documents.pdf.prose import gutter_of
from memoranda.documents.pdf.tables.columns import borders_of, placed
from memoranda.documents.pdf.tables.likeness import Support, is_table
from memoranda.documents.pdf.tables.regions import lattices, stacks
from memoranda.documents.pdf.tables.rows import Grid
from memoranda.documents.pdf.tables.runs import MOST_LONE_STRIPS, NOTE, runs_of
from memoranda.documents.pdf.tables.strips import Strip, strips_of
from memoranda.documents.pdf.words import Word

_MEASURED = re.compile(r"\d\.?\d")
_MOST_TRIES = 200  # on a page


@dataclass(frozen=True)
class PrintedTable:
    rows: list[list[str]]  # a cell keeps its line ends
    box: Box
    words: list[Word]


class Tables:
    """Of the text that is upright in `frame`. Words in `taken` are passed over, and those of each table join them."""

    def __init__(
        self, lines: Sequence[Line], prose: set[Line], drawing: Drawing, frame: Frame, taken: set[Word]
    ) -> None:
        self._lines = [line for line in lines if line.turn == frame.turn and line.words and not line.words[0].slanted]
        self._turned = [line for line in lines if (line.turn - frame.turn) % 2 and line.words]
        self._words = sorted((word for line in self._lines for word in line.words), key=_middle)
        self._middles = list(map(_middle, self._words))
        self._prose_lines = {line for line in self._lines if line in prose}
        self._prose = {word for line in self._prose_lines for word in line.words}
        self._captions = [line for line in self._lines if is_caption(line.text)]
        self._line_of = {word: line for line in self._lines for word in line.words}
        self._drawing, self._frame, self._taken = drawing.seen_in(frame), frame, taken
        self._rules = self._drawing.rules()
        self._found: list[PrintedTable] = []
        self._tries = 0

    def ruled(self) -> list[PrintedTable]:
        shaded = [self._drawing.rules(shading=True)] if self._drawing.fills else []
        bands = [rule for rules in shaded for rule in rules[0]]
        for horizontals, verticals in (self._rules, *shaded):
            crossing = lattices(horizontals, verticals)[:_MOST_TRIES]
            for lattice in crossing:
                others = [other.box for other in crossing if not other.box.holds(lattice.box)]
                strips = strips_of(self._within(lattice.box), lattice.verticals)
                for part in _between_captions(strips):
                    part = self._grown(part, lattice.box, others) if len(part) == len(strips) else part
                    self._try(part, lattice.horizontals, lattice.verticals, Support.LATTICE)
            for stack in stacks([rule for rule in horizontals if not self._is_in_table(rule)]):
                for box in list(self._tabular_bands(stack)):
                    strips = self._grown(strips_of(self._within(box), self._rules[1]), box, [])
                    shading = [rule for rule in bands if rule.stop - rule.start > 0.9 * box.width]
                    self._try(strips, [*horizontals, *shading], self._rules[1], Support.RULES)
        return self._found[:]

    def unruled(self) -> list[PrintedTable]:
        before, width = len(self._found), self._frame.size[0]
        gutter = gutter_of(self._prose_lines, width)
        lines = [line for line in self._lines if line not in self._prose_lines]
        zones = [(-width, 2 * width, lines)]
        if gutter:  # a table across both columns has lines that are printed across them
            zones = [(-width, 2 * width, [line for line in lines if line.x < gutter < line.right])]
            zones += [(-width, gutter, lines), (gutter, 2 * width, lines)]
        for left, right, telling in zones:
            seeds = {word for line in telling for word in line.words}
            words = [word for word in self._words if left < word.left < right and word not in self._taken]
            strips = strips_of(word for word in words if word not in self._prose)
            for run in list(runs_of(strips, seeds, self._prose_lines)):
                self._try(run, self._rules[0], [], Support.NONE)
        return self._found[before:]

    def _is_in_table(self, rule: Rule) -> bool:
        return any(table.box.holds(Box(rule.start, rule.at, rule.stop, rule.at)) for table in self._found)

    def _within(self, box: Box) -> list[Word]:
        left, bottom, right, top = box
        level = self._words[bisect(self._middles, bottom) : bisect(self._middles, top)]
        return [word for word in level if left < (word.left + word.right) / 2 < right and word not in self._taken]

    def _tabular_bands(self, stack: Sequence[Rule]) -> Iterator[Box]:
        """The stretches of a stack that no caption, prose or other table interrupts."""
        left, right = stack[0].start - 4, stack[0].stop + 4
        bands: list[Box] = []
        for upper, lower in pairwise(stack):
            band = Box(left, lower.at, right, upper.at)
            if self._is_tabular(band):
                bands.append(band)
            elif bands:
                yield around(bands)
                bands = []
        if bands:
            yield around(bands)

    def _is_tabular(self, band: Box) -> bool:
        if any(band.holds(table.box) for table in self._found) or not (words := self._within(band)):
            return band.height < 12
        if len(words) > 150 and sum(word in self._prose for word in words) > 0.8 * len(words):
            return False
        if not (strips := strips_of(words)):
            return True
        if any(is_caption(strip.text) or self._line_of[strip.words[0]] in self._captions for strip in strips):
            return False
        if any(
            line.x < band.left - 10 or line.right > band.right + 10
            for line in self._prose_lines
            if band.holds(line.box)
        ):
            return False
        lone = [strip for strip in strips if len(strip.pieces) == 1]
        across = sum(strip.right - strip.left > 0.75 * band.width and strip.left < band.left + 30 for strip in lone)
        heights = [band.top, *(strip.y for strip in strips), band.bottom]
        if across > max(1, len(strips) / 8) or max(a - b for a, b in pairwise(heights)) > 6 * strips[0].size:
            return False
        return len(lone) < len(strips) or band.height < 4 * strips[0].size

    def _grown(self, strips: list[Strip], box: Box, others: Sequence[Box]) -> list[Strip]:
        """With a header above the first rule, and rows under the last."""
        if not strips:
            return strips
        least = max(2, 0.5 * max(len(strip.pieces) for strip in strips))
        for edge, outside in (
            (0, box._replace(bottom=box.top, top=1e9)),
            (-1, box._replace(bottom=-1e9, top=box.bottom)),
        ):
            near = outside._replace(bottom=max(outside.bottom, box.bottom - 30), top=min(outside.top, box.top + 30))
            if all(word in self._prose for word in self._within(near)):
                continue
            words = [word for word in self._within(outside) if not any(other.holds(word.box) for other in others)]
            beyond = list(takewhile(lambda strip: self._is_inside(strip, box), strips_of(words)[:: 1 if edge else -1]))
            added = self._following(strips[edge], beyond, box, least, lone=len(strips) < 5 and edge < 0)
            strips = [*strips, *added] if edge else [*added[::-1], *strips]
        return strips

    def _is_inside(self, strip: Strip, box: Box) -> bool:
        """Whether it is not just the middle of wider lines."""
        lines = {self._line_of[word] for word in strip.words}
        return all(
            box.left - 15 < line.x and line.right < box.right + 15 and not is_caption(line.text) for line in lines
        )

    def _following(self, last: Strip, strips: Iterable[Strip], box: Box, least: float, *, lone: bool) -> list[Strip]:
        """The rows that come next. With `lone`, strips of one piece may stand between them."""
        rows: list[Strip] = []
        waiting: list[Strip] = []
        indented = box.left + 8 * last.size
        widest = 0.4 * box.width if lone else 0  # of a cell whose lines are like prose
        for strip in strips:
            far = abs(last.y - strip.y) > (3 if lone else 2.2) * max(last.size, strip.size)
            prose = any(piece.words[0] in self._prose and piece.right - piece.left > widest for piece in strip.pieces)
            if far or prose or is_caption(strip.text) or NOTE.match(strip.text):
                break
            waiting.append(last := strip)
            if len(strip.pieces) >= least or (lone and strip.left > indented and strip is waiting[0]):
                rows, waiting = rows + waiting, []
            elif len(waiting) > (MOST_LONE_STRIPS if lone else 0):
                break
        return rows

    def _try(
        self, strips: list[Strip], horizontals: Sequence[Rule], verticals: Sequence[Rule], support: Support
    ) -> None:
        if sum(len(strip.pieces) > 1 for strip in strips) < (1 if support is Support.LATTICE else 2):
            return
        self._tries += 1
        if self._tries > _MOST_TRIES:
            return
        if support is Support.NONE and len(strips) < 3:
            return
        borders = borders_of(strips, verticals)
        strips = _without_notes([placed(strip, borders) for strip in strips])
        if not borders or len(strips) < 2:
            return
        words = [word for strip in strips for word in strip.words]
        box = around(word.box for word in words)
        caption = self._caption_of(box)
        captioned = caption is not None and TABLE_CAPTION.match(caption.text) is not None
        if not captioned and self._is_drawn_over(box, words, caption):
            return
        if not captioned and support is not Support.LATTICE and self._is_formula(strips, words):
            return
        if support is not Support.NONE and (turned := self._turned_headings(box, strips[0], horizontals)):
            upright = [heading for heading, _ in turned]
            borders = borders_of(strips := strips_of(words + upright, verticals), verticals)
            strips = [placed(strip, borders) for strip in strips]
            words += [word for _, line in turned for word in line.words]
        spanning = sum(piece.first < piece.last for strip in strips for piece in strip.pieces)
        rows = Grid(strips, borders, horizontals, verticals).rows()
        prose = sum(word in self._prose for word in words) / len(words)
        if is_table(rows, support, captioned=captioned, prose=prose, spanning=spanning):
            self._taken.update(words)
            self._found.append(PrintedTable(rows, box, words))

    def _is_formula(self, strips: Sequence[Strip], words: Sequence[Word]) -> bool:
        lines = [self._line_of[word] for word in words]
        maths = sum(map(is_mathematical, lines)) > 0.4 * len(lines)
        stacked = sum(a.y - b.y < 0.9 * max(a.size, b.size) for a, b in pairwise(strips)) > 0.6 * len(strips)
        return (maths or stacked) and sum(bool(_MEASURED.search(word.text)) for word in words) < 0.25 * len(words)

    def _turned_headings(self, box: Box, first: Strip, horizontals: Sequence[Rule]) -> list[tuple[Word, Line]]:
        """Headings of columns or groups that are printed sideways, each as one upright word."""
        over = [rule for rule in horizontals if rule.start < box.left + 20 and rule.stop > box.right - 20]
        if not over or not self._turned:
            return []
        top = min((rule.at for rule in over if rule.at > box.top + 15), default=box.top)
        reach = Box(
            min(rule.start for rule in over), box.bottom, box.right + 10, top if top < box.top + 120 else box.top
        )
        headings = []
        for line in self._turned:
            seen = self._frame.seen(line.box, line.turn)
            if reach.holds(seen) and self._taken.isdisjoint(line.words):
                y = seen.bottom if seen.top > first.y else seen.top - line.size
                headings.append((Word(line.text, seen.left, seen.right, y, line.size), line))
        return headings

    def _caption_of(self, box: Box) -> Line | None:
        def distance(line: Line) -> float:
            apart = box.gaps(line.box)[1]
            return apart / 2 if line.y > box.top and TABLE_CAPTION.match(line.text) else apart  # it may have more lines

        near = (line for line in self._captions if box.gaps(line.box)[0] < 60 and distance(line) < 4 * line.size)
        return min(near, key=distance, default=None)

    def _is_drawn_over(self, box: Box, words: Sequence[Word], caption: Line | None) -> bool:
        """As a chart's labels are, by its curves and bars."""
        inside = [other for other in self._drawing.shapes + self._drawing.pictures if box.holds(other)]
        drawn = sum(other.area for other in inside if other.area < 0.9 * box.area)
        inked = sum((word.right - word.left) * word.size for word in words)
        of_figure = caption is not None and FIGURE_CAPTION.match(caption.text) is not None
        return drawn > inked or inked < (0.1 if of_figure else 0.04) * box.area or (of_figure and len(inside) > 3)


def _middle(word: Word) -> float:
    return word.y + 0.3 * word.size


def _between_captions(strips: Sequence[Strip]) -> Iterator[list[Strip]]:
    """A frame may hold the caption too, or several tables."""
    part: list[Strip] = []
    in_caption = False
    for strip in strips:
        if len(strip.pieces) <= 2 and is_caption(strip.text) and (not part or len(strip.pieces) == 1):
            yield part
            part, in_caption = [], True
        elif not in_caption or len(strip.pieces) > 1:
            part.append(strip)
            in_caption = False
    yield part


def _without_notes(strips: list[Strip]) -> list[Strip]:
    """Text across the columns under the last row is no row."""
    last = max(
        (at for at, strip in enumerate(strips) if len(strip.pieces) > 1 and not NOTE.match(strip.text)), default=0
    )
    for at in range(last + 1, len(strips)):
        piece = strips[at].pieces[0]
        if piece.first == 0 and (piece.last > 0 or NOTE.match(strips[at].text)):
            return strips[:at]
    return strips
