"""Comments in a Word file, also in one of the user's own, which keeps all else as it was."""

from bisect import bisect_right
from collections.abc import Sequence
from copy import deepcopy
from io import BytesIO
from itertools import accumulate
from typing import Any
from unicodedata import normalize
from zipfile import BadZipFile

import docx
from docx.document import Document
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from memoranda.assistant.writers.blocks import clean
from memoranda.errors import InputError

_TEXTS = ".//w:r[not(ancestor::w:moveFrom or ancestor::w:txbxContent)]/w:t"
_ENDS = (40, 20)  # letters by which a sentence's start and end are known, when its middle reads differently
_NOT_FOUND = 200  # characters of the sentence that a comment with no place repeats


def add_comment(document: Document, runs: Sequence[Run], comment: str) -> None:
    document.add_comment(runs, clean(comment), author="memoranda", initials="m")


def with_comments(data: bytes, comments: Sequence[tuple[str, str]]) -> bytes:
    """Each sentence, in the order of the text, gets its comment. Only letters and digits need to match.

    One that isn't in the body, such as a footnote's, is named in a comment where the sentence before it ends.
    """
    try:
        document = docx.Document(BytesIO(data))
    except (BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise InputError("The draft can't be opened as a Word file.") from error
    texts = document.element.body.xpath(_TEXTS)
    starts = [0, *accumulate(len(text.text or "") for text in texts)]
    whole = "".join(text.text or "" for text in texts)
    places = [at for at, character in enumerate(whole) for _ in _letters(character)]
    if not places:
        return data
    letters, done, found = "".join(map(_letters, whole)), 0, []
    for sentence, comment in comments:
        if stretch := _find(_letters(sentence), letters, done) or _find(_letters(sentence), letters, 0):
            done = stretch[1]
        else:
            stretch, comment = (max(done - 1, 0), max(done, 1)), f"On “{sentence[:_NOT_FOUND]}”:\n{comment}"
        found.append((places[stretch[0]], places[stretch[1] - 1] + 1, comment))
    beginning = {}
    for place in sorted({place for start, stop, _ in found for place in (start, stop)}, reverse=True):
        if place < len(whole):
            at = bisect_right(starts, place) - 1
            beginning[place] = _run_from(texts[at], place - starts[at])
    runs = [text.getparent() for text in document.element.body.xpath(_TEXTS) if text.text]
    before = dict(zip(runs[1:], runs, strict=False))
    for start, stop, comment in found:
        ends = beginning[start], before.get(beginning.get(stop), runs[-1])
        add_comment(document, [Run(run, Paragraph(run.getparent(), document)) for run in ends], comment)
    document.save(file := BytesIO())
    return file.getvalue()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", text).casefold()))


def _find(sentence: str, letters: str, after: int) -> tuple[int, int] | None:
    if sentence and (start := letters.find(sentence, after)) >= 0:
        return start, start + len(sentence)
    for size in _ENDS if len(sentence) > min(_ENDS) else ():
        head, tail = sentence[:size], sentence[-size:]
        if (start := letters.find(head, after)) >= 0:
            end = letters.find(tail, start, start + 2 * len(sentence))
            return start, end + len(tail) if end >= 0 else start + len(head)
        if (end := letters.find(tail, after)) >= 0 and letters.count(tail) == 1:
            return end, end + len(tail)
    return None


def _run_from(text: Any, offset: int) -> Any:
    """Cuts the run in two, so that one begins at this place of its text."""
    run = text.getparent()
    if offset == 0 and text is run.find(qn("w:t")):
        return run
    later, place, whole = deepcopy(run), run.index(text), text.text
    for each in later[:place]:
        if each.tag != qn("w:rPr"):
            later.remove(each)
    del run[place + 1 :]
    for each, piece in ((text, whole[:offset]), (later.find(qn("w:t")), whole[offset:])):
        each.text = piece
        each.set(qn("xml:space"), "preserve")
    run.addnext(later)
    return later
