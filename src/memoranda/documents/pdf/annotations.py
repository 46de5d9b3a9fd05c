"""What a reader has highlighted, underlined or written on a page. It is kept beside the page's text, not in it."""

import ctypes
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from memoranda.documents.document import Note
from memoranda.documents.pdf.broken_words import joined
from memoranda.documents.pdf.glyphs import BROKEN
from memoranda.text.clean import storable

_MARKS = (raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_SQUIGGLY, raw.FPDF_ANNOT_STRIKEOUT)
# A link's or a field's contents describe it to a screen reader, and a pop-up repeats its parent's.
_WRITTEN = (
    *(raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_CARET, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_LINE),
    *(raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_POLYLINE),
)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_DATE = re.compile(r"(?:D:)?(\d{14})([+-]\d\d'?\d\d)?")
_MOST_ANNOTATIONS = 1000  # of a page
_MOST_LINES = 500  # of one highlight


def notes_on(page: Any, layer: Any, number: int) -> Iterator[Note]:
    centres = None
    for index in range(min(raw.FPDFPage_GetAnnotCount(page), _MOST_ANNOTATIONS)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            if kind not in (*_MARKS, *_WRITTEN) or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                continue
            text, passage = _value(annotation, b"Contents"), ""
            if kind in _MARKS:
                centres = _centres(layer) if centres is None else centres
                passage = _marked(annotation, layer, centres)
            if _letters(text) and _letters(text) == _letters(passage):  # some programs copy it into the comment
                text = ""
            if kind == raw.FPDF_ANNOT_STRIKEOUT and passage:
                text = f"(struck out) {text}".strip()
            if text or passage:
                written = _date(_value(annotation, b"CreationDate") or _value(annotation, b"M"))
                yield Note(text, passage, number, _value(annotation, b"T"), written)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _value(annotation: Any, name: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, name, None, 0)
    buffer = ctypes.create_string_buffer(size)
    raw.FPDFAnnot_GetStringValue(annotation, name, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return storable("\n".join(buffer.raw.decode("utf-16-le", "replace").strip("\0").splitlines()).strip())


def _centres(layer: Any) -> NDArray[np.float64]:
    """Of each character. A highlight's box reaches into the next lines, but not as far as their middles."""
    boxes = np.array([layer.get_charbox(at, loose=True) for at in range(layer.count_chars())], float).reshape(-1, 4)
    return np.asarray((boxes[:, :2] + boxes[:, 2:]) / 2)


def _marked(annotation: Any, layer: Any, centres: NDArray[np.float64]) -> str:
    inside = np.zeros(len(centres), np.bool_)
    for xs, ys in _areas(annotation):
        inside |= ((centres >= (min(xs), min(ys))) & (centres <= (max(xs), max(ys)))).all(axis=1)
    text, last = "", -1
    for at in np.flatnonzero(inside).tolist():
        between = "".join(_character(layer, other) for other in range(last + 1, min(at, last + 4))) if text else ""
        text += (BROKEN if BROKEN in between else " " if between else "") + _character(layer, at)
        last = at
    return " ".join(joined([storable(re.sub(rf"{BROKEN}\s+", BROKEN, text))])[0].split())


def _character(layer: Any, at: int) -> str:
    return chr(min(raw.FPDFText_GetUnicode(layer, at), 0x10FFFF)).replace("\x02", BROKEN)


def _areas(annotation: Any) -> Iterator[tuple[tuple[float, ...], tuple[float, ...]]]:
    """The corners of each line's box."""
    quad, box, count = raw.FS_QUADPOINTSF(), raw.FS_RECTF(), raw.FPDFAnnot_CountAttachmentPoints(annotation)
    for index in range(min(count, _MOST_LINES)):
        if raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad):
            yield (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
    if not count and raw.FPDFAnnot_GetRect(annotation, box):
        yield (box.left, box.right), (box.bottom, box.top)


def _date(text: str) -> datetime | None:
    if not (found := _DATE.match(text)):
        return None
    try:
        return datetime.strptime(found[1] + (found[2] or "Z").replace("'", ""), "%Y%m%d%H%M%S%z").astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
