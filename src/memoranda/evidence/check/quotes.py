"""Where in its source a quote stands."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from memoranda.documents.document import Page
from memoranda.evidence.blocks import blocks_of
from memoranda.evidence.citation import Citation
from memoranda.evidence.passage import passages_of
from memoranda.text.quote_match import RULE_ROW, QuotablePages, contains_quote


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
        return replace(
            citation, verified=not figure, figure=figure, page=page.number, context=self._context(quote, place)
        )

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


def _is_in_a_figure(quote: str, page: str) -> bool:
    """The words inside a figure, such as the ticks of an axis, are in no order that says anything."""
    blocks = blocks_of(page, marked=True) if "[Figure" in page else ()
    return {block.kind for block in blocks if contains_quote(page[block.start : block.stop], quote)} == {"figure"}
