"""Two cards that turn out to be one work."""

from memoranda.memory.library import placing, sameness
from memoranda.memory.library.annotations.stored import join
from memoranda.memory.library.card import Card, cards_named, save
from memoranda.memory.library.contents import put_keywords
from memoranda.memory.record.record import Transaction


def save_united(tx: Transaction, card: Card) -> list[str]:
    """What has just been learned of a document may show that another entry is the same. Returns their keys."""
    others = []
    if card.form == "pdf" and card.file_hash:  # format 1 stored each copy apart
        copies = cards_named(tx, f"content:{card.file_hash}")
        others += [other for other in copies if other.file_hash == card.file_hash and other.session != card.session]
    if card.form not in ("reference", "note") and not card.companion:
        bare = placing.bare_reference_for(tx, card.reference(), placing.opening_of(tx, card))
        # Two entries of reference files were weighed when the later one came.
        if bare and bare.session != card.session and not (bare.listings and card.listings):
            others += [] if sameness.ids_differ(bare.reference(), card.reference()) or bare in others else [bare]
    for other in others:
        if card.key.startswith(f"{other.key}-"):  # the key that it would have had
            card.key, card.aliases = other.key, [*card.aliases, card.key]
        absorb(tx, card, other)
    save(tx, card)
    if card.form != "reference":
        put_keywords(tx, card)
    return [other.key for other in others]


def absorb(tx: Transaction, card: Card, other: Card) -> Card:
    """`card` takes over what was known of `other`, which is removed. The caller saves it."""
    inherit(card, other)
    if other.file_hash == card.file_hash:
        card.places = dict.fromkeys(other.places, card.content) | card.places
    tx.turns.remove(tx.turns.keys(other.session))
    join(tx, card, other.session)
    return card


def inherit(card: Card, other: Card) -> None:
    """Its corrections, tags and keys; and the citations that point to it."""
    card.edited, card.listed = card.edited.filled_from(other.edited), card.listed.filled_from(other.listed)
    card.cleared = sorted({*card.cleared, *other.cleared} - card.edited.known().keys())
    card.found, card.listings = card.found.filled_from(other.found), other.listings | card.listings
    if other.listed_in is not None:
        card.listed_in = list(dict.fromkeys([*(card.listed_in or []), *other.listed_in]))
    card.key = card.key or other.key
    card.aliases += filter(None, [other.key, *other.aliases])
    card.former_sessions = sorted({*card.former_sessions, other.session, *other.former_sessions} - {card.session})
    card.tag(other.tags)
