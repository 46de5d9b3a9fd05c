"""The turns that formats 1 and 2 may have made of a file. Only hashes are compared, so a wrong guess is harmless."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import combinations, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from memoranda.documents.pdf.opening import opened
from memoranda.memory.importers.parsing.timestamps import date_or_none
from memoranda.text.clean import storable

_SECTION = 4000  # characters
_BOUNDARIES = [re.compile(pattern) for pattern in (r"\n(?=#{1,6} )", r"\n\n", r"\n", r"[.!?] |[。！？]", r"\s")]
_TABLE = re.compile(r"(?:^[^\n|]*+\|.*(?:\n|\Z)){3,}", re.M)
_REFERENCES = re.compile(r"^[#*\d. ]{0,8}(?:references|bibliograph|works cited|literatur).{0,15}$", re.I | re.M)
_PARTS = re.compile(rf"{_REFERENCES.pattern}|^(?:acknowledge?ments?|appendix|methods)\b.{{0,60}}$", re.I | re.M)
_DATE = re.compile(r"\s*--- *\n(?:.*\n){0,100}?date:(.*)", re.I)
_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_. ]?)(0[1-9]|1[0-2])\2([0-3]\d)")
_BROKEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
_BREAK = re.compile(rf"{_BROKEN}|(?<=[^\W\d_]{{2}})[-‐\xad]\n(?=[^\W\d_])")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MOST_EDGES = 6  # that may or may not have been cuts
_MOST_HEADS = 3  # lines of a running head
_MOST_GUESSES = 20_000  # at the sections of a note that was edited since


class Old(NamedTuple):
    text: str
    page: int | None = None
    time: float | None = None


def plain_text(data: bytes, name: str) -> str | None:
    """If they stored the file as it is."""
    if PurePosixPath(name).suffix.lower() not in ("", ".html", ".htm", ".xhtml", ".ipynb") and b"\0" not in data:
        with suppress(UnicodeError):
            return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    return None


def date_in(name: str) -> str:
    return "".join(found.group(1, 3, 4)) if (found := _DATE_IN_NAME.search(name)) else ""


def sections(text: str, *, edited: bool) -> Iterator[Old]:
    """With `edited`, any run of lines may have been one."""
    at = date_or_none(stated[1].strip().strip("\"'")) if (stated := _DATE.match(text)) else None
    # Format 2 first set long tables and the reference list apart.
    edges = {0, len(text), *(heading.start() for heading in _REFERENCES.finditer(text))}
    edges.update(edge for table in _TABLE.finditer(text) if len(table[0]) > 300 for edge in table.span())
    parts = {text, *(text[start:stop] for start, stop in combinations(sorted(edges)[:_MOST_EDGES], 2))}
    parts.update(text[start:stop] for start, stop in pairwise(sorted(edges)))
    guesses = {section for part in parts for section in _cut(part)}
    lines = [0, *(end.end() for end in re.finditer(r"\n+|\Z", text))]
    guesses.update(text[:stop] for stop in lines if stop <= _SECTION)
    for first, start in enumerate(lines if edited else ()):
        if len(guesses) < _MOST_GUESSES:
            guesses.update(text[start:stop] for stop in lines[first : first + 200] if stop - start <= _SECTION)
    return (
        Old(each, time=at.timestamp() if at else None)
        for each in {guess.lstrip("\n").rstrip() for guess in guesses}
        if each
    )


def pages(data: bytes) -> Iterator[Old]:
    """Format 1 kept PDFium's text. Format 2 mended it, so there only a paper's plainer pages can be guessed."""
    with opened(data) as pdf:
        texts = []
        for index in range(len(pdf)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                texts.append(layer.get_text_range(errors="replace").replace("\r\n", "\n"))
    lines = [[cleaned for line in text.split("\n") if (cleaned := _cleaned(line))] for text in texts]
    recurring = Counter(shape for page in lines for shape in {_shape(line) for line in page})
    seen = set(re.findall(r"\w+-\w+", " ".join(texts).lower()))
    for number, (text, page) in enumerate(zip(texts, lines, strict=True), 1):
        yield Old(storable(text.replace(_BROKEN, "-\n")), number)
        margins = {*page[: 2 * _MOST_HEADS], *page[-2 * _MOST_HEADS :]}
        heads = [line for line in sorted(margins) if recurring[_shape(line)] > 1]
        heads = sorted(heads, key=lambda line: -recurring[_shape(line)])[: 2 * _MOST_HEADS]
        drops = (drop for count in range(len(heads) + 1) for drop in combinations(heads, count))
        bodies = {"\n".join(line for line in page if line not in drop) for drop in drops}
        for mended in (each for body in bodies for each in _unbroken(body, seen)):
            edges = [0, *(heading.start() for heading in _PARTS.finditer(mended)), len(mended)][:_MOST_EDGES]
            yield from (Old(mended[start:stop].strip(), number) for start, stop in combinations(edges, 2))


def _cleaned(line: str) -> str:
    return _UNPRINTABLE.sub("", _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), line)).strip()


def _shape(line: str) -> str:
    return re.sub(r"[\d\s]+", "", line)


def _unbroken(text: str, seen: set[str]) -> Iterator[str]:
    """A word that a line's end broke kept its hyphen if the paper has it so elsewhere, and now and then if not."""
    first, *rest = _BREAK.split(text)
    halves = (
        re.split(r"\W", one[-40:])[-1] + "-" + re.split(r"\W", other[:40])[0] for one, other in pairwise([first, *rest])
    )
    hyphens = [word.lower() in seen for word in halves]
    for odd in range(-1, len(rest)):
        yield first + "".join(
            "-" * (hyphen or at == odd) + part for at, (hyphen, part) in enumerate(zip(hyphens, rest, strict=True))
        )


def _cut(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        stop = start + _SECTION
        for boundary in _BOUNDARIES if stop < len(text) else ():
            if cuts := list(boundary.finditer(text, start + _SECTION // 3, stop)):
                stop = cuts[-1].end()
                break
        yield text[start:stop]
        start = stop
