"""Facts, preferences, decisions and open questions. A row is one saying of one, and rests on a quote."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from memoranda.evidence.claim import FAILED, Verdict, failed_claims, markers_behind, read_claims
from memoranda.memory.record.sql import Row, Table
from memoranda.memory.record.turns import Turns, said_at
from memoranda.memory.types import Fact, FactKind, Turn
from memoranda.text.clean import storable
from memoranda.text.statements import gives_old_value, restates, statement

FORMAT_2 = """
    ALTER TABLE facts ADD COLUMN history TEXT NOT NULL DEFAULT '';  -- shared by statements that contradict each other
    ALTER TABLE facts ADD COLUMN version TEXT NOT NULL DEFAULT '';  -- shared by those that say the same
    ALTER TABLE facts ADD COLUMN current INTEGER NOT NULL DEFAULT 0;
    DROP INDEX facts_by_subject;
    CREATE INDEX facts_by_standing ON facts (project, current, subject);
    CREATE INDEX facts_by_history ON facts (project, history, current);
    CREATE INDEX facts_by_version ON facts (project, version);
"""

FORMAT_3 = """
    ALTER TABLE facts ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;  -- kept to mark its turn, and for nothing else
    ALTER TABLE facts ADD COLUMN whose TEXT;  -- if not the speaker's, as after a correction; '' is the owner
    ALTER TABLE facts ADD COLUMN verdict TEXT NOT NULL DEFAULT 'unchecked';  -- of a finding
