"""Which lines are running text, and so belong to no figure and no unruled table."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from memoranda.documents.pdf.lines import Line
from memoranda.documents.pdf.tables.strips import is_value, pieces_of

_MARKER = re.compile(r"\W{1,2}|\W?\w{1,3}[.)\]]|\d{1,3}")  # of an item in a list


def prose_in(lines: Sequence[Line]) -> set[Line]:
    """Long lines without gaps that follow one another, and the short line that ends them."""
    long = {line for line in lines if _is_long(line)}
    prose = {line for line in long if line.right - line.x > 28 * line.size}
    for upper, lower in pairwise(lines):
        near = 0 < upper.y - lower.y < 2.5 * upper.size and abs(upper.x - lower.x) < 3 * upper.size
        if near and upper in long and upper.turn == lower.turn and abs(upper.size - lower.size) < 0.5:
            if lower in long:
                prose |= {upper, lower}
            elif upper in prose and lower.x < upper.x + 2 * upper.size and len(pieces_of(lower.words)) == 1:
                prose.add(lower)
    return prose


def gutter_of(prose: set[Line], width: float) -> float | None:
    """Where the page's two columns part, if it has two."""
    rights = [line.right for line in prose if line.right < 0.54 * width]
    lefts = [line.x for line in prose if line.x > 0.46 * width]
    if len(lefts) > 3:
        return median(lefts) - 6
    return max(rights) + 4 if len(rights) > 3 and max(rights) > 0.42 * width and 2 * len(rights) > len(prose) else None


def _is_long(line: Line) -> bool:
    words = line.words[1:] if line.words and _MARKER.fullmatch(line.words[0].text) else line.words
    if line.right - line.x < 13 * line.size or not words or 2 * sum(is_value(word.text) for word in words) > len(words):
        return False
    gaps = sorted(other.left - one.right for one, other in pairwise(words))
    even = len(gaps) > 2 and gaps[-1] < min(2.1 * gaps[0], 1.6 * line.size) and any(w.text.islower() for w in words)
    return not gaps or gaps[-1] < 1.1 * line.size or even
