"""What a `forget` would take: the originals, and every copy of them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from memoranda.memory.files.readings import read_only_for
from memoranda.memory.forgetting.copies import Copies, Run
from memoranda.memory.forgetting.cuts import cuts_of
from memoranda.memory.forgetting.matching import Needle
from memoranda.memory.forgetting.pointers import Pointers
from memoranda.memory.forgetting.redact import GONE, Holds, redacted, speaker_id, stand_in, without_pictures
from memoranda.memory.keeper import Excision
from memoranda.memory.library.annotations.keeper import going_with
from memoranda.memory.record.record import Transaction
from memoranda.memory.reviews.holdings import later_versions, turns_of
from memoranda.memory.types import Turn, unknown
from memoranda.text.jsonable import strings_in
from memoranda.text.words import content_words

_ORIGINS = ("user", "document", "web")  # roles whose words come from outside, and so are nobody's copy
_ROLES = (*_ORIGINS, "assistant", "tool", "system")
_REPEATS = ("echo", "lookback")


@dataclass
class ForgettingPlan:
    holds: Holds
    phrase: tuple[str, bool] | None = None  # as in `Going`
    turns: dict[str, Turn] = field(default_factory=dict)  # by id
    redacted: dict[str, Turn] = field(default_factory=dict)  # turns that stay, with the text taken out
    cuts: dict[str, Excision] = field(default_factory=dict)  # documents' turns that lose sentences
    speakers: dict[str, list[Turn]] = field(default_factory=dict)  # names that hold the text, with their turns
    facts: set[str] = field(default_factory=set)  # beyond those of the turns
    summaries: set[str] = field(default_factory=set)  # sessions, beyond those of the turns
    renamed: set[str] = field(default_factory=set)  # sessions whose id holds the text

    def redact(self, turn: Turn, holds: Holds, in_name: Holds | None = None) -> None:
        if (clean := redacted(turn, holds, in_name)) != turn:
            self.redacted[turn.id] = clean

    def drop_pictures(self, tx: Transaction) -> None:
        """Code that opened a document's original may have drawn its pages, where no text is found."""
        losing = {turn.session for turn in (*self.turns.values(), *(cut.turn for cut in self.cuts.values()))}
        for turn in tx.turns.with_detail("opened") if losing else ():
            if turn.id not in self.turns and not losing.isdisjoint(strings_in(turn.details.get("opened"))):
                clean = without_pictures(self.redacted.get(turn.id, turn))
                self.redacted |= {turn.id: clean} if clean != turn else {}

    def only(self, ids: Collection[str]) -> "ForgettingPlan":
        return replace(
            self,
            turns={name: turn for name, turn in self.turns.items() if name in ids},
            redacted={name: turn for name, turn in self.redacted.items() if name in ids},
            cuts={name: cut for name, cut in self.cuts.items() if name in ids},
            speakers={name: turns for name, turns in self.speakers.items() if speaker_id(name) in ids},
            facts=self.facts.intersection(ids),
            summaries=self.summaries.intersection(ids),
            renamed={session for session in self.renamed if stand_in(session) in ids},
        )


def plan_matching(tx: Transaction, holds: Needle) -> ForgettingPlan:
    plan, named, shown = ForgettingPlan(holds, (holds.text, holds.whole_words)), set(), set()
    documents = set()
    for session in tx.sessions.all():
        if holds(session.title) or holds(session.summary):
            plan.summaries.add(session.id)
        if session.kind != "document" and holds(session.url or ""):  # a document loses only that path
            named.add(session.id)
        elif session.kind in ("document", "source"):
            documents.add(session.id)
        if holds.in_name(session.id):
            plan.renamed.add(session.id)
    for session_id, run in groupby(tx.turns.all(), key=lambda turn: turn.session):
        turns = list(run)
        plan.cuts |= cuts_of(turns, holds) if session_id in documents else {}
        for turn in turns:
            if session_id in documents:
                goes = turn.id in plan.cuts and not plan.cuts[turn.id].turn.text
            else:
                goes = holds(turn.text) or holds(turn.heading) or session_id in named
            if goes or holds.in_name(turn.id) or (turn.role not in _ROLES and holds(turn.role)):
                plan.turns[turn.id] = turn
                continue
            plan.redact(turn, holds, holds.in_name)
            if turn.speaker not in (turn.role, GONE) and holds(turn.speaker):
                plan.speakers.setdefault(turn.speaker, []).append(turn)
            shown |= {(used, turn.session) for used in turn.checked.get("uses", [])}
    plan.summaries |= {session for used, session in shown if used in plan.turns or used in plan.cuts}
    plan.facts = {fact.id for fact in tx.facts.all() if any(map(holds, (fact.text, fact.subject, fact.quote)))}
    plan.drop_pictures(tx)
    return plan


def plan_id(tx: Transaction, name: str) -> ForgettingPlan:
    """A turn, table or report; or a fact with every turn that states it, which recall would otherwise still find."""
    if whole := turns_of(tx, name):
        return _with_copies(tx, whole)
    removed = (fact for fact, _ in tx.facts.removed() if fact.id == name)
    if (fact := tx.facts.find(name) or next(removed, None)) is None:
        turn = tx.turns.find(name) or unknown("turn or fact", name, tx.project)
        return _with_copies(tx, [turn, *read_only_for(tx, turn)])
    words = content_words(fact.text)
    same = [other for other in tx.facts.all() if other.id == name or (words and content_words(other.text) == words)]
    same += tx.facts.sayings(name)
    originals = tx.turns.with_ids({other.turn for other in same})
    quotes = [Needle(other.quote.strip(" .!"), whole_words=True) for other in same if content_words(other.quote)[1:]]
    originals += (turn for turn in tx.turns.all() if turn.role == "user" and any(q(turn.text) for q in quotes))
    return _with_copies(tx, [turn for turn in originals if turn.said_by == fact.said_by or turn.id == fact.turn])


