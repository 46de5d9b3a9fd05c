"""What was taken from Zotero. memory/zotero/ knows what a row holds: keys, versions and hashes, and no text."""

from memoranda.memory.record.sql import Table

FORMAT_3 = """
CREATE TABLE zotero_items (
    project TEXT NOT NULL,
    id TEXT NOT NULL,                       -- its library, and its key there
    data TEXT NOT NULL,
    PRIMARY KEY (project, id)
);
"""


class ZoteroItems(Table):
    def all(self) -> list[str]:
        return self.sql.column("SELECT data FROM zotero_items WHERE project = ? ORDER BY id", self.project)

    def of(self, name: str) -> str | None:
        data: str | None = self.sql.value(
            "SELECT data FROM zotero_items WHERE project = ? AND id = ?", self.project, name
        )
        return data

    def put(self, name: str, data: str) -> None:
        query = "INSERT INTO zotero_items VALUES (?, ?, ?) ON CONFLICT (project, id) DO UPDATE SET data = excluded.data"
        self.sql.run(query, self.project, name, data)

    def remove(self, name: str) -> None:
        self.sql.run("DELETE FROM zotero_items WHERE project = ? AND id = ?", self.project, name)