"""

CELL = "cell-"  # begins the history of a cell of an evidence table

_FACTS = """
    SELECT facts.*, turns.id AS turn_id, at, role, sessions.id AS session,
           nullif(coalesce(whose, said_by), '') AS said_by,
           CASE WHEN role = 'assistant' THEN details END AS details
    FROM facts JOIN turns ON turns.key = facts.turn JOIN sessions ON sessions.key = turns.session
    WHERE facts.project = :project"""
_ORDER = "ORDER BY pinned DESC, time DESC NULLS LAST, facts.key DESC"
_ITS = "(SELECT {} FROM facts WHERE project = :project AND id = :id)"
_NO_CELL = f"AND (substr(history, 1, {len(CELL)}) != '{CELL}' OR pinned = 1 OR role = 'user')"
_MOST_CORRECTIONS = 3  # in one caveat


@dataclass(frozen=True)
class ProposedFact:
    """What a model says that a session established."""

    kind: FactKind
    subject: str
    text: str
    quote: str
    replaces: str | None = None  # the id of a fact
    verdict: Verdict = "unchecked"  # if it is a finding
    # By a known fact's text, whether the judge ruled that the two can't both be true.
    clashes: Mapping[str, bool] = field(default_factory=dict, hash=False)


class Standing(NamedTuple):
    """Each of the two is named by the id of its first saying. None starts a new one."""

    history: str | None = None
    version: str | None = None
    current: bool = True
    pinned: bool = False
    removed: bool = False
    whose: str | None = None


def fact_id(turn_id: str, claim: ProposedFact) -> str:
    identity = json.dumps([turn_id, storable(claim.subject), storable(claim.quote)])
    return "f" + hashlib.sha256(identity.encode()).hexdigest()[:11]


class Facts(Table):
    """Lists have the pinned first, then the latest."""

    def find(self, id: str) -> Fact | None:
        return next(map(_as_fact, self._rows("AND facts.id = :id", id=id)), None)

    def all(self) -> list[Fact]:
        """Every saying, of removed facts too."""
        return [_as_fact(row) for row in self.sql.rows(f"{_FACTS} {_ORDER}", project=self.project)]

    def removed(self) -> list[tuple[Fact, Standing]]:
        """Every saying of the facts that the user has removed."""
        rows = self.sql.rows(f"{_FACTS} AND current = 0 AND removed = 1 ORDER BY facts.key", project=self.project)
        return [(_as_fact(row), _as_standing(row)) for row in rows]

    def as_stored(self) -> list[tuple[Fact, Standing]]:
        rows = self.sql.rows(f"{_FACTS} ORDER BY facts.key", project=self.project)
        return [(_as_fact(row), _as_standing(row)) for row in rows]

    def versions(self) -> list[Fact]:
        return _once_each(self._rows(_ORDER))

    def current(self, subject: str | None = None, *, cells: bool = True) -> list[Fact]:
        """Without `cells`, a table's cell is listed only if the user has pinned or corrected it."""
        on_subject, kept = "" if subject is None else "AND subject = :subject", "" if cells else _NO_CELL
        return _once_each(self._rows(f"AND current = 1 {on_subject} {kept} {_ORDER}", subject=subject))

    def history(self, id: str) -> list[Fact]:
        versions = _once_each(self._rows(f"AND history = {_ITS.format('history')} {_ORDER}", id=id))
        return sorted(versions, key=lambda fact: not fact.current)

    def sayings(self, id: str) -> list[Fact]:
        """Each time that this version was said."""
        return [_as_fact(row) for row in self._rows(f"AND version = {_ITS.format('version')} {_ORDER}", id=id)]

    def superseded_by(self, fact: Fact) -> Fact | None:
        """The last other version that was stored."""
        other = f"AND history = {_ITS.format('history')} AND current = 0 AND facts.kind != 'question'"
        return next(map(_as_fact, self._rows(f"{other} ORDER BY facts.key DESC LIMIT 1", id=fact.id)), None)

    def standing(self, id: str) -> Standing:
        query = "SELECT history, version, current, pinned, removed, whose FROM facts WHERE project = ? AND id = ?"
        return _as_standing(self.sql.row(query, self.project, id))

    def current_version(self, history: str) -> str | None:
        query = "SELECT version FROM facts WHERE project = ? AND history = ? AND current = 1 LIMIT 1"
        return next(iter(self.sql.column(query, self.project, history)), None)

    def corrections(self, turn_keys: Collection[int]) -> dict[int, str]:
        """For each of these turns that gave a fact which is now superseded or removed, a line that says so."""
        query = """SELECT old.turn, said.id, said.session, old.history, old.subject, old.text, old.removed, (
                       SELECT text FROM facts WHERE project = old.project AND history = old.history AND current = 1
                       ORDER BY key DESC LIMIT 1
                   ) FROM facts AS old JOIN turns AS said ON said.key = old.turn
                   WHERE old.project = ? AND old.current = 0 ORDER BY old.removed DESC, old.key DESC"""
        if not (outdated := [_Outdated(*row) for row in self.sql.rows(query, self.project)]):
            return {}
        answers = "SELECT key, session, text, details, mark FROM turns WHERE key IN ? AND role = 'assistant'"
        found: dict[int, list[_Outdated]] = {key: [] for key in turn_keys}
        for old in outdated:
            found.get(old.turn_key, []).append(old)
        for key, *answer in self.sql.rows(answers, turn_keys):
            found[key] += (old for old in outdated if old.is_given_by(*answer))
        return {key: _caveat(given) for key, given in found.items() if given}

    def add(self, turn_id: str, claim: ProposedFact, standing: Standing | None = None) -> str | None:
        """The new fact's id. None when it is there already, was once forgotten, or its turn is gone."""
        new = fact_id(turn_id, claim)
        history, version, *rest = standing or Standing()
        added = self.sql.run(
            """INSERT INTO facts (
                   project, id, turn, kind, subject, text, quote, verdict,
                   history, version, current, pinned, removed, whose
               ) SELECT project, ?, key, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM turns WHERE project = ? AND id = ?
               AND NOT EXISTS (SELECT 1 FROM forgotten WHERE project = turns.project AND id = ?)
               ON CONFLICT DO NOTHING""",
            *(new, claim.kind, claim.subject, claim.text, claim.quote, claim.verdict, history or new, version or new),
            *(*rest, self.project, turn_id, new),
        )
        return new if added else None

    def make_current(self, id: str, *, pinned: bool = False) -> None:
        change = "UPDATE facts SET current = :current, pinned = :pinned WHERE project = :project AND removed = 0 AND"
        which = {"project": self.project, "id": id}
        self.sql.run(f"{change} current = 1 AND history = {_ITS.format('history')}", current=0, pinned=0, **which)
        self.sql.run(f"{change} version = {_ITS.format('version')}", current=1, pinned=int(pinned), **which)

    def set_verdict(self, id: str, verdict: Verdict) -> None:
        query = f"UPDATE facts SET verdict = :verdict WHERE project = :project AND version = {_ITS.format('version')}"
        self.sql.run(query, verdict=verdict, project=self.project, id=id)

    def failed(self) -> list[Fact]:
        """Every saying of the findings that were stored unchecked, and then failed their check."""
        return [_as_fact(row) for row in self._rows("AND verdict IN :failed", failed=FAILED)]

    def failed_in(self, session: str) -> list[str]:
        """The words of its answers' claims, and of its findings, that failed their check."""
        query = """SELECT details FROM turns JOIN sessions ON sessions.key = turns.session
                   WHERE sessions.project = ? AND sessions.id = ? AND role = 'assistant' AND details LIKE ?"""
        details = map(json.loads, self.sql.column(query, self.project, session, '%"claims"%'))
        claims = [claim.bare for each in details for claim in failed_claims(each.get("claims"))]
        findings = self._rows("AND sessions.id = :session AND verdict IN :failed", session=session, failed=FAILED)
        return claims + [row["text"] for row in findings]

    def mark_removed(self, ids: Collection[str]) -> None:
        query = "UPDATE facts SET removed = 1, current = 0, pinned = 0 WHERE project = ? AND id IN ?"
        self.sql.run(query, self.project, ids)

    def remove(self, ids: Collection[str]) -> None:
        self.sql.run("DELETE FROM facts WHERE project = ? AND id IN ?", self.project, ids)

    def echoes(self) -> list[Turn]:
        ids = self.sql.column("SELECT id FROM turns WHERE project = ? AND mark = 'echo'", self.project)
        return Turns(self.sql, self.project).with_ids(ids)

    def reopen(self, turn_id: str) -> None:
        """The turn is no echo after all, so its session's summary has yet to cover it."""
        query = "UPDATE turns SET mark = '' WHERE project = ? AND id = ? RETURNING key, session"
        [(key, session)] = self.sql.rows(query, self.project, turn_id)
        for covered in ("summarised", "reflected"):
            self.sql.run(f"UPDATE sessions SET {covered} = ? WHERE key = ? AND {covered} >= ?", key - 1, session, key)

    def _rows(self, rest: str, **named: object) -> Iterable[Row]:
        return self.sql.rows(f"{_FACTS} AND removed = 0 {rest}", project=self.project, **named)


