"""What was filled into a form. It is kept in the form's fields, not in the page's text."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pypdfium2 import raw

from memoranda.documents.pdf.geometry import Box
from memoranda.documents.pdf.lines import Line
from memoranda.documents.pdf.words import Word

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_PASSWORD = 1 << 13


def with_answers(lines: list[Line], page: Any, form: Any) -> list[Line]:
    """Each answer follows the label on its left. One with no such label comes last, under its field's name."""
    lines, (left, bottom, _, _) = list(lines), page.get_bbox()
    for name, value, box, ticked in _answers(page, form):
        box = Box(box.left - left, box.bottom - bottom, box.right - left, box.top - bottom)
        beside = [at for at, line in enumerate(lines) if box.bottom - 3 <= line.y <= box.top and line.x < box.left]
        if beside and not ticked:  # a tick's label can be on either side
            at = max(beside, key=lambda at: lines[at].x)
            label = lines[at]
            words = (*label.words, Word(value, box.left, box.right, label.y, label.size))
            lines[at] = replace(label, text=f"{label.text} {value}", words=words if label.words else ())
        else:
            lines.append(Line(f"{name}: {value}" if name else value))
    return lines


def _answers(page: Any, form: Any) -> Iterator[tuple[str, str, Any, bool]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        field = raw.FPDFPage_GetAnnot(page, index)
        try:
            if raw.FPDFAnnot_GetSubtype(field) != raw.FPDF_ANNOT_WIDGET:
                continue
            ticked = raw.FPDFAnnot_GetFormFieldType(form, field) in _TICKED
            if ticked and not raw.FPDFAnnot_IsChecked(form, field):
                continue
            value = _text(raw.FPDFAnnot_GetFormFieldValue, form, field)
            if value and not raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD:
                name = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, field)
                box = raw.FS_RECTF()
                raw.FPDFAnnot_GetRect(field, box)
                yield name or _text(raw.FPDFAnnot_GetFormFieldName, form, field), value, box, ticked
        finally:
            raw.FPDFPage_CloseAnnot(field)


def _text(getter: Callable[..., int], form: Any, field: Any) -> str:
    size = getter(form, field, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(form, field, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw.decode("utf-16-le", "replace").strip("\0").split())
