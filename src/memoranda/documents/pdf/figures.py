"""Where a page has figures, and which words are printed in them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from memoranda.documents.pdf.captions import FIGURE_CAPTION, TABLE_CAPTION, is_caption
from memoranda.documents.pdf.drawings import Drawing
from memoranda.documents.pdf.geometry import Box, Frame, around
from memoranda.documents.pdf.lines import Line
from memoranda.documents.pdf.outline import SECTION_NAME
from memoranda.documents.pdf.words import Word

_SQUARES = 80  # along the page's longer side; what is drawn in neighbouring squares belongs together
_MOST_FIGURES = 40  # on a page
_LEAST_SIDE = 45  # points
_LEAST_AREA = 9000  # without a caption; a logo is smaller


@dataclass(frozen=True)
class Figure:
    box: Box
    lines: list[Line]


def find_figures(
    lines: Sequence[Line], prose: set[Line], drawing: Drawing, frame: Frame, tables: Sequence[Box], taken: set[Word]
) -> list[Figure]:
    """In `frame`, as `tables` are. The figures' words join `taken`."""
    if not (drawing.shapes or drawing.pictures or drawing.fills or drawing.strokes):
        return []
    drawing, (width, height) = drawing.seen_in(frame), frame.size
    page, tables = Box(0, 0, width, height), [Box(b.left - 8, b.bottom - 8, b.right + 8, b.top + 8) for b in tables]
    boxes = {line: frame.seen(line.box, line.turn) for line in lines if line.words and taken.isdisjoint(line.words)}
    captions = [box for line, box in boxes.items() if FIGURE_CAPTION.match(line.text)]
    text = [box for line, box in boxes.items() if line in prose or is_caption(line.text)]

    def drawn(parts: list[Box]) -> list[Box]:  # neither a background nor a table's
        for left, bottom, right, top in tables:
            parts = [
                box
                for box in parts
                if not (2 * bottom < box[1] + box[3] < 2 * top and 2 * left < box[0] + box[2] < 2 * right)
            ]
        return [box for box in parts if page.holds(box) and box.area < 0.75 * page.area]

    pictorial, fills = set(drawn(drawing.shapes + drawing.pictures)), set(drawn(drawing.fills))
    if not captions and len(fills) < 4 and not pictorial:
        return []
    if not captions and around([*pictorial, *fills]).area < _LEAST_AREA:
        return []
    strokes = [box for box in drawn(drawing.strokes) if box.width < 0.7 * width and box.height < 0.6 * height]
    found: dict[Box, list[Box]] = defaultdict(list)  # by caption, or else by itself
    groups = sorted(
        ((around(parts), parts) for parts in _touching([*pictorial, *fills, *strokes], page)), key=lambda g: -g[0].area
    )
    groups = groups[:_MOST_FIGURES]
    over = _are_over(captions, [box for box, _ in groups if box.height > _LEAST_SIDE])
    for box, parts in groups:
        if min(box.width, box.height) < _LEAST_SIDE / 2 or max(box.width, box.height) < _LEAST_SIDE:
            continue
        inside = [(line, other) for line, other in boxes.items() if box.holds(other)]
        inked = sum(word.box.area for line, _ in inside for word in line.words) / box.area
        if any(TABLE_CAPTION.match(line.text) for line, _ in inside) and inked > 0.1:
            continue
        if caption := _caption_of(box, captions, text, over=over):
            found[caption].append(box)
        elif (
            box.area > _LEAST_AREA
            and 0.15 * height < box.top
            and box.bottom < 0.85 * height
            and min(box.width, box.height) > _LEAST_SIDE
            and inked < 0.15
        ):
            bars = sum(part in fills and not any(part.holds(other) for _, other in inside) for part in parts[:200])
            if (bars > 3 or not pictorial.isdisjoint(parts)) and sum(line in prose for line, _ in inside) < 4:
                found[box].append(box)
    for box in [box for box in found if box not in captions]:  # a panel that is far from the caption
        near = (caption for caption in captions if any(max(box.gaps(other)) < 60 for other in found.get(caption, ())))
        if caption := next(near, None):
            found[caption] += found.pop(box)
    figures = []
    for caption, parts in found.items():
        if 0 < (whole := around(parts)).bottom - caption.top < 60:
            parts.append(whole._replace(bottom=caption.top + 1))
        box, labels = _labelled(
            around(parts), {line: box for line, box in boxes.items() if taken.isdisjoint(line.words)}, prose
        )
        taken.update(word for line in labels for word in line.words)
        figures.append(Figure(box, labels))
    return figures


