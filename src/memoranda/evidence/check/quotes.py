"""Where in its source a quote stands."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from memoranda.documents.document import Page
from memoranda.evidence.blocks import LINE, blocks_of
from memoranda.evidence.citation import Citation
from memoranda.evidence.passage import passages_of
from memoranda.evidence.sentences import sentence_spans
from memoranda.text.quote_match import RULE_ROW, QuotablePages, contains_quote

_TELLING_WORDS = 4
_AROUND_CHARACTERS = 1_000
_FIGURE = re.compile(r"^(?:\[Figure|(?i:fig|abb|scheme|chart|plate)\w*\.? ?\w?\d)", re.MULTILINE)
_LEANS_BACK = re.compile(r"(?:This|These|That|Those|It|Its|They|Their|He|She|Such|However|But|In contrast)\b")


class CitedText:
    """A source's pages, made ready once for any number of quotes."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages

    def holds(self, quote: str) -> bool:
        return self._place(quote) is not None

    def checked(self, citation: Citation) -> Citation:
        """With its verdict, and the page on which its quote starts."""
        if (place := self._place(citation.quote)) is None:
            return replace(citation, verified=False, page=None)
        page, quote = self._pages[place], citation.quote
        figure = _is_in_a_figure(quote, page.text)
        found = replace(citation, verified=not figure, figure=figure, page=page.number)
        return replace(found, context=self._context(quote, place), around=_around(quote, page.text))

    def has_a_picture(self, number: int) -> bool:
        """Whether that page has a figure, or is a scan with no text."""
        text = "".join(page.text for page in self._pages if page.number == number)
        return not text or bool(_FIGURE.search(text))

    @cached_property
    def _quotable(self) -> QuotablePages:
        return QuotablePages([page.text for page in self._pages])

    def _place(self, quote: str) -> int | None:
        return self._quotable.find(quote) if quote and self._pages else None

    def _context(self, quote: str, place: int) -> str:
        """A table's caption and header, which may be on the page before or after."""
        if not any(line.startswith("|") for line in self._pages[place].text.split("\n")):
            return ""
        first, row = max(place - 1, 0), quote.strip().split("\n")[-1]
        for passage in passages_of(self._pages[first : place + 2]):
            if passage.block == "table" and passage.part == place - first and contains_quote(passage.text, row):
                rule = RULE_ROW.search(passage.text)
                return f"{passage.context}\n{passage.text[: rule.start()] if rule else ''}".strip().replace(
                    "\n\n", "\n"
                )
        return ""


def _around(quote: str, page: str) -> str:
    """A quote can leave out the "no" before it. A sentence that opens with "this" brings the one before."""
    words = sorted(set(re.findall(r"\w+", quote)), key=len)[-_TELLING_WORDS:]
    likely = (block for block in re.split(r"\n\s*\n", page) if not words or any(word in block for word in words))
    block = next((block for block in likely if contains_quote(block, quote)), "")
    is_table = block.lstrip().startswith("|")
    spans = [line.span() for line in LINE.finditer(block)] if is_table else list(sentence_spans(block))
    if not spans:
        return ""
    last = bisect_left(spans, True, key=lambda span: contains_quote(block[: span[1]], quote))
    stop = spans[min(last, len(spans) - 1)][1]
    first = max(bisect_left(spans, True, key=lambda span: not contains_quote(block[span[0] : stop], quote)) - 1, 0)
    if first and not is_table and _LEANS_BACK.match(block, spans[first][0]):
        first -= 1
    whole = block[spans[first][0] : stop]
    return whole if len(quote) + 1 < len(whole) <= len(quote) + _AROUND_CHARACTERS else ""


def _is_in_a_figure(quote: str, page: str) -> bool:
    """The words inside a figure, such as the ticks of an axis, are in no order that says anything."""
    blocks = blocks_of(page, marked=True) if "[Figure" in page else ()
    return {block.kind for block in blocks if contains_quote(page[block.start : block.stop], quote)} == {"figure"}
