"""What a page draws besides text: the rules of its tables, and the shapes and pictures of its figures."""

import ctypes
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from math import inf
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from memoranda.documents.pdf.geometry import Box, Frame, around

_THIN = 3.5  # points; a filled box that is no thicker is a rule
_MOST_OBJECTS = 50_000  # that are looked at on a page
_MOST_SEGMENTS = 20_000  # likewise; further paths count as shapes
_MOST_RULES = 600  # each way; more are hatching or a plot
_DEEPEST = 8


class Rule(NamedTuple):
    at: float  # its y if it is horizontal, else its x
    start: float
    stop: float


@dataclass
class Drawing:
    strokes: list[Box] = field(default_factory=list)  # straight, along or across the page
    fills: list[Box] = field(default_factory=list)  # rectangles that aren't white
    shapes: list[Box] = field(default_factory=list)  # with curves or slopes
    pictures: list[Box] = field(default_factory=list)

    def seen_in(self, frame: Frame) -> "Drawing":
        if not (frame.turn or frame.page.left or frame.page.bottom):
            return self
        return Drawing(*([frame.box(box) for box in boxes] for boxes in vars(self).values()))

    def rules(self, *, shading: bool = False) -> tuple[list[Rule], list[Rule]]:
        """The horizontal and the vertical ones. With `shading`, the edges of filled boxes count too."""
        strokes = list(self.strokes)
        for box in _outermost(self.fills) if shading and len(self.fills) < _MOST_RULES else ():
            left, bottom, right, top = box
            strokes += [Box(left, y, right, y) for y in (bottom, top)] + [Box(x, bottom, x, top) for x in (left, right)]
        level = [((y + top) / 2, x, right) for x, y, right, top in strokes if right - x >= top - y]
        plumb = [((x + right) / 2, y, top) for x, y, right, top in strokes if right - x <= top - y]
        horizontals, verticals = _joined(level, 2), _joined(plumb, 5.5)
        return ([], []) if max(len(horizontals), len(verticals)) > _MOST_RULES else (horizontals, verticals)


def read_drawing(page: Any) -> Drawing:
    drawing, segments = Drawing(), 0
    left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
    top_level = (raw.FPDFPage_GetObject(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page.raw)))
    for item, kind, outer in islice(_drawn(top_level, None, 0), _MOST_OBJECTS):
        if not raw.FPDFPageObj_GetBounds(item, *edges):
            continue
        box = Box(left.value, bottom.value, right.value, top.value)
        box = Box(*outer.on_rect(*box)) if outer else box
        width, height = box[2] - box[0], box[3] - box[1]
        if not width * height < 1e9:  # nor is it a number
            continue
        thin = width <= _THIN or height <= _THIN
        if kind != raw.FPDF_PAGEOBJ_PATH:
            (drawing.strokes if thin else drawing.pictures).append(box)
        elif thin:
            drawing.strokes.append(box)
        elif (segments := segments + raw.FPDFPath_CountSegments(item)) > _MOST_SEGMENTS:
            drawing.shapes.append(box)
        else:
            _add_path(drawing, item, outer, box)
    return drawing


def _drawn(items: Iterable[Any], outer: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
    """Paths and pictures, each with the matrix of the forms that it is in."""
    for item in items:
        kind = raw.FPDFPageObj_GetType(item)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield item, kind, outer
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST:
            inner = (raw.FPDFFormObj_GetObject(item, at) for at in range(raw.FPDFFormObj_CountObjects(item)))
            yield from _drawn(inner, _matrix(item, outer), depth + 1)


def _matrix(item: Any, outer: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix).multiply(outer) if outer else PdfMatrix.from_raw(matrix)


def _add_path(drawing: Drawing, path: Any, outer: Any, box: Box) -> None:
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    colour = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(path, *colour)
    tinted = filled.value and min(part.value for part in colour[:3]) < 250
    if not stroked.value and not tinted:
        return
    if not stroked.value and _is_rectangle(path):  # as most are
        drawing.fills.append(box)
        return
    outlines = _straight_outlines(path, _matrix(path, outer))
    if outlines is None:
        drawing.shapes.append(box)
    for sides in outlines or ():
        whole = around(sides)
        if stroked.value:
            drawing.strokes += sides
        if tinted:
            (drawing.strokes if min(whole.width, whole.height) <= _THIN else drawing.fills).append(whole)


def _is_rectangle(path: Any) -> bool:
    if raw.FPDFPath_CountSegments(path) != 5:
        return False
    x, y, next_x, next_y = (ctypes.c_float() for _ in range(4))
    raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(path, 0), x, y)
    raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(path, 1), next_x, next_y)
    return x.value == next_x.value or y.value == next_y.value


def _straight_outlines(path: Any, matrix: Any) -> list[list[Box]] | None:
    """The sides of each of its parts, or None if one curves or slopes."""
    parts: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for at in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return None
        if kind == raw.FPDF_SEGMENT_MOVETO or not parts:
            parts.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        parts[-1].append(matrix.on_point(x.value, y.value))
    outlines = [
        [Box(min(a, c), min(b, d), max(a, c), max(b, d)) for (a, b), (c, d) in pairwise(points)]
        for points in parts
        if len(points) > 1
    ]
    return None if any(min(side.width, side.height) > 2 for sides in outlines for side in sides) else outlines


def _outermost(fills: list[Box]) -> list[Box]:
    """Word shades a cell, and then each of its lines again."""
    kept: list[Box] = []
    for box in sorted(fills, key=lambda box: -box.area):
        if not any(other.holds(box) and box.width < other.width + 1 < box.width + 25 for other in kept):
            kept.append(box)
    return kept


def _joined(pieces: Iterable[tuple[float, float, float]], gap: float) -> list[Rule]:
    """A table's rule is often drawn a cell at a time."""
    in_line: list[tuple[float, list[tuple[float, float]]]] = []
    for at, start, stop in sorted(pieces):
        if not in_line or at - in_line[-1][0] > 1.2:
            in_line.append((at, []))
        in_line[-1][1].append((start, stop))
    rules: list[Rule] = []
    for at, spans in in_line:
        first, last = min(spans)
        for start, stop in [*sorted(spans), (inf, inf)]:
            if start > last + gap:
                rules += [Rule(at, first, last)] if last - first > 6 else []
                first, last = start, stop
            elif stop > last:
                last = stop
    return rules
