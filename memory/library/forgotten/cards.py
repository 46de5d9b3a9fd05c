"""A card, less the details that hold forgotten words."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from memoranda.documents.reference import Reference
from memoranda.memory.library.card import LAYERS, Card
from memoranda.text.jsonable import plain, strings_in


def card_without(card: Card, holds: Callable[[str], bool]) -> Card:
    kept = card.model_copy()
    if not holds("\n".join(_details(card))):  # as with nearly all of a library
        return kept
    for layer in LAYERS:
        known = getattr(card, layer).known()
        stays = {name: value for name, value in known.items() if not any(map(holds, _written(name, value)))}
        setattr(kept, layer, Reference(**stays))
    kept.tags = [tag for tag in card.tags if not holds(tag)]
    kept.aliases = [key for key in card.aliases if not holds(key)]
    kept.outline = [heading for heading in card.outline if not holds(heading.title)]
    kept.places = {place: content for place, content in card.places.items() if not holds(place)}
    kept.listed_in = card.listed_in and [place for place in card.listed_in if not holds(place)]
    kept.name = "" if holds(card.name) else card.name
    kept.path = None if holds(card.path or "") else card.path
    # A key runs a name and a word of the title together, where no match finds them.
    before, after = card.reference(), kept.reference()
    if holds(card.key) or (before.title, before.authors[:1], card.name) != (after.title, after.authors[:1], kept.name):
        kept.key, kept.aliases = "", []
    return kept


def _details(card: Card) -> Iterator[str]:
    yield from (card.key, card.name, card.path or "", *card.tags, *card.aliases, *card.places, *(card.listed_in or ()))
    yield from (heading.title for heading in card.outline)
    for layer in LAYERS:
        for name, value in vars(getattr(card, layer)).items():
            yield from _written(name, value)


def _written(name: str, value: Any) -> Iterable[str]:
    """The ways in which a field of a reference may be given."""
    if not value or name == "type":
        return ()
    if name in ("authors", "editors"):
        return [form for person in value for form in (str(person), f"{person.family}, {person.given or ''}")]
    return strings_in(plain(value)) if isinstance(value, tuple) else [str(value)]
