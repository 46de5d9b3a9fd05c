"""Evidence as plain sentences, for models that lose their way in a table or among statistics."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from memoranda.assistant.judging.case import CONVERSATION, Exhibit
from memoranda.assistant.judging.statistics import in_words
from memoranda.text.quote_match import RULE_ROW

_BAR = re.compile(r"(?<!\\)\|")
_P_COLUMN = re.compile(r"(?i)\W*p(?:[- ]?val\w*)?\W*")
_AUTHOR = re.compile(r"[^\W\d]{2,}(?=.* \d{4}[a-z]?\b)")  # of a label such as "Soler 2014, p. 4"


def as_prose(evidence: Sequence[Exhibit], claim: str) -> str:
    sentences = dict.fromkeys(sentence for each in evidence for sentence in _sentences(each, claim))
    return in_words(" ".join(sentences), claim)


def _sentences(exhibit: Exhibit, claim: str) -> Iterator[str]:
    if exhibit.source == CONVERSATION:
        yield f"You said: “{exhibit.text}”"  # an answer says "your" where its evidence says "my"
        return
    if (author := _AUTHOR.match(exhibit.source)) and re.search(rf"\b{author[0]}\b", claim):
        yield f"The study by {exhibit.source.partition(',')[0]} reports this."
    lines = [line for line in f"{exhibit.context}\n{exhibit.text}".split("\n") if line and not RULE_ROW.fullmatch(line)]
    heads = _heads([line for line in exhibit.context.split("\n") if line in lines and line.startswith("|")])
    for line in lines:
        if not (heads and line.startswith("|")):
            yield line if line[-1] in ".!?。|" else f"{line}."
        elif line not in exhibit.context:
            yield _row(heads, _cells(line))


def _heads(rows: Sequence[str]) -> list[str]:
    """A head above others may span the empty cells to its right."""
    levels = [_cells(row) for row in rows]
    for level in levels[:-1]:
        for at in range(2, len(level)):
            level[at] = level[at] or level[at - 1]
    return [" ".join(filter(None, column)) for column in zip_longest(*levels, fillvalue="")]


def _row(heads: Sequence[str], cells: Sequence[str]) -> str:
    """Each value beside its head. A row that was cut, so that its cells can't be placed, stays as it is."""
    if len(cells) != len(heads):
        return " | ".join(cells)
    return "; ".join(_cell(head, cell) for head, cell in zip(heads, cells, strict=True) if cell) + "."


def _cell(head: str, cell: str) -> str:
    if _P_COLUMN.fullmatch(head):
        return f"p {cell}" if cell[0] in "<>≤≥=" else f"p = {cell}"
    return f"{head}: {cell}" if head else cell


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in _BAR.split(row.removeprefix("|").removesuffix("|"))]
