"""The one way to open a PDF."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2

from memoranda.errors import InputError

_PDFIUM = threading.RLock()  # PDFium is not thread-safe, even on separate documents

logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it warns of bookmarks that are deeper than were asked for


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    """No other thread uses PDFium meanwhile. The message of its InputError is to follow the file's name."""
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            if pdf.get_formtype() == pypdfium2.raw.FORMTYPE_ACRO_FORM:
                pdf.init_forms()
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError("is an encrypted PDF. Save a copy without the password.") from error
        raise InputError("is a damaged PDF, or no PDF at all.") from error
