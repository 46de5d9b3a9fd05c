"""One request that asks a paper for its cells, and the check of the reply against the paper."""

import re
from collections.abc import Sequence

from pydantic import ConfigDict, Field

from memoranda.assistant.context.fencing import quote
from memoranda.assistant.context.layers import prompt
from memoranda.assistant.decision import TEXT, MistakeError, OfferedQuote, Shape, object_of, read_reply
from memoranda.assistant.models.protocol import Message, Reply, Request
from memoranda.assistant.tables.cells import Paper, folded
from memoranda.assistant.tables.table import NOT_STATED, Cell
from memoranda.documents.read import Page
from memoranda.errors import InputError
from memoranda.evidence.check.claims import Known, check
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import FROM_A_FIGURE, Citation
from memoranda.evidence.claim import Claim
from memoranda.evidence.pager import joined
from memoranda.evidence.passage import Passage
from memoranda.evidence.select import select
from memoranda.memory.citations.current import citing
from memoranda.text.clean import shortened
from memoranda.text.markers import without_markers
from memoranda.text.tokens import count_tokens

_LABELS = 20  # tokens around a stretch of the paper
_LEAST_ROOM = 400
_OVERVIEW = "Summarise this paper"
_ROUND = str.maketrans("[]", "()")
_VALUE_CHARACTERS = 1_000
_QUOTE_CHARACTERS = 3_000
_SAYS_NOTHING = re.compile(r"(?:not (?:stated|reported|mentioned|specified|given)|n/a)?\.?", re.IGNORECASE)


class _Answer(Shape):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    column: str = ""
    quote: str = ""
    value: str = ""


class _Answers(Shape):
    """A server that doesn't enforce the schema may give a list, or an ordinary answer."""

    cells: dict[str, _Answer] | list[_Answer] = Field(default_factory=list)
    final_answer: str = ""
    citations: list[OfferedQuote] = Field(default_factory=list)

    def named(self, columns: Sequence[str]) -> dict[str, _Answer]:
        if isinstance(self.cells, dict):
            return self.cells
        if self.final_answer and len(columns) == 1 and not self.cells:
            words = self.citations[0].quote if self.citations else ""
            return {columns[0]: _Answer(value=without_markers(self.final_answer), quote=words)}
        named = {cell.column: cell for cell in self.cells}
        in_order = len(self.cells) == len(columns) and set(map(folded, named)).isdisjoint(map(folded, columns))
        return dict(zip(columns, self.cells, strict=True)) if in_order else named


def room_for_paper(columns: Sequence[str], context_tokens: int) -> int:
    room = context_tokens - count_tokens(prompt("tabulate")) - count_tokens("\n- ".join(columns)) - 100
    if room < _LEAST_ROOM:
        raise InputError("The columns leave no room for a paper in the context. Ask fewer, or raise context_tokens.")
    return room


class Extraction:
    def __init__(self, paper: Paper, columns: Sequence[str], room: int) -> None:
        self._paper, self._columns = paper, columns
        self._shown = _chosen(paper.pages, columns, room)
        self._whole = [each.text for each in self._shown] == [page.text for page in paper.pages]
        self._text = CitedText(paper.pages)

    def request(self) -> Request:
        cell = object_of({"quote": TEXT, "value": TEXT})
        schema = object_of({"cells": object_of(dict.fromkeys(self._columns, cell))})
        text = "\n".join(quote(each.shown, page=each.page, section=each.section) for each in self._shown)
        listed = "\n".join(f"- {column}" for column in self._columns)
        heading = "The paper" if self._whole else "Passages of the paper"
        title = quote(shortened(self._paper.entry.title, 200))
        message = Message("user", f"# Title\n{title}\n\n# {heading}\n{text}\n\n# Columns\n{listed}")
        return Request(prompt("tabulate"), [message], schema)

    def cells(self, reply: Reply) -> dict[str, tuple[Cell, Claim]]:
        """A column that the reply leaves out is left out. Raises MistakeError."""
        named = {folded(name): answer for name, answer in read_reply(reply, _Answers).named(self._columns).items()}
        if cells := {
            name: self._checked(name, answer) for name in self._columns if (answer := named.get(folded(name)))
        }:
            return cells
        raise MistakeError("it has none of the columns")

    def _checked(self, column: str, answer: _Answer) -> tuple[Cell, Claim]:
        value, entry = shortened(answer.value, _VALUE_CHARACTERS), self._paper.entry
        if _SAYS_NOTHING.fullmatch(value):
            note = None if self._whole else "Only the likeliest passages fitted the model's context."
            note = note if entry.has_text else "The library holds only this paper's reference and abstract."
            return Cell(NOT_STATED, note=note), Claim(NOT_STATED)
        # Rows of a table keep their lines.
        lines = answer.quote.split("\n") if "|" in answer.quote else [answer.quote]
        words = "\n".join(filter(None, (shortened(line, _QUOTE_CHARACTERS) for line in lines)))[:_QUOTE_CHARACTERS]
        if not words:
            return Cell(value, note="The model gave no quote."), Claim(value)
        cited = citing(entry, self._text.checked(Citation("1", quote=words)))
        if not cited.stands:
            return Cell(value, words, note="The quote is not in the paper."), Claim(value)
        # A cell has no markers: brackets in it hold an interval, or the paper's own references.
        claim = check(Claim(value.translate(_ROUND), [cited]), Known([column]))
        note = f"Unchecked: {'; '.join(claim.faults)}." if claim.faults else None
        note = f"{FROM_A_FIGURE.capitalize()}." if cited.figure else note
        return Cell(value, words, cited.page, cited.verified, note, cited.figure), claim


def _chosen(pages: list[Page], columns: Sequence[str], room: int) -> list[Passage]:
    """All of the paper if it fits. Else the best passages on what it is about and on each column, in its order."""
    left = room
    if all((left := left - count_tokens(page.text) - _LABELS) >= 0 for page in pages):
        return [Passage(page.text, page.number) for page in pages]
    budget = room
    while True:  # the labels take room too, and how much depends on what is chosen
        shown = [each for run in joined(select([*columns, _OVERVIEW], pages, budget), pages) for each in run]
        if (over := sum(count_tokens(f"{each.section} {each.shown}") + _LABELS for each in shown) - room) <= 0:
            return shown
        budget -= max(min(over, budget // 3), room // 20)
