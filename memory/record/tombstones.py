"""Hashes of what was forgotten, so that importing the same file doesn't bring it back; and the scrub that is owed."""

import hashlib
import re
from collections.abc import Collection, Iterable
from itertools import product

from memoranda.memory.record.sql import Table
from memoranda.text.clean import storable

FORMAT_3 = """
CREATE TABLE burials (                      -- fingerprints of what documents have lost: see library/forgotten/
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    anchors BLOB NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (project, id)
);
"""

_SETTLED = "u"  # in place of a tombstone's first letter: burials say all that it stands for


class Tombstones(Table):
    def add(self, ids: Iterable[str]) -> None:
        self.sql.run_many(
            "INSERT INTO forgotten VALUES (?, ?) ON CONFLICT DO NOTHING", product([self.project], map(nameless, ids))
        )

    def exist(self) -> bool:
        return bool(self.sql.value("SELECT 1 FROM forgotten WHERE project = ? LIMIT 1", self.project))

    def among(self, ids: Collection[str]) -> set[str]:
        query = "SELECT id FROM forgotten WHERE project = ? AND id IN ?"
        found = set(self.sql.column(query, self.project, {*ids, *map(nameless, ids)}))
        return {name for name in ids if name in found or nameless(name) in found}

    def all(self) -> list[str]:
        return sorted(self.sql.column("SELECT id FROM forgotten WHERE project = ?", self.project))

    def bury(self, anchors: bytes, data: str) -> None:
        name = hashlib.sha256(data.encode()).hexdigest()[:16]
        self.sql.run(
            "INSERT INTO burials VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", self.project, name, anchors, data
        )

    def anchors(self) -> dict[str, bytes]:
        """Of every burial, by its id."""
        return dict(self.sql.rows("SELECT id, anchors FROM burials WHERE project = ?", self.project))

    def burials(self, ids: Collection[str]) -> dict[str, str]:
        return dict(self.sql.rows("SELECT id, data FROM burials WHERE project = ? AND id IN ?", self.project, ids))

    def unbury(self, ids: Collection[str]) -> None:
        self.sql.run("DELETE FROM burials WHERE project = ? AND id IN ?", self.project, ids)

    def from_earlier_formats(self) -> set[str]:
        """The sessions (`summary_id`) and texts ("t…") that formats 1 and 2 marked, and no burial stands for yet."""
        marks = set(
            self.sql.column("SELECT id FROM forgotten WHERE project = ? AND id > 's' AND id < 'v'", self.project)
        )
        return {mark for mark in marks if _SETTLED + mark[1:] not in marks}

    def settle(self, sessions: Iterable[str] = (), marks: Iterable[str] = ()) -> None:
        self.add(_SETTLED + mark[1:] for mark in (*map(summary_id, sessions), *marks))

    def add_sessions(self, sessions: Collection[str]) -> None:
        """Their titles and summaries are no longer taken from a file."""
        marks = {*map(summary_id, sessions)}
        self.settle(marks=marks - self.among(marks))
        self.add(marks)

    def touch(self, ids: Iterable[str], removals: int) -> None:
        rows = product([self.project], [removals], {summary_id(name) for name in ids})
        self.sql.run_many("INSERT INTO touched VALUES (?, ?, ?) ON CONFLICT DO NOTHING", rows)

    def touched_since(self, removals: int, ids: Iterable[str] | None = None) -> bool:
        """Whether a later `forget` erased or changed any of these turns, facts and sessions; or, with none, any."""
        query = "SELECT 1 FROM touched WHERE project = ? AND removals > ?"
        if ids is None:
            return bool(self.sql.value(f"{query} LIMIT 1", self.project, removals))
        return bool(self.sql.value(f"{query} AND id IN ? LIMIT 1", self.project, removals, [*map(summary_id, ids)]))

    def owe_scrub(self) -> None:
        self.sql.run("UPDATE state SET scrubbed = 0, forgets = forgets + 1")

    def scrub_state(self) -> tuple[int, bool]:
        """How many times anything has been forgotten, and whether the database still owes a scrub."""
        [(forgets, scrubbed)] = self.sql.rows("SELECT forgets, scrubbed FROM state")
        return forgets, not scrubbed

    def scrubbed(self, forgets: int) -> None:
        """More may have been forgotten since the scrub began, and then it is still owed."""
        self.sql.run("UPDATE state SET scrubbed = 1 WHERE forgets = ?", forgets)


def nameless(name: str) -> str:
    """Our own ids say nothing. One that a file gave may hold the very text, so it is hashed."""
    return name if re.fullmatch("[a-z]?[0-9a-f]{11,}", name) else "h" + summary_id(name)[1:]


def summary_id(session: str) -> str:
    """Stands for the title and summary that a file gives a session."""
    return "s" + hashlib.sha256(storable(session).encode()).hexdigest()[:16]
