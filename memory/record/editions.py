"""Finds tables and reports by their ids. Each version is a turn, and so is each cell; this is only their index."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from memoranda.memory.record.sql import Table

FORMAT_3 = """
CREATE TABLE editions (
    turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,                       -- empty for a cell, which any number of tables may show
    version INTEGER NOT NULL
);
CREATE INDEX editions_by_id ON editions (project, kind, id);
"""

Kind = Literal["report", "table", "cell"]

_ID = re.compile(r"[rt][0-9a-f]{8}")
_MOST_VERSIONS = 1_000_000


class Edition(NamedTuple):
    id: str
    version: int
    turn: str


def new_id(kind: Kind, first_turn: str) -> str:
    """It follows from the turn that began it, so a store and its export are given the same one."""
    return kind[0] + hashlib.sha256(first_turn.encode()).hexdigest()[:8]


def kind_of(id: str) -> Kind | None:
    return None if not _ID.fullmatch(id) else "report" if id[0] == "r" else "table"


class Editions(Table):
    def all(self, kind: Kind, id: str | None = None) -> list[Edition]:
        """By version, and then as they were stored."""
        query = f"""SELECT editions.id, version, turns.id FROM editions JOIN turns ON turns.key = editions.turn
                    WHERE editions.project = :project AND kind = :kind {"" if id is None else "AND editions.id = :id"}
                    ORDER BY version, turns.key"""
        return [Edition(*row) for row in self.sql.rows(query, project=self.project, kind=kind, id=id)]

    def any(self, kind: Kind) -> bool:
        return bool(self.sql.row("SELECT 1 FROM editions WHERE project = ? AND kind = ? LIMIT 1", self.project, kind))

    def file(self, turn: str, details: Mapping[str, Any]) -> None:
        """If its details make it one of these. An imported turn's may hold anything."""
        match details:
            case {"edition": {"id": str(id), "version": int(version)}} if kind_of(id) and 0 < version < _MOST_VERSIONS:
                entry = kind_of(id), id, int(version)
            case {"table": "cell" | "correction"}:
                entry = "cell", "", 0
            case _:
                return
        query = """INSERT INTO editions SELECT key, project, ?, ?, ? FROM turns WHERE project = ? AND id = ?
                   ON CONFLICT DO NOTHING"""
        self.sql.run(query, *entry, self.project, turn)
