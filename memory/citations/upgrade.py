"""Gives the turns of formats 1 and 2 today's shapes, in a store that is opened and in an export that is imported."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from memoranda.documents.document import Page
from memoranda.evidence.citation import read_citations
from memoranda.memory.library.card import Card, cards_named, work_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Turn
from memoranda.text.jsonable import plain
from memoranda.text.quote_match import QuotablePages


def upgrade(tx: Transaction, ids: Collection[str] | None = None) -> None:
    """These turns, or all. The library must have its cards by now."""
    if ids is None:
        ids = {turn.id for name in ("sources", "steps", "research") for turn in tx.turns.with_detail(name)}
    versions: dict[str, str] = {}
    texts: dict[str, QuotablePages] = {}
    for turn in tx.turns.with_ids(ids):
        details: dict[str, Any] = dict(turn.details) | _of_a_research(turn)
        if steps := turn.checked.get("steps"):
            details["steps"] = [{"status": "ok" if step.get("ok") else "failed"} | step for step in steps]
        if sources := turn.checked.get("sources"):
            details["sources"] = [_citation(tx, each, texts) for each in sources]
        if (cell := turn.checked.get("cell")) and "work" not in cell:
            details["cell"] = _cell(tx, cell, turn.checked.get("read", []), versions)
        if details != turn.details:
            tx.turns.set_details(turn.id, details)


def _of_a_research(turn: Turn) -> dict[str, Any]:
    """Format 1 had these in the text alone."""
    stage = turn.checked.get("research")
    if stage in ("plan", "gaps") and "questions" not in turn.details:
        return {"questions": [line.removeprefix("- ") for line in turn.text.split("\n") if line.startswith("- ")]}
    if stage == "finding" and "question" not in turn.details:
        return {"question": turn.text.partition("\n\n")[0]}
    return {}


def _citation(tx: Transaction, stored: dict[str, Any], texts: dict[str, QuotablePages]) -> dict[str, Any]:
    if "work" in stored or not (read := read_citations([stored])):
        return stored
    old, reference = read[0], stored.get("reference")
    old = replace(old, retracted=isinstance(reference, dict) and reference.get("retracted") is True)
    # What it quoted says more than its key, which may have been changed since and given to another work.
    quoted = tx.turns.find(old.turn or old.url.removeprefix("memory:"))
    cards = [work_of(tx, session) for session in (old.stored, quoted.session if quoted else None) if session]
    cards += cards_named(tx, f"place:{old.url}") + (cards_named(tx, f"key:{old.key.casefold()}") if old.key else [])
    if card := next(filter(None, cards), None):
        if card.session not in texts:
            texts[card.session] = QuotablePages([page.text for page in _pages(tx, card)] or [""])
        version = card.entry().version if texts[card.session].find(old.quote) is not None else None
        old = replace(old, work=card.session, stored=old.stored or card.session, version=version)
    elif old.key:  # its work is gone
        old = replace(old, work=old.stored or f"key:{old.key}")
    return stored | plain(old) if old.work or old.retracted else stored


def _cell(tx: Transaction, cell: dict[str, Any], read: list[str], hashes: dict[str, str]) -> dict[str, Any]:
    """A cell went by a hash of its paper's text, which a better reader changes."""
    if not (read and (card := work_of(tx, read[0]))):
        return cell | {"work": read[0] if read else ""}
    if card.session not in hashes:
        hashes[card.session] = _text_hash(tx, card)
    of_this_text = cell.get("version") == hashes[card.session]
    return cell | {"work": card.session} | ({"version": card.entry().version} if of_this_text else {})


def _pages(tx: Transaction, card: Card) -> list[Page]:
    pages: dict[int, list[str]] = {}
    for place, turn in enumerate(tx.turns.of(card.session), 1):
        pages.setdefault(turn.checked.get("page", place) if card.pages else place, []).append(turn.text)
    return [Page("\n".join(pages[at])) for at in sorted(pages)]


def _text_hash(tx: Transaction, card: Card) -> str:
    return hashlib.sha256("\f".join(page.text for page in _pages(tx, card)).encode()).hexdigest()[:24]
