"""What the judge has ruled outside any conversation: on a draft's claims, and on findings against newer papers."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from memoranda.evidence.claim import Verdict
from memoranda.memory.record.sql import Row, Table

FORMAT_3 = """
CREATE TABLE verdicts (
    project TEXT NOT NULL,
    id TEXT NOT NULL,                       -- a hash of what was judged
    claim TEXT NOT NULL,                    -- empty in a row that only says that its work has been weighed
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    works TEXT NOT NULL,                    -- the sessions that its evidence is from, as JSON
    page INTEGER,
    quote TEXT NOT NULL,
    fact INTEGER REFERENCES facts ON DELETE CASCADE,
    PRIMARY KEY (project, id)
);
CREATE INDEX verdicts_by_fact ON verdicts (fact);
"""

_ROWS = """SELECT verdicts.*, facts.id AS finding FROM verdicts LEFT JOIN facts ON facts.key = fact
           WHERE verdicts.project = ?"""


@dataclass(frozen=True)
class StoredVerdict:
    id: str
    works: tuple[str, ...]
    claim: str = ""
    verdict: Verdict = "unchecked"
    reason: str = ""
    page: int | None = None
    quote: str = ""  # that settles it
    finding: str | None = None  # the id of the fact whose text the claim is


class Verdicts(Table):
    def all(self) -> list[StoredVerdict]:
        return [_stored(row) for row in self.sql.rows(f"{_ROWS} ORDER BY verdicts.id", self.project)]

    def with_ids(self, ids: Collection[str]) -> dict[str, StoredVerdict]:
        return {row["id"]: _stored(row) for row in self.sql.rows(f"{_ROWS} AND verdicts.id IN ?", self.project, ids)}

    def against_findings(self) -> list[tuple[str, str, StoredVerdict]]:
        """Each contradiction, with the ids of the fact and the turn of every saying of its finding."""
        query = """SELECT verdicts.*, said.id AS finding, turns.id AS turn_id FROM verdicts
                   JOIN facts AS judged ON judged.key = fact
                   JOIN facts AS said ON said.project = judged.project AND said.version = judged.version
                   JOIN turns ON turns.key = said.turn
                   WHERE verdicts.project = ? AND verdicts.verdict = 'contradicted' AND fact IS NOT NULL
                   ORDER BY verdicts.id"""
        return [(row["finding"], row["turn_id"], _stored(row)) for row in self.sql.rows(query, self.project)]

    def put(self, verdicts: Iterable[StoredVerdict]) -> None:
        """One whose finding is gone is left out."""
        for each in verdicts:
            fact = self.sql.value(
                "SELECT key FROM facts WHERE project = ? AND id = ?", self.project, each.finding or ""
            )
            if fact is not None or each.finding is None:
                said = (each.claim, each.verdict, each.reason, json.dumps(each.works), each.page, each.quote, fact)
                query = "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
                self.sql.run(query, self.project, each.id, *said)

    def remove(self, ids: Collection[str]) -> None:
        self.sql.run("DELETE FROM verdicts WHERE project = ? AND id IN ?", self.project, ids)


def _stored(row: Row) -> StoredVerdict:
    said = (row[name] for name in ("claim", "verdict", "reason", "page", "quote", "finding"))
    return StoredVerdict(row["id"], tuple(json.loads(row["works"])), *said)
