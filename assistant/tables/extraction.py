"""One request that asks a paper for its cells, and the check of the reply against the paper."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from pydantic import AliasChoices, ConfigDict, Field, field_validator

from memoranda.assistant.context.fencing import quote
from memoranda.assistant.context.layers import prompt
from memoranda.assistant.decision import TEXT, TEXTS, MistakeError, OfferedQuote, Shape, object_of, read_reply
from memoranda.assistant.models.protocol import Message, Reply, Request
from memoranda.assistant.tables.cells import Filling, Paper
from memoranda.assistant.tables.columns import NO, YES, Column
from memoranda.assistant.tables.stored import VALUE_CHARACTERS
from memoranda.assistant.tables.table import NOT_STATED
from memoranda.documents.read import Page
from memoranda.errors import InputError
from memoranda.evidence.check.claims import Known, check
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim
from memoranda.evidence.pager import joined
from memoranda.evidence.passage import Passage, passages_of
from memoranda.evidence.select import select
from memoranda.memory.citations.current import citing
from memoranda.memory.reviews.versions import folded
from memoranda.text.clean import shortened
from memoranda.text.markers import without_markers
from memoranda.text.tokens import count_tokens

Find = Callable[[str], list[str]]  # the paper's passages that recall ranks best for a question

_MOST_QUOTES = 4  # of a cell
_MEND = "Give each again: the value that the paper's words bear out, with those words, or “not stated”."
_LABELS = 20  # tokens around a stretch of the paper
_LEAST_ROOM = 400
_OVERVIEW = "Summarise this paper"
_ROUND = str.maketrans("[]", "()")
_QUOTE_CHARACTERS = 3_000
_SAYS_NOTHING = re.compile(r"(?:not (?:stated|reported|mentioned|specified|given)|n/a)?\.?", re.IGNORECASE)


class _Answer(Shape):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    column: str = ""
    quote: str = ""
    more_quotes: list[str] = Field(default_factory=list, validation_alias=AliasChoices("more_quotes", "quotes"))
    value: str = ""

    @field_validator("value", mode="before")
    @classmethod
    def _in_words(cls, value: object) -> object:
        return (YES if value else NO) if isinstance(value, bool) else value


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
    def __init__(self, paper: Paper, columns: Sequence[str], room: int, find: Find, *, small: bool = False) -> None:
        self._paper, self._small = paper, small
        self._shown = _chosen(paper.pages, [Column.named(name).question for name in columns], room, find)
        self._whole = [each.text for each in self._shown] == [page.text for page in paper.pages]
        self._text = CitedText(paper.pages)

    def request(self, columns: Sequence[str], failed: Mapping[str, Filling] | None = None) -> Request:
        """With `failed`, it is the second try at those."""
        schema = object_of({"cells": object_of({name: self._schema(Column.named(name)) for name in columns})})
        text = "\n".join(quote(each.shown, page=each.page, section=each.section) for each in self._shown)
        listed = "\n".join(f"- {column}" for column in columns)
        heading = "The paper" if self._whole else "Passages of the paper"
        heading = heading if self._paper.entry.has_text else "The paper's reference and abstract"
        title = quote(shortened(self._paper.entry.title, 200))
        parts = [f"# Title\n{title}", f"# {heading}\n{text}", f"# Columns\n{listed}"]
        if failed:
            lines = (f"{name}: {shortened(each.value, 200)} ({each.claim.status})" for name, each in failed.items())
            parts.append(f"# Your last values, which failed their check\n{quote(chr(10).join(lines))}\n{_MEND}")
        return Request(prompt("tabulate"), [Message("user", "\n\n".join(parts))], schema)

    def fillings(self, reply: Reply, columns: Sequence[str]) -> dict[str, Filling]:
        """A column that the reply leaves out is left out. Raises MistakeError."""
        named = {folded(name): answer for name, answer in read_reply(reply, _Answers).named(columns).items()}
        answers = (
            (each, named.get(folded(each.name), named.get(folded(each.question))))
            for each in map(Column.named, columns)
        )
        if fillings := {column.name: self._checked(column, answer) for column, answer in answers if answer}:
            return fillings
        raise MistakeError("it has none of the columns")

    def _schema(self, column: Column) -> dict[str, Any]:
        value = TEXT | {"enum": [*column.choices, NOT_STATED]} if column.choices else TEXT
        if self._small:
            return object_of({"quote": TEXT, "value": value})
        return object_of({"quote": TEXT, "more_quotes": TEXTS, "value": value}, "more_quotes")

    def _checked(self, column: Column, answer: _Answer) -> Filling:
        said, entry = shortened(answer.value, VALUE_CHARACTERS), self._paper.entry
        if _SAYS_NOTHING.fullmatch(said):
            note = None if self._whole else "Only the likeliest passages fitted the model's context."
            note = note if entry.has_text else "The library holds only this paper's reference and abstract."
            return Filling(NOT_STATED, Claim(NOT_STATED), note=note)
        value = column.fitted(said) or said
        # A cell has no markers: brackets in it hold an interval, or the paper's own references.
        claim = Claim(column.with_unit(value).translate(_ROUND), about=column.question)
        offered = list(dict.fromkeys(filter(None, map(_tidied, [answer.quote, *answer.more_quotes]))))[:_MOST_QUOTES]
        checked = (citing(entry, self._text.checked(Citation("1", quote=words))) for words in offered)
        if not (sources := [each for each in checked if each.stands]):
            reason = "the quote is not in the paper" if offered else "the model gave no quote"
            claim = replace(claim, verdict="unsupported", reason=reason)
            return Filling(value, claim, next(iter(offered), None), f"{reason.capitalize()}.")
        claim = check(replace(claim, sources=sources), Known([column.question, *column.choices]))
        if not (claim.failed or column.fitted(said)):
            claim = replace(claim, verdict="unsupported", reason=f"the column takes {column.takes}")
        return Filling(value, claim)


def _tidied(words: str) -> str:
    """Rows of a table keep their lines."""
    lines = words.split("\n") if "|" in words else [words]
    return "\n".join(filter(None, (shortened(line, _QUOTE_CHARACTERS) for line in lines)))[:_QUOTE_CHARACTERS]


def _chosen(pages: list[Page], questions: Sequence[str], room: int, find: Find) -> list[Passage]:
    """All of the paper if it fits. Else the best passages on what it is about and on each column, in its order."""
    left = room
    if all((left := left - count_tokens(page.text) - _LABELS) >= 0 for page in pages):
        return [Passage(page.text, page.number) for page in pages]
    passages, found, left = passages_of(pages), set[Passage](), room // 2
    by_text = {each.text: each for each in passages}
    for text in dict.fromkeys(text for turn in zip_longest(*map(find, questions)) for text in turn):
        if (each := by_text.get(text)) and (cost := count_tokens(f"{each.section} {each.shown}") + _LABELS) <= left:
            found.add(each)
            left -= cost
    budget = room
    while True:  # the labels take room too, and how much depends on what is chosen
        chosen = found.union(select([*questions, _OVERVIEW], pages, budget))
        shown = [each for run in joined([each for each in passages if each in chosen], pages) for each in run]
        if (over := sum(count_tokens(f"{each.section} {each.shown}") + _LABELS for each in shown) - room) <= 0:
            return shown
        budget -= max(min(over, budget // 3), room // 20)
