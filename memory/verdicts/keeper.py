"""Kept verdicts in `forget` and in an export."""

from collections.abc import Collection, Iterator
from typing import Any

from pydantic import TypeAdapter

from memoranda.memory.keeper import Going, Keeper
from memoranda.memory.library.card import work_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.verdicts import StoredVerdict
from memoranda.memory.types import Held
from memoranda.text.jsonable import plain

_ALL = "verdicts"  # they are one row of the preview


class VerdictKeeper(Keeper):
    line_type = "verdict"

    def find(self, tx: Transaction, going: Going) -> Iterator[Held]:
        if count := sum(bool(each.claim) for each in _going(tx, going)):
            text = f"Verdicts that hold the text or rest on it: {count:,}."
            yield Held("set of verdicts", _ALL, "what `check` and `revisit` kept", text, (*going.turns, *going.cut))

    def erase(self, tx: Transaction, ids: Collection[str], going: Going) -> None:
        gone = [each.id for each in _going(tx, going) if ids or not each.claim]
        tx.tombstones.add(gone)  # or an earlier export would bring them back
        tx.verdicts.remove(gone)

    def lines(self, tx: Transaction) -> Iterator[dict[str, Any]]:
        return map(plain, tx.verdicts.all())

    def restore(self, tx: Transaction, line: dict[str, Any]) -> None:
        """Only the owner's file may say what the judge has ruled."""
        stored = TypeAdapter(StoredVerdict).validate_python(line)
        if tx.user is None and not tx.tombstones.among([stored.id]):
            tx.verdicts.put([stored])


def _going(tx: Transaction, going: Going) -> list[StoredVerdict]:
    stored = tx.verdicts.all()
    works = {work: work_of(tx, work) for work in {work for each in stored for work in each.works}}
    losing = {*going.losing, *(work for work, card in works.items() if card and card.session in going.losing)}
    return [
        each
        for each in stored
        if losing.intersection(each.works) or any(map(going.holds, (each.claim, each.reason, each.quote)))
    ]
