"""A card, less the details that hold forgotten words."""

from collections.abc import Callable
from typing import Any

from memoranda.documents.reference import Reference
from memoranda.memory.library.card import LAYERS, Card
from memoranda.text.jsonable import plain, strings_in


def card_without(card: Card, holds: Callable[[str], bool]) -> Card:
    def stays(name: str, value: Any) -> bool:
        if name in ("authors", "editors"):
            return not any(holds(str(author)) or holds(f"{author.family}, {author.given or ''}") for author in value)
        return name == "type" or not any(
            map(holds, strings_in(plain(value)) if isinstance(value, tuple) else [str(value)])
        )

    kept = card.model_copy(deep=True)
    for layer in LAYERS:
        known = getattr(card, layer).known()
        setattr(kept, layer, Reference(**{name: value for name, value in known.items() if stays(name, value)}))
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
