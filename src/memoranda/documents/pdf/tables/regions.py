"""The parts of a page that its rules mark out, any of which may hold a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from memoranda.documents.pdf.drawings import Rule
from memoranda.documents.pdf.geometry import Box, around

_TOUCH = 3  # points


@dataclass(frozen=True)
class Lattice:
    box: Box
    horizontals: list[Rule]
    verticals: list[Rule]


def lattices(horizontals: Sequence[Rule], verticals: Sequence[Rule]) -> list[Lattice]:
    """Rules that cross each other, and are more than a frame. The smallest come first."""
    if not horizontals or not verticals:
        return []
    (y, left, right), (x, bottom, top) = np.array(horizontals).T[:, :, None], np.array(verticals).T
    meets = (left - _TOUCH < x) & (x < right + _TOUCH) & (bottom - _TOUCH < y) & (y < top + _TOUCH)
    found, unseen = [], meets.any(axis=1)
    while unseen.any():
        across = np.arange(len(horizontals)) == unseen.argmax()
        while True:
            down = meets[across].any(axis=0)
            reached = meets[:, down].any(axis=1)
            if (reached == across).all():
                break
            across = reached
        unseen &= ~across
        level, plumb = (
            [horizontals[at] for at in np.flatnonzero(across).tolist()],
            [verticals[at] for at in np.flatnonzero(down).tolist()],
        )
        box = around(
            [Box(rule.start, rule.at, rule.stop, rule.at) for rule in level]
            + [Box(rule.at, rule.start, rule.at, rule.stop) for rule in plumb]
        )
        if any(box.left + 8 < rule.at < box.right - 8 for rule in plumb):
            found.append(Lattice(box, level, plumb))
    return sorted(found, key=lambda lattice: lattice.box.area)


def stacks(horizontals: Sequence[Rule]) -> Iterator[list[Rule]]:
    """Rules of one width, one under the other, from the top down. The narrowest stacks come first."""
    remaining = sorted((rule for rule in horizontals if rule.stop - rule.start > 60), key=lambda r: r.stop - r.start)
    while remaining:
        _, start, stop = remaining[0]
        stack = {rule for rule in remaining if abs(rule.start - start) < 8 and abs(rule.stop - stop) < 8}
        remaining = [rule for rule in remaining if rule not in stack]
        if len(stack) > 1:
            yield sorted(stack, reverse=True)
