"""Whether a file is the one that a stored text was read from. Formats 1 and 2 kept no hash of most files."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from functools import cached_property

from memoranda.documents.formats import is_pdf
from memoranda.errors import InputError
from memoranda.memory.files.contents import texts_in
from memoranda.memory.importers.formats.document import content_of, file_hash
from memoranda.memory.library.card import Card
from memoranda.memory.library.sameness import squeezed
from memoranda.memory.types import Turn
from memoranda.text.words import words


class Candidate:
    """A file, which may be held against many cards."""

    def __init__(self, data: bytes) -> None:
        self._data, self._hash = data, file_hash(data)

    def gave(self, card: Card, turns: Sequence[Turn], read_now: Sequence[str] = ()) -> bool:
        """`read_now` is the file's text by today's reader, which the last test needs."""
        if card.file_hash or card.content == self._hash:  # a scan's content was its hash
            return self._hash in (card.file_hash, card.content)
        if is_pdf(self._data[:1024]):  # by the pages that are left, since some may have been forgotten
            return card.form == "pdf" and all(
                self._pages.get(turn.checked.get("page")) == _bare(turn.text) for turn in turns
            )
        if card.content == content_of([self._data.decode("utf-8-sig", "replace")], card.name):
            return True
        # Word and HTML were put into words by a reader that is gone. Each of those words must still be in the file,
        # which may say little more: a better reader finds some that the old one missed.
        if not card.name.lower().endswith((".docx", ".html", ".htm", ".ipynb")):
            return False
        old, new = _words(turn.text for turn in turns), _words(read_now)
        return len(new - old) <= len(new) / 3 and all(squeezed(word) in self._letters for word in old - new)

    @cached_property
    def _pages(self) -> dict[int | None, str]:
        from memoranda.documents.pdf.opening import opened  # PDFium is slow to load

        pages: dict[int | None, str] = {}
        with suppress(InputError), opened(self._data) as pdf:
            for index in range(len(pdf)):
                with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                    pages[index + 1] = _bare(layer.get_text_range(errors="replace"))
        return pages

    @cached_property
    def _letters(self) -> str:
        return squeezed(" ".join(texts_in(self._data)))


def _words(texts: Iterable[str]) -> set[str]:
    """Short numbers are left out where they start a line, since a reader may have counted a list's items."""
    lines = (re.sub(r"^\W*\d{1,3}[.)]\s", "", line) for text in texts for line in text.lower().splitlines())
    return {word for line in lines for word in words(line)}


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text))
