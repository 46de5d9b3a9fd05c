"""A document as data. Each writer escapes all of it for its own format, so no text can become markup."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, zip_longest
from typing import Literal

from memoranda.text.clean import printable

Style = Literal[
    "", "bold", "italic", "code", "math", "link", "citation", "flag", "raised", "lowered", "capitals", "footnote"
]
Kind = Literal[
    "title", "heading", "subheading", "paragraph", "note", "bullet", "numbered", "code", "table", "reference", "quote"
]


@dataclass(frozen=True)
class Cite:
    number: int  # of the work
    pages: tuple[int, ...] = ()
    named: bool = False  # the sentence has just named its authors


@dataclass(frozen=True)
class Span:
    text: str  # of a link, its address
    style: Style = ""
    number: int | None = None  # of the reference that a citation names
    quotes: tuple[int, ...] = ()  # of a citation, as it is stored: places in the report's sources
    comment: str = ""  # neighbours with the same one share it
    parts: tuple["Span", ...] = ()  # a citation or footnote as a citation style sets it
    cites: tuple[Cite, ...] = ()  # what `parts` stand for


Line = list[Span]


@dataclass(frozen=True)
class Block:
    kind: Kind
    spans: Line = field(default_factory=list)  # of a table, its caption
    rows: list[list[Line]] = field(default_factory=list)  # of a table; the first is its head
    number: int | None = None  # of a reference, a table, or an item in a numbered list
    label: str = ""  # what stands before a reference, such as "[1]"

    @property
    def lines(self) -> list[Line]:
        return [self.spans, *(cell for row in self.rows for cell in row)]

    def with_lines(self, change: Callable[[Line], Line]) -> "Block":
        """In the order of `lines`."""
        return replace(self, spans=change(self.spans), rows=[list(map(change, row)) for row in self.rows])


def block(kind: Kind, text: str) -> Block:
    return Block(kind, [Span(text)])


def text_of(line: Line) -> str:
    return "".join(span.text for span in line)


def page_ranges(pages: Sequence[int]) -> str:
    runs = ([page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def between(line: Line, start: int, stop: int) -> Iterator[Span]:
    """A stretch of the line's text."""
    place = 0
    for span in line:
        if text := span.text[max(start - place, 0) : max(stop - place, 0)]:
            yield replace(span, text=text)
        place += len(span.text)


def commented(line: Line, start: int, stop: int, comment: str) -> Line:
    """With a comment on a stretch of its text. Each line of the comment is a paragraph."""
    inside = (replace(span, comment=f"{span.comment}\n{comment}".strip()) for span in between(line, start, stop))
    return [*between(line, 0, start), *inside, *between(line, stop, len(text_of(line)))]


def shown(text: str) -> str:
    """On one line, without what could act on a terminal or is refused in XML."""
    return clean(text).replace("\n", " ").replace("\t", " ")


def clean(text: str) -> str:
    return printable(text).replace("\ufffe", "").replace("\uffff", "")


def is_link(span: Span) -> bool:
    return span.style == "link" and span.text.startswith(("http://", "https://"))


def formula_of(span: Span) -> tuple[str, bool]:
    """Its TeX, and whether it is to stand on a line of its own."""
    text = shown(span.text)
    width = 2 if text.startswith(("$$", "\\")) else 1
    return text[width:-width].strip(), text.startswith(("$$", "\\["))


def column_shares(table: Block) -> list[float]:
    """Of the page's width. A column needs room for its longest word, and gains some with more text."""
    needs = []
    for column in zip_longest(*table.rows, fillvalue=[]):
        texts = ["".join("1" if span.style == "footnote" else span.text for span in cell) for cell in column]
        longest = max((len(word) for text in texts for word in text.split()), default=0)
        needs.append(3 + min(longest, 20) + min(max(map(len, texts)), 150) / 5)
    return [need / sum(needs) for need in needs]
