"""PDFs that a reader has marked."""

import ctypes
import io

import pypdfium2
from pypdfium2 import raw


def annotated(data, *marks):
    """Each mark is a page, the words to highlight there, and a comment. With no words it is a sticky note."""
    pdf, saved = pypdfium2.PdfDocument(data), io.BytesIO()
    for number, words, comment in marks:
        page = pdf[number - 1]
        layer = page.get_textpage()
        mark = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_HIGHLIGHT if words else raw.FPDF_ANNOT_TEXT)
        raw.FPDFAnnot_SetRect(mark, raw.FS_RECTF(10, 30, 30, 10))
        for line in range(layer.count_rects(*layer.search(words).get_next()) if words else 0):
            left, bottom, right, top = layer.get_rect(line)
            top, bottom = top + 3, bottom - 3  # into the next lines, as viewers draw it
            corners = raw.FS_QUADPOINTSF(left, top, right, top, left, bottom, right, bottom)
            raw.FPDFAnnot_AppendAttachmentPoints(mark, corners)
        text = ctypes.create_string_buffer(f"{comment}\0".encode("utf-16-le"))
        raw.FPDFAnnot_SetStringValue(mark, b"Contents", ctypes.cast(text, raw.FPDF_WIDESTRING))
        raw.FPDFPage_CloseAnnot(mark)
    pdf.save(saved)
    pdf.close()
    return saved.getvalue()
