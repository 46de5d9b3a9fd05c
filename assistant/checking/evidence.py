"""What the library has on each sentence of a draft."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

from memoranda.assistant.checking.draft import Sentence
from memoranda.assistant.checking.mentions import Name, works_named
from memoranda.assistant.checking.works import Found, found_in, looked_up, searched
from memoranda.assistant.judging.judge import Judge
from memoranda.errors import InputError
from memoranda.evidence.check.claims import Known, check
from memoranda.evidence.claim import Claim
from memoranda.evidence.passage import Passage
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory

_LOOKED_UP = 2  # works, for a sentence that cites none
_LIBRARY_TOKENS, _WORK_TOKENS = 8_000, 600  # that are recalled. Conversations take their share of the first
_SENTENCES_OF_A_COPY = 5
_KEPT_OPEN = 32  # works


class DraftEvidence:
    def __init__(self, memory: Memory, within: Sequence[str], judge: Judge, draft: Sequence[Sentence]) -> None:
        self._memory, self._within, self._judge = memory, within, judge
        self._statements = [sentence.statement for sentence in draft]
        self._searched = lru_cache(_KEPT_OPEN)(partial(searched, memory))
        self._entries = {entry.key: entry for entry in memory.library()}
        self._copies: dict[str, bool] = {}
        self._named: dict[Name, list[LibraryEntry]] = {}

    def cited(self, sentence: Sentence) -> tuple[list[LibraryEntry], list[str]]:
        """The works that it cites, and a clause on each that it can't be held to."""
        works, lacking = [], []
        for name in sentence.cites:
            found = self._works_named(name)
            chosen = [entry for entry in found if not self._within or entry.key in self._within]
            works += (readable := [entry for entry in chosen if entry.has_text or entry.abstract])
            if not readable:
                why = "has no text in the library" if chosen else "is not among the chosen documents"
                lacking.append(f"{name.written} {why if found else 'is not in the library'}")
        return list({entry.key: entry for entry in works}.values()), lacking

    def claim_of(self, sentence: Sentence) -> Claim:
        """With its evidence, and checked by code. Square brackets are no markers here."""
        statement = sentence.statement.replace("[", "(").replace("]", ")")
        works = self.cited(sentence)[0] if sentence.cites else self._works_on(statement)
        claim = looked_up(statement, [self._found(entry, statement, len(works)) for entry in works])
        if claim.sources:
            return check(claim, Known())
        where = ", ".join(entry.label for entry in works) if sentence.cites else "the library"
        return Claim(statement, verdict="unsupported", reason=f"nothing in {where} bears on it" * bool(where))

    def _works_named(self, name: Name) -> list[LibraryEntry]:
        if name not in self._named:
            self._named[name] = works_named(name, list(self._entries.values()))
            if not self._named[name] and not name.listed:
                with suppress(InputError):  # a former key, or the label of a work that has no author
                    self._named[name] = [self._memory.documents.get(name.written)]
        return self._named[name]

    def _works_on(self, statement: str) -> list[LibraryEntry]:
        """The draft may be in the library itself, and is no evidence for what it says."""
        recalled = dict.fromkeys(key for key, _ in self._recalled(statement, self._within, _LIBRARY_TOKENS))
        keys = list(islice((key for key in recalled if not self._is_the_draft(key)), _LOOKED_UP))
        on_it = [key for key in keys if self._searched(key).is_on(statement)]
        # Only a capable judge can be trusted with evidence in other words, which may be on something else.
        return [self._entries[key] for key in on_it or ([] if self._judge.one_at_a_time else keys[:1])]

    def _is_the_draft(self, key: str) -> bool:
        if key not in self._copies:
            is_long = len(self._statements) >= _SENTENCES_OF_A_COPY
            self._copies[key] = (
                is_long and key not in self._within and self._searched(key).is_a_copy_of(self._statements)
            )
        return self._copies[key]

    def _found(self, entry: LibraryEntry, statement: str, works: int) -> Found:
        text = self._searched(entry.key)
        passages = text.bearing_on(statement, self._judge.evidence_characters // works)
        if not (self._judge.one_at_a_time or text.is_on(statement)):  # as when it is in another language
            passages[1:] = [passage for _, passage in self._recalled(statement, [entry.key], _WORK_TOKENS)]
        return found_in(entry, text, statement, passages + text.with_its_numbers(statement, passages))

    def _recalled(self, statement: str, keys: Sequence[str], tokens: int) -> list[tuple[str, Passage]]:
        """The user's own notes on a paper are none of its text."""
        hits = self._memory.recall(statement[:2_000], tokens, within=keys or None)
        return [
            (hit.key, Passage(hit.text, hit.page, context=hit.heading * ("|" in hit.text)))
            for hit in hits
            if hit.key and hit.key in self._entries and hit.role != "user"
        ]
