"""Which turns make up a table or report, for `forget`."""

from collections.abc import Collection, Iterator, Sequence

from memoranda.memory.citations.current import Current
from memoranda.memory.record.editions import Kind, kind_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.reviews.cells import CellBook
from memoranda.memory.reviews.versions import Layout, Version, latest_versions, versions_of
from memoranda.memory.types import Turn
from memoranda.text.clean import shortened

_KINDS: tuple[Kind, ...] = ("report", "table")
_TITLE_CHARACTERS = 120


def turns_of(tx: Transaction, id: str) -> list[Turn]:
    """Every version, with the work that led to it, or with the cells that no other table shows."""
    if not (kind := kind_of(id)) or not (editions := tx.editions.all(kind, id)):
        return []
    versions = tx.turns.with_ids([each.turn for each in editions])
    if kind == "report":
        return tx.turns.with_ids({each.id for version in versions for each in _work_behind(tx, version)})
    book = CellBook(tx)
    others = (other for other in latest_versions(tx, "table") if other.id != id)
    shared = {turn for other in others for turn in _cell_turns(tx, book, versions_of(tx, "table", other.id))}
    return versions + tx.turns.with_ids(_cell_turns(tx, book, versions_of(tx, "table", id)) - shared)


def turns_of_table(tx: Transaction, id: str) -> list[Turn]:
    """Those that its last version shows."""
    last = versions_of(tx, "table", id)[-1:]
    return [last[0].turn, *tx.turns.with_ids(_cell_turns(tx, CellBook(tx), last))]


def later_versions(tx: Transaction, turns: Sequence[Turn]) -> list[Turn]:
    """Those of the reports that began among `turns`. A revision repeats its report, however it is worded."""
    going, firsts = {turn.id for turn in turns}, {each.id: each.turn for each in reversed(tx.editions.all("report"))}
    return [turn for id, first in firsts.items() if first in going for turn in turns_of(tx, id) if turn.id not in going]


def named_losses(tx: Transaction, going: Collection[str]) -> Iterator[str]:
    """For the first line of a preview: each table and report that loses a version, or a table that loses cells."""
    cells = {each.turn for each in tx.editions.all("cell") if each.turn in going}
    book, unnamed = CellBook(tx) if cells else None, set(cells)
    for kind in _KINDS:
        editions = tx.editions.all(kind)
        touched = (each.id for each in editions if each.turn in going or (kind == "table" and cells))
        for id in dict.fromkeys(touched):
            versions = versions_of(tx, kind, id)
            name = f"the {kind} “{shortened(versions[-1].title, _TITLE_CHARACTERS)}”"
            gone = [str(each.number) for each in versions if each.turn.id in going]
            lost = cells & _cell_turns(tx, book, versions) if book and kind == "table" else set()
            unnamed -= lost
            if len(gone) == len(versions):
                yield name + {1: "", 2: " (both versions)"}.get(len(gone), f" (all {len(gone)} versions)")
                continue
            if gone:
                yield f"version{'s' * bool(gone[1:])} {', '.join(gone)} of {name}"
            elif kind == "report":
                yield f"an unfinished draft of {name}"
            if lost:
                yield f"{_cells(len(lost))} of {name}"
    if unnamed:
        yield f"{_cells(len(unnamed))} of an earlier table"


def _cells(count: int) -> str:
    return f"{count:,} cell{'s' * (count > 1)}"


def _cell_turns(tx: Transaction, book: CellBook, versions: Sequence[Version]) -> set[str]:
    current, turns = Current(tx), set[str]()
    for layout in (Layout.of(each.turn) for each in versions):
        for work in (entry.session if (entry := current.work(each)) else each for each in layout.read):
            for cell in (book.cell(work, column) for column in layout.columns):
                turns.update(cell.notes, (turn.id for turn in cell.answers), (fact.turn for fact, _ in cell.sayings))
    return turns


def _work_behind(tx: Transaction, version: Turn) -> list[Turn]:
    """From its topic or instruction up to itself."""
    work: list[Turn] = []
    for turn in tx.turns.of(version.session):
        if stage := turn.checked.get("research"):
            work = [turn] if stage in ("topic", "revision") else [*work, turn]
        if turn.id == version.id:
            break
    return [*work, version]
