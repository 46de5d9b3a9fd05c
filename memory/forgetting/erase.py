"""A plan, shown to the user or carried out."""

from collections.abc import Collection
from dataclasses import replace

from memoranda.errors import InputError
from memoranda.memory.forgetting.matching import Needle
from memoranda.memory.forgetting.plan import ForgettingPlan, plan_id, plan_matching, plan_session
from memoranda.memory.forgetting.preview import Preview
from memoranda.memory.forgetting.redact import GONE, speaker_id, stand_in
from memoranda.memory.keeper import Going, Keeper
from memoranda.memory.parts import keepers
from memoranda.memory.record.record import Record, Transaction
from memoranda.memory.record.sessions import StoredSession
from memoranda.memory.summaries import summarise
from memoranda.memory.types import Erasure, Held
from memoranda.text.clean import storable
from memoranda.text.words import content_words


def forget(
    record: Record,
    id: str | None,
    session: str | None,
    text: str | None,
    only: Collection[str] | None,
    whole_words: bool,
    dry_run: bool,
) -> Erasure:
    """Take it out of the tables. The caller then scrubs the files."""
    if [id, session, text].count(None) != 2:
        raise InputError("Name one thing to forget: an id, a session, or text to match.")
    needle = None if text is None else Needle(storable(text), whole_words=whole_words)
    agreed = None if only is None else {only} if isinstance(only, str) else set(only)
    with record.read() if dry_run else record.write() as tx:
        if needle:
            plan = plan_matching(tx, needle)
        else:
            plan = plan_session(tx, storable(session or "")) if id is None else plan_id(tx, id)
        chosen = _Chosen(tx, plan, agreed)
        erasure = chosen.erasure
        if text and needle and needle.met_inside_words and not whole_words:
            whole = set(_Chosen(tx, plan_matching(tx, Needle(storable(text), whole_words=True)), agreed).erasure.ids)
            erasure = replace(erasure, inside_words=[name for name in erasure.ids if name not in whole])
        if not dry_run:
            if erasure:
                chosen.erase()
            # The text may be in no table and yet in the files: in a document's earlier version, or a run's steps.
            if tx.projects.has_remains():
                tx.vectors.disown_indexes()
                tx.projects.set_remains(False)
            tx.tombstones.owe_scrub()
    return erasure


class _Chosen:
    """As much of a plan as the user agreed to."""

    def __init__(self, tx: Transaction, plan: ForgettingPlan, agreed: set[str] | None) -> None:
        self._tx = tx
        self._plan = plan = plan if agreed is None else plan.only(agreed)
        cut = {name: each.turn for name, each in plan.cuts.items() if name not in plan.turns}
        shorter = {turn.session for turn in plan.turns.values()}
        whole = {session for session in shorter if tx.turns.keys(session).keys() <= plan.turns.keys()}
        losing = shorter | {turn.session for turn in cut.values()}
        self._going = Going(plan.turns.keys(), whole, plan.holds, bool(plan.phrase), plan.cuts, losing, plan.phrase)
        self._cut, self._renamed = list(cut.values()), sorted(plan.renamed - whole)
        self._held: list[tuple[Keeper, list[Held]]] = [
            (
                keeper,
                [held for held in keeper.find(tx, self._going) if agreed is None or agreed & {held.id, *held.follows}],
            )
            for keeper in keepers()
        ]
        self.erasure = self._described()

    def _described(self) -> Erasure:
        tx, plan, preview = self._tx, self._plan, Preview(self._tx, self._going)
        others = [preview.cut(turn, plan.cuts[turn.id].gone) for turn in self._cut]
        others += (held for _, found in self._held for held in found)
        others += (Held("session id", stand_in(session), session, "It is renamed.") for session in self._renamed)
        losers: dict[str, list[str]] = {}
        for turn in [*plan.turns.values(), *plan.redacted.values()]:
            losers.setdefault(turn.session, []).append(turn.id)
        for name, turns in plan.speakers.items():
            text = f"Turns that keep their words, under the name {GONE}: {len(turns):,}."
            others.append(Held("speaker", speaker_id(name), name, text))
            for session in {turn.session for turn in turns}:
                losers.setdefault(session, []).append(speaker_id(name))
        facts = [fact for fact in tx.facts.all() if fact.id in plan.facts or fact.turn in plan.turns]
        summaries = sorted(plan.summaries | losers.keys())
        ids = [*plan.turns, *(held.id for held in others), *(fact.id for fact in facts), *plan.redacted, *summaries]
        turns = list(plan.turns.values())
        erasure = Erasure(turns, facts, list(plan.redacted), summaries, others, list(dict.fromkeys(ids)))
        items = preview.items(erasure, plan.redacted.values(), losers)
        return replace(erasure, headline=preview.headline(erasure), items=items)

    def erase(self) -> None:
        tx, plan, erasure = self._tx, self._plan, self.erasure
        facts = [fact.id for fact in erasure.facts]
        tx.tombstones.add([*plan.turns, *facts])
        tx.tombstones.add_sessions(erasure.summaries)
        for keeper, found in self._held:
            keeper.erase(tx, [held.id for held in found], self._going)
        tx.facts.remove(facts)
        spoken = [turn for turns in plan.speakers.values() for turn in turns]
        renamed = {turn.id: replace(plan.redacted.get(turn.id, turn), speaker=GONE) for turn in spoken}
        for turn in (plan.redacted | renamed).values():
            tx.turns.rewrite(turn)
        tx.turns.retext(self._cut)
        tx.turns.remove(plan.turns)
        touched = [*erasure.ids, *renamed, *self._going.losing, *(fact.turn for fact in erasure.facts)]
        tx.tombstones.touch(touched, tx.turns.removals())

        erased: dict[str, set[str]] = {}
        for turn in plan.turns.values():
            erased.setdefault(turn.session, set()).update(content_words(turn.text))
        for session in filter(None, map(tx.sessions.find, erasure.summaries)):
            title = "" if self._title_goes(session, erased.get(session.id, set())) else session.title
            tx.sessions.save(session._replace(title=title, summary="", summarised=0, reflected=0))
            summarise(tx, session.id)
        for old in self._renamed:
            new = stand_in(old)
            while tx.sessions.find(new):
                new = stand_in(new)
            tx.sessions.rename(old, new)
            for keeper, _ in self._held:
                keeper.rename_session(tx, old, new)

    def _title_goes(self, session: StoredSession, erased: set[str]) -> bool:
        """It goes if it holds the text or was cut from it; and a model's, if it has a word of it."""
        words = set(content_words(session.title))
        drawn_from_it = bool(words & erased) if session.reflected else words <= erased
        return (bool(erased) and drawn_from_it) or self._plan.holds(session.title)