def _touching(boxes: Sequence[Box], page: Box) -> Iterator[list[Box]]:
    side = max(page.width, page.height) / _SQUARES
    by_squares: dict[tuple[int, ...], list[Box]] = defaultdict(list)
    for box in boxes:
        by_squares[tuple(min(max(int(edge / side), 0), _SQUARES) for edge in box)].append(box)
    inked = [0] * (_SQUARES + 1)  # a row of squares in each, as bits
    starting: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for (left, bottom, right, top), alike in by_squares.items():
        starting[left, bottom] += alike
        inked[bottom : top + 1] = [row | (2 << right) - (1 << left) for row in inked[bottom : top + 1]]
    unseen = {(x, y) for y, row in enumerate(inked) if row for x in range(row.bit_length()) if row >> x & 1}
    while unseen:
        group = [unseen.pop()]
        for x, y in group:
            near = unseen.intersection(product((x - 1, x, x + 1), (y - 1, y, y + 1)))
            unseen -= near
            group += near
        yield [box for square in group for box in starting.get(square, ())]


def _are_over(captions: Sequence[Box], drawn: Sequence[Box]) -> bool:
    """Whether the page's captions stand over their figures. Most stand under them."""
    pairs = [(caption, box) for caption in captions[:_MOST_FIGURES] for box in drawn if box.gaps(caption)[0] < 0]
    over = {caption for caption, box in pairs if 0 < caption.bottom - box.top < 120}
    return len(over) > len({caption for caption, box in pairs if -10 < box.bottom - caption.top < 80})


def _caption_of(box: Box, captions: Sequence[Box], text: Sequence[Box], *, over: bool) -> Box | None:
    """The nearest that no text stands before."""

    def distance(caption: Box) -> float:
        sideways, upwards = box.gaps(caption)
        return max(upwards, 0) + 2 * max(sideways, 0) + (0 if (caption.bottom > box.top) == over else 150)

    for caption in sorted(captions, key=distance)[:2]:
        between = Box(box.left, min(box.top, caption.top), box.right, max(box.bottom, caption.bottom))
        blocked = sum(between.holds(other) for other in text if other != caption)
        own_lines = 8 if caption.bottom > box.top and box.gaps(caption)[1] < 120 else 0
        if distance(caption) < 300 and box.gaps(caption)[0] < 40 and blocked <= own_lines:
            return caption
    return None


def _labelled(box: Box, boxes: dict[Line, Box], prose: set[Line]) -> tuple[Box, list[Line]]:
    """The lines in the box, and the ticks and titles of axes around it."""
    free, in_caption, last = {}, False, None
    for line, other in boxes.items():
        follows = last is not None and 0 < last.y - line.y < 1.6 * line.size and abs(last.size - line.size) < 0.6
        in_caption, last = is_caption(line.text) or (in_caption and follows), line
        if not in_caption and line not in prose:
            free[line] = other
    labels = {line for line, other in free.items() if box.holds(other)}
    sizes = sorted(line.size for line in prose)
    for _ in range(3):
        near = {
            line
            for line, other in free.items()
            if line not in labels
            and max(box.gaps(other)) < 1.3 * line.size
            and not SECTION_NAME.search(line.text)
            and (len(line.text) < 8 or not line.upright or not sizes or line.size < 0.95 * sizes[len(sizes) // 2])
        }
        labels |= near
        box = around([box, *(free[line] for line in near)])
    return box, [line for line in free if line in labels]
