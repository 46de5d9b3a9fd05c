"""A note that the user adds here."""

import secrets
from bisect import bisect_right
from datetime import datetime
from itertools import accumulate

from memoranda.documents.document import Note
from memoranda.errors import InputError
from memoranda.memory.library.annotations import stored
from memoranda.memory.library.annotations.stored import Annotation, gist, text_of
from memoranda.memory.library.card import Card
from memoranda.memory.library.forgotten.prints import letters_of
from memoranda.memory.record.record import Transaction
from memoranda.text.clean import shortened, storable

_MOST_CHARACTERS = 100_000


def write(tx: Transaction, card: Card, text: str, passage: str, page: int | None) -> Annotation:
    if not (text.strip() or passage.strip()):
        raise InputError("There is nothing to note. Give your words, a passage to highlight, or both.")
    if len(text) + len(passage) > _MOST_CHARACTERS:
        raise InputError(f"A note takes at most {_MOST_CHARACTERS:,} characters. Import a longer one as a file.")
    if page is not None and not 1 <= page <= (card.pages or 0):
        has = f"has {card.pages} page{'s' * (card.pages != 1)}" if card.pages else "has no pages"
        raise InputError(f"{card.entry().label} {has}, so there is no page {page}.")
    page = _page_of(tx, card, passage, page) if passage.strip() else page
    note = Note(storable(text), storable(passage), page, at=datetime.now().astimezone())
    for turn in stored.notes_on(tx, card.session):
        if gist(turn.text, turn.checked.get("page")) == gist(text_of(note), page):
            return stored.annotation(turn, card)
    name = secrets.token_hex(8)
    stored.add(tx, card.session, {name: note})
    return stored.annotation(tx.turns.with_ids([name])[0], card)


def _page_of(tx: Transaction, card: Card, passage: str, page: int | None) -> int | None:
    """Where it starts. It may run on to the next."""
    turns = [turn for turn in tx.turns.of(card.session) if turn.checked.get("page", 0) >= (page or 0)]
    # By its letters, since a selection may run across a heading or into a table.
    texts, wanted = [letters_of(turn.text) for turn in turns], letters_of(passage)
    start = "".join(texts).find(wanted) if wanted else -1
    place = bisect_right(list(accumulate(map(len, texts))), start) if start >= 0 else None
    label = card.entry().label
    if place is None or page not in (None, turns[place].checked.get("page")):
        where = f"Page {page} of {label}" if page else label
        raise InputError(f"{where} doesn't say “{shortened(passage, 80)}”.")
    return turns[place].checked.get("page")
