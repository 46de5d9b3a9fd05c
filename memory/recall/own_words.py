"""What the user has noted, decided or corrected about some documents. It goes with them into a search `within` them."""

import re
from collections.abc import Callable
from dataclasses import replace
from string import digits

import numpy as np

from memoranda.memory.recall.keywords import KeywordSearch
from memoranda.memory.recall.named_documents import Listing, named_documents
from memoranda.memory.recall.passage_table import Catalog, Mask
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Hit, Hits
from memoranda.text.tokens import count_tokens
from memoranda.text.words import sentences

_REQUEST = re.compile(
    r"(?i)(?:(?:please|now|and|ok)\W+)*(?:what|which|how|why|summari[sz]e|compare|list|tell|show|explain|find|give|"
    r"describe|write|read|open|search|tabulate|research|check)\b|.*[?？]\W*$"
)
_MOST_READ = 300  # passages
_SHARE = 3  # they take at most a third of the room


def own_words(
    tx: Transaction,
    catalog: Catalog,
    keywords: KeywordSearch,
    question: str,
    documents: list[Listing],
    allowed: Mask,
    is_common: Callable[[str], bool],
) -> list[Hit]:
    """Those that share most with the question come first, and then the latest. A mere request is none."""
    said = allowed & catalog.spoken & catalog.rows["by_user"] & catalog.more_than_lookback & ~catalog.annotating
    if not said.any():
        return []
    naming = said.copy()
    if np.count_nonzero(said) > _MOST_READ:  # too many to read them all
        names = {name for _, key, label, title in documents for name in (key, label.rstrip(digits), _main(title))}
        naming &= keywords.holding_any(tx, catalog, names)
    on_them = np.isin(catalog.rows["turn"], _concerning(tx, documents, is_common)) & said
    places = np.flatnonzero(naming | on_them)
    scores = keywords.match(tx, catalog, question).scores[places]
    places = places[np.argsort(scores, kind="stable")[::-1][:_MOST_READ]]
    loaded, found = tx.passages.hits(catalog.keys[places].tolist()), []
    for place in places.tolist():
        if hit := loaded.get(int(catalog.keys[place])):
            stated = catalog.rows["note"][place] or not all(map(_REQUEST.match, sentences(hit.text)))
            if on_them[place] or (stated and named_documents(hit.text, documents, is_common)):
                found.append(hit)
    return found


def _main(title: str) -> str:
    return " ".join(title.split(":")[0].split()[:4])


def _concerning(tx: Transaction, documents: list[Listing], is_common: Callable[[str], bool]) -> list[int]:
    """Turns that needn't name a paper: their fact does, or it corrects a finding that cites the paper."""
    keys, turns = {document[1] for document in documents}, []
    for fact in tx.facts.versions():
        if not fact.current and any(source.get("key") in keys for source in fact.sources):
            turns += [later.turn for later in tx.facts.history(fact.id) if later.current and later.by == "user"]
        elif fact.current and fact.by == "user" and fact.kind != "question":
            turns += [fact.turn] * bool(named_documents(f"{fact.subject}. {fact.text}", documents, is_common))
    return list(tx.turns.keys_of(turns).values())


def fitting(notes: list[Hit], budget: int, limit: int | None) -> list[Hit]:
    room, kept = budget // _SHARE, []
    for note in notes:
        if (cost := count_tokens(note.text)) <= room:
            kept.append(note)
            room -= cost
    return kept if limit is None else kept[: limit // _SHARE]


def with_notes(hits: Hits, notes: list[Hit]) -> Hits:
    """They follow the first few passages, so that whoever takes only the best still has them."""
    score = hits[:_SHARE][-1].score if hits else 0.0
    hits[_SHARE:_SHARE] = [replace(note, score=score, why={"own": score}) for note in notes]
    return hits
