"""Where a table's columns part, and which of them each piece is in."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from memoranda.documents.pdf.drawings import Rule
from memoranda.documents.pdf.tables.strips import Strip, WordRun, is_value

_MOST_COLUMNS = 100


def borders_of(strips: Sequence[Strip], verticals: Sequence[Rule]) -> list[float]:
    """The rules, and then the places that part the most pieces while cutting through the fewest."""
    borders = _ruled(strips, verticals)
    ruled = bool(borders)
    pairs = [pair for strip in strips for pair in pairwise(strip.pieces)]
    pairs = [(one, other) for one, other in pairs if bisect(borders, one.middle) == bisect(borders, other.middle)]
    if ruled:
        pairs = [(one, other) for one, other in pairs if other.text[0] not in "(["]
    if not pairs:
        return borders
    starts, stops = np.array([(one.right, other.left) for one, other in pairs]).T
    numeric = np.array([other.is_value for _, other in pairs])
    words = [word for strip in strips for word in strip.words]
    edges = np.array(sorted({word.left for word in words} | {word.right for word in words}))
    places = (edges[:-1] + edges[1:]) / 2
    # A piece that is alone may be a heading across the table, and is better cut between its words than through one.
    spans = [
        (piece.left, piece.right, 1 if len(strip.pieces) > 1 else 0.3) for strip in strips for piece in strip.pieces
    ]
    spans += [(a.right, b.left, -0.1) for strip in strips for piece in strip.pieces for a, b in pairwise(piece.words)]
    lefts, rights, weights = np.array(spans).T
    steps = np.zeros(len(places) + 1)
    np.add.at(steps, np.searchsorted(places, lefts), weights)
    np.add.at(steps, np.searchsorted(places, rights), -weights)
    cut = np.cumsum(steps[:-1]).round(3)
    while len(starts) and len(places) and len(borders) < _MOST_COLUMNS:
        parted = np.searchsorted(np.sort(starts), places) - np.searchsorted(np.sort(stops), places)
        gain = np.where((parted > 1) | (cut < 0.5), parted - cut, 0)
        best = int(np.argmax(gain + 1e-4 * np.diff(edges)))
        met = (starts < places[best]) & (places[best] < stops)
        if gain[best] <= 0 or not met.any():
            break
        plain = parted[best] >= max(3, 0.6 * len(strips)) and cut[best] < 0.1
        if not ruled or plain or numeric[met].sum() >= max(3, 2 * cut[best]):
            borders.append(float(places[best]))
        starts, stops, numeric = starts[~met], stops[~met], numeric[~met]
    return sorted(borders)


def placed(strip: Strip, borders: Sequence[float]) -> Strip:
    """With each piece's columns set, and at most one piece in a column."""
    pieces: list[WordRun] = []
    for piece in (part for whole in strip.pieces for part in _parts(whole, borders, len(strip.pieces) > 1)):
        slack = min(0.3 * strip.size, (piece.right - piece.left) / 2)
        piece.first, piece.last = bisect(borders, piece.left + slack), bisect(borders, piece.right - slack)
        before = pieces[-1] if pieces else None
        if before and before.last >= piece.first:
            if before.first < piece.first:
                before.last = piece.first - 1
            elif piece.last > before.last and piece.left - before.right > strip.size:
                piece.first = before.last + 1
            else:
                before.words, before.last = before.words + piece.words, max(before.last, piece.last)
                continue
        pieces.append(piece)
    return Strip(pieces, strip.words, strip.y, strip.size)


def _ruled(strips: Sequence[Strip], verticals: Sequence[Rule]) -> list[float]:
    """Of rules that have no text between them, the longest."""
    if not verticals:
        return []
    middles = sorted(piece.middle for strip in strips for piece in strip.pieces)
    beside = (rule for rule in verticals if any(rule.start < strip.middle < rule.stop for strip in strips))
    by_length = sorted(beside, key=lambda rule: rule.stop - rule.start)
    between = {bisect(middles, rule.at): rule.at for rule in by_length}
    borders: list[float] = []
    for at in sorted(at for before, at in between.items() if 0 < before < len(middles)):
        if not borders or at - borders[-1] > 5:
            borders.append(at)
    return borders


def _parts(piece: WordRun, borders: Sequence[float], in_row: bool) -> Iterator[WordRun]:
    """Cells that nearly touch were taken for one piece."""
    if bisect(borders, piece.left) == bisect(borders, piece.right):
        yield WordRun(piece.words)
        return
    words, start = piece.words, 0
    gaps = [other.left - one.right for one, other in pairwise(words)]
    at_borders = [
        (at, one, other)
        for at, (one, other) in enumerate(pairwise(words), 1)
        if bisect(borders, one.right - 0.3 * one.size) != bisect(borders, other.left + 0.3 * one.size)
    ]
    fits = in_row and 1 < len(at_borders) == bisect(borders, piece.right) - bisect(borders, piece.left)
    for at, one, other in at_borders:
        wide = gaps[at - 1] > max(0.45 * one.size, 1.3 * min(gaps) if len(gaps) > 1 else 0)
        if fits or wide or (in_row and is_value(other.text) and (is_value(one.text) or at == len(gaps))):
            yield WordRun(words[start:at])
            start = at
    yield WordRun(words[start:])
