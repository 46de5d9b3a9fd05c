"""A page's picture."""

import io

import pytest
from PIL import Image

from memoranda.documents.pdf.pictures import page_picture
from memoranda.errors import InputError
from support.pdf import make_pdf


@pytest.mark.parametrize("paper", [b"612 792", b"14000 9000"])
def test_the_picture_is_of_that_page_at_a_bounded_size(paper):
    data = make_pdf("A few words", "").replace(b"612 792", paper)
    words, block = (Image.open(io.BytesIO(page_picture(data, number))) for number in (1, 2))
    assert words.format == "PNG" and 1600 <= max(words.size) <= 1601
    assert block.convert("L").histogram()[0] > words.convert("L").histogram()[0]


@pytest.mark.parametrize("number", [0, -1, 3])
def test_a_page_that_is_not_there(number):
    with pytest.raises(InputError, match=f"no page {number}: its last page is 2"):
        page_picture(make_pdf("One", "Two"), number)


def test_a_damaged_file():
    with pytest.raises(InputError, match="damaged"):
        page_picture(b"%PDF-1.4 and no more", 1)
