"""Tags the papers that pass a table's yes-or-no columns."""

from collections.abc import Sequence

from memoranda.assistant.tables.columns import NO, YES, Column
from memoranda.assistant.tables.table import Cell, Table
from memoranda.errors import InputError
from memoranda.evidence.claim import FAILED
from memoranda.memory.library.corrections import checked_tags
from memoranda.memory.memory import Memory
from memoranda.memory.reviews.versions import folded
from memoranda.text.clean import shortened


def checked_tag(tag: str, columns: Sequence[str], within: Sequence[str]) -> str:
    if not any(Column.named(name).kind == "yes/no" for name in columns):
        raise InputError("To tag the papers that pass, add a yes-or-no column, such as “randomised (yes/no)”.")
    if len(tags := checked_tags([tag])) != 1:
        raise InputError("Name one tag for the papers that pass.")
    if folded(tags[0]) in map(folded, within):
        raise InputError(f"The papers are chosen by {tag!r} already. Give those that pass another tag.")
    return tags[0]


def screen(memory: Memory, table: Table, tag: str) -> str:
    """A paper passes if each such cell is a yes that holds. It loses the tag if one is a no. Returns the tally."""
    questions = [name for name, column in table.kinds.items() if column.kind == "yes/no"]
    library = {entry.key: entry for entry in memory.documents.entries()}
    passed, failed, undecided = list[str](), list[str](), list[str]()
    for row in (row for row in table.rows if row.key in library):
        answers = {_answer(row.cells[name]) for name in questions}
        tagged = folded(tag) in map(folded, library[row.key].tags)
        (passed if answers == {YES} else failed if NO in answers else undecided).append(row.key)
        if answers == {YES} and not tagged:
            memory.documents.edit(row.key, add_tags=[tag])
        elif NO in answers and tagged:
            memory.documents.edit(row.key, remove_tags=[tag])
    tally = f"Passed, and tagged {tag}: {len(passed)}. Did not pass: {len(failed)}."
    return tally + f" Undecided, and left as they were: {shortened(', '.join(undecided), 400)}." * bool(undecided)


def _answer(cell: Cell) -> str | None:
    return None if cell.verdict in FAILED else cell.value
