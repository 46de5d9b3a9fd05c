"""Keyword search. Terms come ready-made from text/words.py, so the database only keeps their postings."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from memoranda.evidence.passage import Passage
from memoranda.memory.record.sql import Table
from memoranda.text.words import index_text

# The `ascii` tokenizer splits at the spaces between terms, and changes nothing.
FORMAT_2 = """
DROP TABLE keywords;
CREATE VIRTUAL TABLE keywords USING fts5 (words, content = '', columnsize = 0, tokenize = 'ascii');
"""
_BATCH = 2000  # turns


def indexed_words(heading: str, passage: Passage, words: str) -> str:
    """`words` are those of its own text. It is also found by what stands above it."""
    above = f"{heading}\n{passage.section}\n{passage.context}"
    return " ".join(filter(None, [index_text(above) if above.strip() else "", words]))


class Keywords(Table):
    def add(self, passage: int, words: str) -> None:
        self.sql.run("INSERT INTO keywords (rowid, words) VALUES (?, ?)", passage, words)

    def add_all(self, words: dict[int, str]) -> None:
        if self.sql.held_words is None:
            self.sql.run_many("INSERT INTO keywords (rowid, words) VALUES (?, ?)", words.items())
        else:
            self.sql.held_words |= words

    @contextmanager
    def together(self) -> Iterator[None]:
        """What is added meanwhile is indexed at the end. FTS5 would write a segment at each other table's insert."""
        held = self.sql.held_words = {}
        try:
            yield
        finally:
            self.sql.held_words = None
        if held:
            self.add_all(held)

    def remove(self, passage: int, words: str) -> None:
        if self.sql.held_words and self.sql.held_words.pop(passage, None) is not None:
            return
        self.sql.run("INSERT INTO keywords (keywords, rowid, words) VALUES ('delete', ?, ?)", passage, words)

    def purge(self) -> None:
        self.sql.run("INSERT INTO keywords (keywords) VALUES ('optimize')")  # until merged, deleted words stay in FTS5

    def occurrences(self, term: str) -> NDArray[np.int64]:
        """The key of a passage, of any project, once for each time that it holds `term`."""
        return self.sql.integers("doc", "postings WHERE term = ?", term)

    def holding(self, term: str, after: int) -> NDArray[np.int64]:
        """The keys past a cursor of passages that hold `term`, without reading the earlier ones."""
        return self.sql.integers("rowid", "keywords WHERE keywords MATCH ? AND rowid > ?", f'"{term}"', after)

    def fill(self) -> None:
        """Index the passages of format 1, in a table that has none of them."""
        query = "SELECT key, heading, text FROM turns WHERE project || '' = ? AND key > ? ORDER BY key LIMIT ?"
        after = 0
        while turns := {key: rest for key, *rest in self.sql.rows(query, self.project, after, _BATCH)}:
            spans = "SELECT key, turn, start, stop FROM passages WHERE turn IN ? ORDER BY key"
            for passage, turn, start, stop in list(self.sql.rows(spans, list(turns))):
                heading, text = turns[turn]
                self.add(passage, index_text(f"{heading}\n{text[start:stop]}"))
            after = max(turns)
