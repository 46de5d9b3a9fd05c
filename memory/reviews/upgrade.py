"""Gives ids to the tables and reports of formats 1 and 2, in a store that is opened and in an imported export."""

from collections.abc import Collection
from typing import Any

from memoranda.memory.library.card import all_cards
from memoranda.memory.record.editions import new_id
from memoranda.memory.record.record import Transaction
from memoranda.memory.reviews.cells import CellBook
from memoranda.memory.reviews.old_reports import todays_blocks
from memoranda.memory.reviews.versions import Layout, edition_for, folded, title_for
from memoranda.memory.types import Turn
from memoranda.text.jsonable import plain


def give_ids(tx: Transaction, ids: Collection[str] | None = None) -> None:
    """To these turns, or all. Their citations and cells must point to their works by now."""
    if ids is None:
        ids = {turn.id for name in ("research", "table") for turn in tx.turns.with_detail(name)}
    turns = [turn for turn in tx.turns.with_ids(ids) if "edition" not in turn.details]
    for turn in turns:
        tx.editions.file(turn.id, turn.details)
        if turn.checked.get("research") == "report":
            _give_report(tx, turn)
    if requests := [turn for turn in turns if turn.checked.get("table") == "request"]:
        book = CellBook(tx)
        for turn in requests:
            _give_table(tx, turn, book)


def _give_report(tx: Transaction, turn: Turn) -> None:
    earlier = tx.turns.of(turn.session)
    earlier = earlier[: [each.id for each in earlier].index(turn.id)]
    asked = next((each for each in reversed(earlier) if each.checked.get("research") == "topic"), None)
    report: dict[str, Any] = {"title": turn.text.partition("\n")[0].lstrip("# "), **turn.checked.get("report", {})}
    report["blocks"] = todays_blocks(report.get("blocks"), turn.text, turn.checked.get("sources", []))
    report.pop("references", None)
    report["topic"] = asked.text if asked else report["title"]
    edition = {"id": new_id("report", (asked or turn).id), "version": 1}
    _store(tx, turn, report=report, within=asked.checked.get("within", []) if asked else [], edition=edition)


def _give_table(tx: Transaction, request: Turn, book: CellBook) -> None:
    """Its request read "Tabulate COLUMN; COLUMN in NAME, NAME", and only the cells that it lacked point to it."""
    asked, _, named = request.text.removeprefix("Tabulate ").rpartition(" in ")
    own = [(work, cell) for work, cell in book if any(request.id in t.checked.get("uses", ()) for t in cell.answers)]
    if not own:
        return
    columns, within = _columns(asked, {folded(cell.column) for _, cell in book}), named.split(", ")
    columns += dict.fromkeys(cell.column for _, cell in own if folded(cell.column) not in map(folded, columns))
    names = set(map(folded, within))
    chosen = (card for card in all_cards(tx) if names & set(map(folded, [card.key, *card.aliases, *card.tags])))
    works = [card.session for card in chosen if any(book.cell(card.session, name).answers for name in columns)]
    layout = Layout(title_for(columns, within), columns, within, list(dict.fromkeys([*works, *(w for w, _ in own)])))
    id, last, _ = edition_for(tx, layout) or (new_id("table", request.id), 0, None)
    _store(tx, request, layout=plain(layout), edition={"id": id, "version": last + 1})


def _columns(asked: str, known: Collection[str]) -> list[str]:
    """A column's own name may hold a semicolon."""
    columns, begun = [], []
    for part in asked.split("; "):
        begun.append(part)
        if name := next((n for at in range(len(begun)) if folded(n := "; ".join(begun[at:])) in known), None):
            columns.append(name)
            begun = []
    return columns


def _store(tx: Transaction, turn: Turn, **more: Any) -> None:
    tx.turns.set_details(turn.id, details := {**turn.details, **more})
    tx.editions.file(turn.id, details)