def _once_each(rows: Iterable[Row]) -> list[Fact]:
    """A version goes by its latest saying, unless an earlier one is the user's or says more."""
    shown: dict[str, Fact] = {}
    for row in rows:
        fact = _as_fact(row)
        later = shown.setdefault(row["version"], fact)
        if later is not fact:
            says_more = fact.by == later.by and statement(fact.text).terms >= statement(later.text).terms
            if says_more or (fact.by, later.by) == ("user", "assistant"):
                shown[row["version"]] = fact
    return list(shown.values())


class _Outdated(NamedTuple):
    turn_key: int
    turn: str
    session_key: int
    history: str
    subject: str
    text: str
    removed: bool
    current: str | None  # the text of the version that holds now

    def is_given_by(self, session_key: int, answer: str, details: str, mark: str) -> bool:
        shown = self.turn in details
        if self.history.startswith(CELL) and not shown:  # another paper's cell may hold the same value
            return False
        on_topic = shown or session_key == self.session_key
        if self.removed:
            return restates(answer, self.text, self.subject, on_topic=on_topic or mark == "echo")
        return gives_old_value(answer, self.text, self.current or "", on_topic=on_topic)

    def line(self) -> str:
        if self.removed:
            return f'Withdrawn: the user removed the fact "{self.text}". It is no longer to be believed.'
        now = f'Current: "{self.current}"' if self.current else "What replaced it has been removed."
        return f'History: "{self.text}" was superseded. {now}'


def _caveat(given: list[_Outdated]) -> str:
    lines = list(dict.fromkeys(old.line() for old in given))
    return " ".join(lines[: max(_MOST_CORRECTIONS, len({old.text for old in given if old.removed}))])


def _as_fact(row: Row) -> Fact:
    said = (row["id"], row["kind"], row["subject"], row["text"], row["quote"], row["turn_id"], row["session"])
    fact = Fact(*said, said_at(row), bool(row["pinned"]), bool(row["current"]), row["role"], row["said_by"])
    if fact.by != "assistant":
        return fact
    sources = _checked_quotes(json.loads(row["details"] or "{}"), fact.quote)
    return replace(fact, sources=sources, verdict=row["verdict"] if fact.kind == "fact" else None)


def _checked_quotes(details: Any, quote: str) -> list[dict[str, Any]]:
    """Those of the sentence that it quotes, if that has any; or else all of the answer's."""
    cited = Turn("", "", "", "", "", None, details=details).checked.get("sources", [])
    cited = [each for each in cited if each.get("verified") or each.get("figure")]
    markers = markers_behind(quote, read_claims(details.get("claims"))) if len(cited) > 1 else []
    return [each for each in cited if each.get("marker") in markers] or cited


def _as_standing(row: Row) -> Standing:
    current, pinned, removed = (bool(row[name]) for name in ("current", "pinned", "removed"))
    return Standing(row["history"], row["version"], current, pinned, removed, row["whose"])
