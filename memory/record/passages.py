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
from memoranda.memory.types import Hit

Reasons = dict[int, tuple[float, dict[str, float]]]  # for each passage: its score, and the parts of that

_OF_TURN = [
    *[(name, np.int64) for name in ("turn", "session")],
    ("time", np.float64),  # NaN where unknown
    *[(name, np.int32) for name in ("speaker", "said_by")],
    *[(name, np.bool_) for name in ("by_user", "lookback", "echo", "note", "spoken")],
]
_OWN = [("key", np.int64), ("length", np.float32), ("kind", np.int8), ("block", np.int8), ("abstract", np.bool_)]
COLUMNS = np.dtype([*_OWN, *_OF_TURN, ("opens_turn", np.bool_)])
_SPANS = np.dtype([*_OWN, ("turn", np.int64)])
_AS_STORED = ("id", "role", "speaker", "session", "ref", "title", "url", "key", "label", "said_by")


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
        query = """
            SELECT turns.key, session, time, speaker, said_by, role = 'user', mark = 'lookback', mark = 'echo',
                   kind = 'note', kind IN ('chat', 'note')
            FROM turns CROSS JOIN sessions ON sessions.key = session
            WHERE turns.key >= ? AND turns.project || '' = ? ORDER BY turns.key"""  # || keeps it to the newest keys
        turns = np.fromiter(
            (
                (*row[:3], speakers.setdefault(row[3], len(speakers)), users.setdefault(row[4], len(users)), *row[5:])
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
        query = """
            SELECT turns.key AS turn, turns.id, text, role, speaker, at, ref, caveat, heading, said_by, title, url,
                   sessions.id AS session, documents.key, label,
                   CASE WHEN kind IN ('document', 'source') THEN details END AS details
            FROM turns JOIN sessions ON sessions.key = turns.session
            LEFT JOIN documents ON documents.session = turns.session WHERE turns.key IN ?"""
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
                heading=row["heading"] if whole else passage.context or row["heading"],
                section=passage.section,
                at=said_at(row),
                page=json.loads(row["details"]).get("page") if row["details"] else None,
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
