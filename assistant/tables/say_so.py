"""Whether a correction that a model passes on is the user's own. A page or a paper can't put words in their message."""

import re

from memoranda.assistant.tables.columns import NO, YES, Column
from memoranda.assistant.tables.table import Row
from memoranda.text.statements import statement
from memoranda.text.units import unit_at
from memoranda.text.words import stems

_TOKEN = re.compile(r"-?\d+(?:[.,]\d+)*|[^\W\d_]+|%")


def says_the_value(said: str, row: Row, column: str, value: str) -> bool:
    """All that is new in `value` is in the message, apart from the paper's name. "Hours, not minutes" will do."""
    for name in (row.key, *row.label.split()):
        said = re.sub(rf"(?i)\b{re.escape(name)}\b", " ", said, count=1)
    new = _tokens(value) - _tokens(row.cells[column].value or "")
    if value.strip().casefold() in (YES, NO) and not said.rstrip().endswith(("?", "？")):
        asked = {*stems(Column.named(column).question)} & {*stems(said)}
        if asked and statement(said).negated == (value.strip().casefold() == NO):
            return True
    return bool(new or _tokens(value)) and (new or _tokens(value)) <= _tokens(said)


def names_the_cell(said: str, row: Row, column: str) -> bool:
    """If it doesn't, or only asks, the user must approve."""
    terms, old = set(stems(said)), _tokens(row.cells[column].value or "") - {YES, NO}
    paper = row.key.casefold() in said.casefold() or not terms.isdisjoint(stems(row.label.split()[0]))
    asked = not terms.isdisjoint(stems(Column.named(column).question))
    only_asks = said.rstrip().endswith(("?", "？")) and not re.search(r"[.!:;] ", said)
    orders = re.search(r"(?i)\b(?:set|change|correct|fix|update)\b", said)
    return paper + asked + bool(old and old <= _tokens(said)) >= 2 and bool(orders or not only_asks)


def _tokens(text: str) -> set[object]:
    """A unit is the same however it is spelt."""
    found = _TOKEN.findall(text)
    return {unit if (unit := unit_at(each, 0)[0]) else each.casefold().replace(",", "") for each in found}
