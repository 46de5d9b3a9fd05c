"""With PostgreSQL, originals are in a partitioned table, so that `forget` rewrites only a small part of them."""

from dataclasses import dataclass

from memoranda.memory.record.sql import PART_BYTES, Sql


@dataclass
class TableVault:
    sql: Sql

    def put(self, name: str, data: bytes) -> None:
        rows = ((name, number, data[at : at + PART_BYTES]) for number, at in enumerate(range(0, len(data), PART_BYTES)))
        self.sql.run_many("INSERT INTO original_parts VALUES (?, ?, ?) ON CONFLICT DO NOTHING", rows)

    def get(self, name: str) -> bytes | None:
        return b"".join(self.sql.column("SELECT data FROM original_parts WHERE hash = ? ORDER BY number", name)) or None

    def size(self, name: str) -> int | None:
        size: int | None = self.sql.value("SELECT sum(length(data)) FROM original_parts WHERE hash = ?", name)
        return size

    def sweep(self) -> None:
        self.sql.run(
            """WITH gone AS (
                   DELETE FROM original_parts
                   WHERE NOT EXISTS (SELECT 1 FROM originals WHERE hash = original_parts.hash) RETURNING tableoid
               ) INSERT INTO original_remains (name) SELECT DISTINCT tableoid::regclass::text FROM gone"""
        )
