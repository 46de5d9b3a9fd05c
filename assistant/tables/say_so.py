"""Whether a correction that a model passes on is the user's own. A page or a paper can't put words in their message."""

import re
from typing import Literal

from memoranda.assistant.tables.columns import NO, YES, Column
from memoranda.assistant.tables.table import Row
from memoranda.text.statements import statement
from memoranda.text.units import unit_at
from memoranda.text.words import sentences, stems

_TOKEN = re.compile(r"-?\d+(?:[.,]\d+)*|[^\W\d_]+|%")
_ORDERS = re.compile(r"(?i)\b(?:set|change|correct|correction|fix|update|replace|put)\b")
_ASSERTS = re.compile(
    r"(?i)\b(?:wrong|should|not|actually|instead|mistake|typo|error|is|was|are|were|had)\b|n['’]t\b|="
)


def say_so(said: str, row: Row, column: str, value: str) -> Literal["given", "unclear", "none"]:
    """What the user's message gives for setting this cell to this value. Where it is unclear, they must approve."""
    terms, old = set(stems(said)), _tokens(row.cells[column].value or "") - {YES, NO}
    figures = {each for each in old if isinstance(each, str) and each[-1].isdigit()}
    has_old = bool(old) and (figures or old) <= _tokens(said)
    paper = row.key.casefold() in said.casefold() or not terms.isdisjoint(stems(row.label.split()[0]))
    signs = has_old + paper + (not terms.isdisjoint(stems(Column.named(column).question)))
    statements = " ".join(each for each in sentences(said) if not each.endswith(("?", "？")))
    corrects = bool(_ORDERS.search(said) or _ASSERTS.search(statements))
    if not _gives(said, row, column, value) or signs + corrects < 2:
        return "none"
    return "given" if corrects and (signs > 1 or has_old) else "unclear"


def _gives(said: str, row: Row, column: str, value: str) -> bool:
    """All that is new in `value` is in the message, apart from the paper's name. "Hours, not minutes" will do."""
    for name in (row.key, *row.label.split()):
        said = re.sub(rf"(?i)\b{re.escape(name)}\b", " ", said, count=1)
    if (answer := value.strip().casefold()) in (YES, NO) and not said.rstrip().endswith(("?", "？")):
        asked = {*stems(Column.named(column).question)} & {*stems(said)}
        if asked and statement(said).negated == (answer == NO):
            return True
    new = (_tokens(value) - _tokens(row.cells[column].value or "")) or _tokens(value)
    return bool(new) and new <= _tokens(said)


def _tokens(text: str) -> set[object]:
    """A unit is the same however it is spelt."""
    return {unit_at(each, 0)[0] or each.casefold().replace(",", "") for each in _TOKEN.findall(text)}