def plan_session(tx: Transaction, session: str) -> ForgettingPlan:
    """A session, the sources that no other session read, and a document's other versions."""
    said = tx.turns.of(session) or unknown("session", session, tx.project)
    read = {source for turn in said for source in turn.checked.get("read", [])}
    others = (turn for turn in tx.turns.with_detail("read") if turn.session != session)
    read -= {source for turn in others for source in turn.checked.get("read", [])}
    sources = {source.id for source in map(tx.sessions.find, read) if source and source.kind == "source"}
    pages = [page for source in sorted(sources | _versions(tx, {session})) for page in tx.turns.of(source)]
    return _with_copies(tx, said + pages + later_versions(tx, said), tx.turns.former(session))


def _with_copies(tx: Transaction, originals: list[Turn], former: Collection[str] = ()) -> ForgettingPlan:
    """Add the answers that cite or repeat the originals. What the user said elsewhere stays.

    An answer that was shown an original needs to share little with it. Any other later answer may have had it from the
    long-term summary, or from another assistant's memory: that must share more, which nothing that stays has said.
    """
    originals = [*originals, *going_with(tx, originals)]
    loose, strict = _copy_tests(tx, originals, former)
    plan = ForgettingPlan(loose, turns={turn.id: turn for turn in originals})
    sessions = {turn.session for turn in originals}
    versions, pointers = _versions(tx, sessions), Pointers(tx, originals, former)

    def was_shown(turn: Turn) -> bool:
        used = any(name in plan.turns or name in former for name in turn.checked.get("uses", []))
        return used or not sessions.isdisjoint(turn.checked.get("read", []))

    suspects = _suspects(tx, plan, versions, loose, strict)
    summaries = {session.id: f"{session.title}\n{session.summary}" for session in tx.sessions.all()}
    if any(map(strict, summaries.values())) or any(
        any(_shared(strict, turn)) for turn, test in suspects if test is strict
    ):
        for turn in tx.turns.all():
            if turn.role in _ORIGINS and turn.id not in plan.turns and turn.session not in versions:
                strict.runs -= set(strict.shared(turn.text))

    size = 0
    while size < len(plan.turns):  # a copy has copies, and a restored record has them in any order
        size = len(plan.turns)
        for turn, test in suspects:
            if turn.id in plan.turns or (turn.role in _ORIGINS and turn.session not in versions):
                continue
            shown = was_shown(turn)
            repeats = (shown and turn.mark in _REPEATS) or (loose if shown else test)(turn.text)
            if repeats or pointers.lead_from(turn, plan.turns):
                plan.turns[turn.id] = turn
    for turn, test in suspects:
        if turn.id not in plan.turns:
            plan.redact(turn, _either(loose if was_shown(turn) else test, pointers.names))
            if was_shown(turn):
                plan.summaries.add(turn.session)
    plan.summaries |= {session for session, text in summaries.items() if strict(text) or pointers.names(text)}
    plan.drop_pictures(tx)
    return plan


def _either(one: Holds, other: Holds) -> Holds:
    return lambda text: one(text) or other(text)


def _copy_tests(tx: Transaction, originals: list[Turn], former: Collection[str]) -> tuple[Copies, Copies]:
    loose, strict = Copies(), Copies()
    for turn in originals:
        loose.add(turn.text)
        if turn.role == "user":  # a model says the same things to everyone, unprompted
            strict.add(turn.text, strict=True)
    ids = {turn.id for turn in originals}
    for fact in tx.facts.all():
        if fact.turn in ids:
            loose.add_fact(fact.text)
            strict.add_fact(fact.text)
    # Of a replaced version, only what answers quoted is left to go by.
    addresses = {f"memory:{name}" for name in former}
    for turn in tx.turns.with_detail("sources") if former else ():
        for cited in turn.checked.get("sources", []):
            if str(cited.get("turn")) in former or str(cited.get("url")) in addresses:
                loose.add(str(cited.get("quote", "")))
    return loose, strict


def _suspects(
    tx: Transaction, plan: ForgettingPlan, versions: set[str], loose: Copies, strict: Copies
) -> list[tuple[Turn, Copies]]:
    """The turns that may hold a copy, each with the test for it unless it turns out to have been shown one."""
    times = [turn.at for turn in plan.turns.values()]
    earliest = min(filter(None, times)) if all(times) else None
    begun, suspects = set(), []
    for turn in tx.turns.all():
        later = not (earliest and turn.at and turn.at < earliest)
        if turn.id in plan.turns:
            begun.add(turn.session)
        elif turn.session in begun or turn.session in versions or (later and turn.mark in _REPEATS):
            suspects.append((turn, loose))
        elif later and any(_shared(strict, turn)):
            suspects.append((turn, strict))
        elif turn.details.keys() & {"uses", "read", "sources", "steps"}:
            suspects.append((turn, Copies()))
    return suspects


def _shared(copies: Copies, turn: Turn) -> Iterator[Run]:
    for text in strings_in([turn.details, "" if turn.role in _ORIGINS else turn.text]):
        yield from copies.shared(text)


def _versions(tx: Transaction, sessions: set[str]) -> set[str]:
    """What runs stored when they read the same file or page at other times."""
    every = tx.sessions.all()
    urls = {found.url for found in every if found.id in sessions and found.kind in ("document", "source") and found.url}
    return {found.id for found in every if found.kind == "source" and found.url in urls} - sessions
