"""What rests on forgotten turns by its own word: its citations, and for a table's cell the paper that it is of."""

from collections.abc import Collection, Sequence

from memoranda.memory.forgetting.matching import Needle
from memoranda.memory.library.card import card_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Turn
from memoranda.text.quote_match import contains_quote
from memoranda.text.words import content_words

_TELLING_TITLE = 3  # words


class Pointers:
    def __init__(self, tx: Transaction, originals: Sequence[Turn], former: Collection[str]) -> None:
        self._former = former
        self._works: set[str] = set()  # sessions that go whole
        self._pages: dict[str, list[str]] = {}  # what the others lose
        self._addresses: set[str] = set()
        self._names: list[Needle] = []
        going = {turn.id for turn in originals}
        sessions = {each.id: each for each in tx.sessions.all() if each.kind in ("document", "source")}
        for name in {turn.session for turn in originals} & sessions.keys():
            card = card_of(tx, name)
            homes = [name, *(card.former_sessions if card else ())]
            if going.issuperset(tx.turns.keys(name)):
                self._works.update(homes)
                self._addresses.update(card.places if card else ())
            else:
                self._pages |= {home: [turn.text for turn in originals if turn.session == name] for home in homes}
        staying = {name for each in sessions.values() if each.id not in self._works for name in (each.title, each.url)}
        for work in (sessions[name] for name in self._works & sessions.keys() if sessions[name].kind == "document"):
            self._addresses.update(filter(None, [work.url]))
            if work.title not in staying and len(content_words(work.title)) >= _TELLING_TITLE:
                self._names.append(Needle(work.title, whole_words=True))
        self._addresses -= staying

    def lead_from(self, turn: Turn, erased: Collection[str]) -> bool:
        details = turn.checked
        if details.get("table") == "cell" and not self._works.isdisjoint(details.get("read", [])):
            return True
        for cited in details.get("sources", []):
            quoted, homes = str(cited.get("turn")), {str(cited.get("work")), str(cited.get("stored"))}
            if quoted in erased or quoted in self._former or homes & self._works:
                return True
            if not (cited.get("work") or cited.get("stored")) and str(cited.get("url")) in self._addresses:
                return True
            pages = (page for home in homes for page in self._pages.get(home, ()))
            if any(contains_quote(page, str(cited.get("quote"))) for page in pages):
                return True
        return False

    def names(self, text: str) -> bool:
        """Whether it gives the title or path of a document that goes, as a tool's listing of the library does."""
        return any(address in text for address in self._addresses) or any(name(text) for name in self._names)
