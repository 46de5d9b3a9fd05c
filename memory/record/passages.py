"""Passages: as columns to rank, and as hits with their text.

A turn can be millions of characters long, so each is read once, and never once for each of its passages.
"""

import json
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from memoranda.evidence.passage import Passage
from memoranda.memory.record.cutting import ABOUT, passage_of
from memoranda.memory.record.facts import Facts
from memoranda.memory.record.sql import Row, Table
from memoranda.memory.record.turns import said_at
from memoranda.memory.types import NOTES_ON, Hit
from memoranda.text.clean import shortened

Reasons = dict[int, tuple[float, dict[str, float]]]  # for each passage: its score, and the parts of that

_OF_TURN = [
    *[(name, np.int64) for name in ("turn", "session", "work")],  # a note's work is the one that it is on
    ("time", np.float64),  # NaN where unknown
    *[(name, np.int32) for name in ("speaker", "said_by")],
    ("page", np.int32),  # of a note on a work
    *[(name, np.bool_) for name in ("by_user", "lookback", "echo", "note", "spoken", "annotating")],
]
_OWN = [("key", np.int64), ("length", np.float32), ("kind", np.int8), ("block", np.int8), ("abstract", np.bool_)]
COLUMNS = np.dtype([*_OWN, *_OF_TURN, ("opens_turn", np.bool_)])
_SPANS = np.dtype([*_OWN, ("turn", np.int64)])
_AS_STORED = ("id", "role", "speaker", "session", "ref", "title", "url", "key", "label", "said_by")

_ANNOTATING = f"(sessions.kind = 'note' AND substr(sessions.id, 1, {len(NOTES_ON)}) = '{NOTES_ON}')"
_WORK = f"""coalesce(CASE WHEN {_ANNOTATING} THEN (
    SELECT work.key FROM sessions AS work
    WHERE work.project = sessions.project AND work.id = substr(sessions.id, {len(NOTES_ON) + 1})
) END, sessions.key)"""
KEYWORDS = "Keywords: "  # they end the heading of a document's first turn
_SHOWN_KEYWORDS = 190  # characters


class Passages(Table):
    def newest(self) -> int:
        """A cursor: whatever is stored later, in any project, comes after it."""
        return int(self.sql.value("SELECT coalesce(max(key), 0) FROM passages"))

    def columns(self, after: int, speakers: dict[str, int], users: dict[str | None, int]) -> NDArray[np.void]:
        """The passages past a cursor. New names are given numbers in `speakers` and `users`."""
        query = "SELECT key, stop - start, kind, block, abstract, turn FROM passages WHERE key > ? ORDER BY key"
        spans = np.fromiter(map(tuple, self.sql.rows(query, after)), _SPANS)
        if not len(spans):
            return np.empty(0, COLUMNS)
        # A comment's author is no speaker, or "Soler" would stop naming the paper once Soler had commented on one.
        query = f"""
            SELECT turns.key, session, {_WORK}, time, CASE WHEN {_ANNOTATING} THEN role ELSE speaker END, said_by,
                   CASE WHEN {_ANNOTATING} THEN details END, role = 'user', mark = 'lookback', mark = 'echo',
                   kind = 'note', kind IN ('chat', 'note'), {_ANNOTATING}
            FROM turns CROSS JOIN sessions ON sessions.key = session
            WHERE turns.key >= ? AND turns.project || '' = ? ORDER BY turns.key"""  # || keeps it to the newest keys
        turns = np.fromiter(
            (
                (
                    *row[:4],
                    speakers.setdefault(row[4], len(speakers)),
                    users.setdefault(row[5], len(users)),
                    _page(row[6]) or 0 if row[6] else 0,
                    *row[7:],
                )
                for row in self.sql.rows(query, int(spans["turn"].min()), self.project)
            ),
            _OF_TURN,
        )
        spans = spans[np.isin(spans["turn"], turns["turn"])]
        rows = np.empty(len(spans), COLUMNS)
        rows[[name for name, _ in _OF_TURN]] = turns.take(np.searchsorted(turns["turn"], spans["turn"]))
        for name, _ in _OWN:
            rows[name] = spans[name]
        rows["opens_turn"] = False
        rows["opens_turn"][np.unique(spans["turn"], return_index=True)[1]] = True
        return rows

    def texts(self, keys: Collection[int]) -> dict[int, tuple[Passage, Row]]:
        """Each passage and its turn. One that has just been forgotten has none."""
        spans = list(
            self.sql.rows(f"SELECT key, turn, start, stop, {ABOUT} FROM passages WHERE key IN ? ORDER BY key", keys)
        )
        query = f"""
            SELECT turns.key AS turn, turns.id, text, role, speaker, at, ref, caveat, heading, said_by, shown.title,
                   sessions.url, sessions.id AS session, documents.key, label, {_ANNOTATING} AS annotating,
                   CASE WHEN sessions.kind IN ('document', 'source') OR {_ANNOTATING} THEN details END AS details
            FROM turns JOIN sessions ON sessions.key = turns.session JOIN sessions AS shown ON shown.key = {_WORK}
            LEFT JOIN documents ON documents.session = shown.key WHERE turns.key IN ?"""
        turns = {row["turn"]: row for row in self.sql.rows(query, {span[1] for span in spans})}
        return {span[0]: (passage_of(span, turns[span[1]]["text"]), turns[span[1]]) for span in spans}

    def hits(self, keys: Collection[int], reasons: Reasons | None = None, *, whole: bool = False) -> dict[int, Hit]:
        """By their passage's key. With `whole`, the text is the turn's."""
        texts = self.texts(keys)
        corrected = Facts(self.sql, self.project).corrections([row["turn"] for _, row in texts.values()])
        return {
            key: Hit(
                **{name: row[name] for name in _AS_STORED},
                text=row["text"] if whole else passage.text,
                heading=_heading(row) if whole else passage.context or _heading(row),
                section=passage.section,
                at=said_at(row),
                page=_page(row["details"]) if row["details"] else None,
                caveat=" ".join(filter(None, [corrected.get(row["turn"]), row["caveat"]])) or None,
                score=reasons[key][0] if reasons else 0.0,
                why=reasons[key][1] if reasons else {},
            )
            for key, (passage, row) in texts.items()
        }

    def document_names(self) -> list[tuple[int, str, str, str]]:
        """For each document of the library: its session's key, its own key, its label and its title."""
        query = """SELECT session, documents.key, label, title FROM documents JOIN sessions ON sessions.key = session
                   WHERE documents.project = ? ORDER BY documents.key"""
        return [(row[0], row[1], row[2], row[3]) for row in self.sql.rows(query, self.project)]


def _page(details: str) -> int | None:
    page = json.loads(details).get("page")
    return page if isinstance(page, int) and 0 < page < 2**31 else None


def _heading(turn: Row) -> str:
    if turn["annotating"]:
        return "highlight" if json.loads(turn["details"]).get("marked") else "note on this paper" * bool(turn["key"])
    heading: str = turn["heading"]
    return shortened(heading, _SHOWN_KEYWORDS) if KEYWORDS in heading and "|" not in heading else heading
