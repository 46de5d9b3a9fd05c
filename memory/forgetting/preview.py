"""What a `forget` takes, in the words that every front end shows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from memoranda.memory.keeper import Going
from memoranda.memory.library.card import card_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.reviews.holdings import named_losses
from memoranda.memory.types import Erasure, Held, Turn
from memoranda.text.clean import shortened
from memoranda.text.words import words

_LEAD_IN, _SHOWN, _NAME = 25, 300, 60  # characters
_MOST_NAMED = 10  # of one kind, in the first line
_KINDS = ("report", "table", "cell", "page", "turn")  # of turns


class Preview:
    def __init__(self, tx: Transaction, going: Going) -> None:
        self._tx, self._going = tx, going
        self._session, self._name = cache(tx.sessions.find), cache(self._name_of)

    def cut(self, turn: Turn, gone: list[str]) -> Held:
        """A document's turn that stays, less these sentences."""
        text = " … ".join(gone) or "The name or columns that it is filed under."
        return Held("passage", turn.id, self._place(turn), text)

    def items(self, erasure: Erasure, redacted: Iterable[Turn], losers: dict[str, list[str]]) -> list[Held]:
        """One for each id. `losers` has, for each session, the ids of what it loses."""
        going = self._going
        items = [Held(self._kind(turn), turn.id, self._place(turn), self._around(turn.text)) for turn in erasure.turns]
        items += erasure.others
        for fact in erasure.facts:
            follows = (fact.turn,) if fact.turn in going.turns else ()
            items.append(Held("fact", fact.id, "finding" if fact.by == "assistant" else fact.kind, fact.text, follows))
        for turn in redacted:
            text = f"Its steps, quotes or ids that hold the text. It keeps its words: {turn.text}"
            items.append(Held("steps", turn.id, self._place(turn), shortened(text[: 2 * _SHOWN], _SHOWN)))
        for session in filter(None, map(self._session, erasure.summaries)):
            text = self._around(session.summary or session.title)
            label = shortened(session.title, _NAME) or "An untitled session"
            items.append(Held("summary", session.id, label, text, tuple(losers.get(session.id, ()))))
        by_id = {item.id: item for item in reversed(items)}
        return [by_id[name] for name in erasure.ids]

    def headline(self, erasure: Erasure) -> str:
        erased, changed = list(self._erased(erasure)), list(self._changed(erasure))
        parts = [f"{verb} {_listed(things)}" for verb, things in (("erases", erased), ("changes", changed)) if things]
        return f"This {'; it '.join(parts) or 'erases nothing'}."

    def _erased(self, erasure: Erasure) -> Iterator[str]:
        going = self._going
        turns = {kind: [turn for turn in erasure.turns if self._kind(turn) == kind] for kind in _KINDS}
        yield from named_losses(self._tx, going.turns)
        yield from _named("file", (held.label for held in erasure.others if held.kind == "file"), most=None)
        whole = dict.fromkeys(turn.session for turn in turns["page"] if turn.session in going.sessions)
        yield from _named("document", map(self._name, whole))
        sentences = Counter[str]()
        for cut in going.cut.values():
            sentences[cut.turn.session] += len(cut.gone) * (cut.turn.session not in whole)
        pages = Counter(
            turn.session for turn in turns["page"] if turn.session not in whole and turn.id not in going.cut
        )
        for lost, one, many in ((+sentences, "sentence", "sentences"), (pages, "page or section", "pages or sections")):
            if lost:
                yield f"{_count(lost.total(), one, many)} of {_listed(_few([*map(self._name, lost)]))}"
        if originals := [held.label for held in erasure.others if held.kind == "original"]:
            yield f"the original file{'s' * (len(originals) > 1)} of {_listed(_few(originals))}"
        for number, noun in ((len(turns["turn"]), "turn"), (len(erasure.facts), "fact")):
            if number:
                yield _count(number, noun)

    def _changed(self, erasure: Erasure) -> Iterator[str]:
        yield from (f"the speaker {held.label}" for held in erasure.others if held.kind == "speaker")
        kinds = Counter(
            held.kind for held in erasure.others if held.kind not in ("file", "original", "speaker", "passage")
        )
        kinds["heading"] = sum(not cut.gone for cut in self._going.cut.values())
        kinds["other turn"] = len(erasure.steps)
        kinds["summary"] = sum(each.kind == "chat" for each in filter(None, map(self._session, self._remade(erasure))))
        yield from (_count(number, kind, re.sub("y$", "ie", kind) + "s") for kind, number in (+kinds).items())

    def _remade(self, erasure: Erasure) -> list[str]:
        return [session for session in erasure.summaries if session not in self._going.sessions]

    def _kind(self, turn: Turn) -> str:
        if turn.checked.get("research") == "report":
            return "report"
        if turn.checked.get("table") == "request" and "edition" in turn.details:
            return "table"
        if turn.checked.get("table") == "cell":
            return "cell"
        session = self._session(turn.session)
        return "page" if session and session.kind in ("document", "source") else "turn"

    def _place(self, turn: Turn) -> str:
        if self._kind(turn) == "page":
            page = turn.checked.get("page")
            return self._name(turn.session) + (f", p. {page}" if page else "")
        # The origin always shows, so that a speaker's name can't pass a page off as the user.
        who = turn.role if turn.speaker in ("", turn.role) else f"{shortened(turn.speaker, _NAME)} ({turn.role})"
        return f"{turn.at:%Y-%m-%d} {who}" if turn.at else who

    def _name_of(self, session_id: str) -> str:
        entry = card.entry() if (card := card_of(self._tx, session_id)) else None
        session = self._session(session_id)
        name = (entry and entry.label) or (session and (session.title or session.url)) or session_id
        return shortened(name, 2 * _NAME)

    def _around(self, text: str) -> str:
        """A row has room only for a little of a text, which may hold the match anywhere."""
        typed = r"[\W_]+".join(map(re.escape, words(self._going.phrase[0] if self._going.phrase else "")))
        found = re.search(rf"\b{typed}\b", text, re.IGNORECASE) or re.search(typed, text, re.IGNORECASE)
        start = max(found.start() - _LEAD_IN, 0) if found and typed else 0
        return "…" * bool(start) + text[start : start + _SHOWN]


def _count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _named(noun: str, names: Iterable[str], most: int | None = _MOST_NAMED) -> Iterator[str]:
    if each := list(dict.fromkeys(names)):
        yield f"the {noun}{'s' * (len(each) > 1)} {_listed(_few(each) if most else each)}"


def _few(names: list[str]) -> list[str]:
    return names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} more"]


def _listed(things: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(things[:-1]), things[-1]]))
