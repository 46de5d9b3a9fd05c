"""A page as it is printed, for a model or a person to look at."""

import io
from contextlib import closing

from memoranda.documents.pdf.opening import opened
from memoranda.errors import InputError

_PIXELS = 1600  # along the longer side, whatever the paper: a figure's 6-point labels are legible on A4


def page_picture(data: bytes, number: int) -> bytes:
    """A PNG of the page, counted from 1, of the PDF whose bytes are `data`."""
    try:
        with opened(data) as pdf:
            if not 1 <= number <= len(pdf):
                raise InputError(f"has no page {number}: its last page is {len(pdf)}.")
            with closing(pdf[number - 1]) as page:
                picture = page.render(scale=_PIXELS / max(page.get_size())).to_pil().convert("RGB")
    except InputError as error:
        raise InputError(f"The file {error}") from error
    png = io.BytesIO()
    picture.save(png, "PNG")
    return png.getvalue()
