"""Keeps a session's passages and keywords in step with its turns.

A chat's turns are cut one by one. A document's are cut together, since a section or a table runs on from turn to turn.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from memoranda.documents.document import Page
from memoranda.evidence.blocks import BLOCK_KINDS
from memoranda.evidence.gist import gist
from memoranda.evidence.passage import Passage, passages_of
from memoranda.evidence.sections import KINDS
from memoranda.memory.record.keyword_index import indexed_words
from memoranda.memory.record.postings import keywords_of
from memoranda.memory.record.sql import Row, Table
from memoranda.text.clean import passage_spans
from memoranda.text.words import index_text

FORMAT_3 = """
ALTER TABLE passages ADD COLUMN section TEXT NOT NULL DEFAULT '';
ALTER TABLE passages ADD COLUMN kind INTEGER NOT NULL DEFAULT 0;
ALTER TABLE passages ADD COLUMN block INTEGER NOT NULL DEFAULT 0;
ALTER TABLE passages ADD COLUMN context TEXT NOT NULL DEFAULT '';
ALTER TABLE passages ADD COLUMN abstract INTEGER NOT NULL DEFAULT 0;
ALTER TABLE passages ADD COLUMN precedence INTEGER NOT NULL DEFAULT 1;
ALTER TABLE vectors ADD COLUMN borrowed INTEGER NOT NULL DEFAULT 0;
"""
DOCUMENT_ROLES = ("document", "web")
_OPENING = 2  # passages that say what a document without an abstract is
ABOUT = "section, kind, block, context, abstract"  # the columns that `about` fills


class Precedence(IntEnum):
    """When a passage is embedded."""

    FIRST = 0  # a title or an abstract, so that every paper is soon found by meaning
    USUAL = 1
    NEVER = 2  # a reference list, or a section's bare name
    FAILED = 3  # `memoranda index` tries again


def about(passage: Passage) -> tuple[str, int, int, str, int]:
    kind, block = KINDS.index(passage.kind), BLOCK_KINDS.index(passage.block)
    return passage.section, kind, block, passage.context, int(passage.abstract)


def passage_of(row: Row, text: str) -> Passage:
    """From its row, and its turn's text."""
    start, stop, kind, block = row["start"], row["stop"], KINDS[row["kind"]], BLOCK_KINDS[row["block"]]
    return Passage(
        text[start:stop], None, start, stop, row["section"], kind, block, row["context"], bool(row["abstract"])
    )


def embedded_text(heading: str, passage: Passage) -> str:
    """A paper's passages stand under their section's name, and any other under its turn's heading."""
    return f"{heading}\n{gist(passage)}" if heading and not passage.kind else gist(passage)


class Cut(NamedTuple):
    turn: int
    heading: str
    passage: Passage
    precedence: int = Precedence.USUAL


class Cutting(Table):
    def add(self, cuts: Sequence[Cut], words: Mapping[str, str]) -> list[int]:
        """`words` are those of any texts that have been indexed already. Returns the new passages' keys."""
        newest = self.sql.value("SELECT coalesce(max(key), 0) FROM passages")
        query = f"INSERT INTO passages (turn, start, stop, {ABOUT}, precedence) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        rows = ((turn, each.start, each.stop, *about(each), int(precedence)) for turn, _, each, precedence in cuts)
        self.sql.run_many(query, rows)
        keys = self.sql.column("SELECT key FROM passages WHERE key > ? ORDER BY key", newest)
        indexed = (
            indexed_words(cut.heading, cut.passage, words.get(cut.passage.text) or index_text(cut.passage.text))
            for cut in cuts
        )
        keywords_of(self.sql, self.project).add_all(dict(zip(keys, indexed, strict=True)))
        return keys

    def stored(self, turns: Sequence[int]) -> dict[int, Cut]:
        """By their keys, in order."""
        query = "SELECT key, heading, text FROM turns WHERE key IN ?"
        texts = {key: (heading, text) for key, heading, text in self.sql.rows(query, turns)}
        query = f"SELECT key, turn, start, stop, {ABOUT}, precedence FROM passages WHERE turn IN ? ORDER BY key"
        return {
            row["key"]: Cut(turn, texts[turn][0], passage_of(row, texts[turn][1]), row["precedence"])
            for row in self.sql.rows(query, turns)
            for turn in [row["turn"]]
        }

    def drop(self, cuts: Mapping[int, Cut]) -> None:
        keywords = keywords_of(self.sql, self.project)
        for key, cut in cuts.items():
            keywords.remove(key, indexed_words(cut.heading, cut.passage, index_text(cut.passage.text)))
        self.sql.run("DELETE FROM passages WHERE key IN ?", cuts.keys())

    def turns_of(self, session: int) -> list[int]:
        return self.sql.column("SELECT key FROM turns WHERE session = ? ORDER BY key", session)

    def is_document(self, session: int) -> bool:
        return self.sql.value("SELECT kind FROM sessions WHERE key = ?", session) in ("document", "source")

    def recut(
        self,
        session: int,
        old: Mapping[int, Cut] | None = None,
        words: Mapping[str, str] | None = None,
        *,
        lend: bool = False,
    ) -> None:
        """Cut its turns as they now are. `old` is what was `stored` before their text changed.

        A passage that says the same keeps its vector. With `lend`, any other takes that of the old one at its middle.
        """
        old = self.stored(self.turns_of(session)) if old is None else old
        new = self._cuts(session)
        # Keys must rise through a session, so all that follows the first change is stored again.
        same = next((at for at, pair in enumerate(zip(old.values(), new, strict=False)) if pair[0] != pair[1]), None)
        same = min(len(old), len(new)) if same is None else same
        gone, new = dict(list(old.items())[same:]), new[same:]
        keys = self.add(new, words or {})
        if gone:
            self._pass_on_vectors(gone, dict(zip(keys, new, strict=True)), lend)
            self.drop(gone)
            self.sql.run("UPDATE state SET removals = removals + 1")

    def vectors_by_text(self, turns: Sequence[int]) -> dict[str, list[Row]]:
        cuts, found = self.stored(turns), dict[str, dict[int, Row]]()
        query = "SELECT space, vector, borrowed, passage FROM vectors WHERE passage IN ?"
        for *row, key in self.sql.rows(query, cuts.keys()):
            found.setdefault(embedded_text(cuts[key].heading, cuts[key].passage), {})[row[0]] = row
        return {text: list(rows.values()) for text, rows in found.items()}

    def restore_vectors(self, turns: Sequence[int], kept: Mapping[str, list[Row]]) -> None:
        rows = (
            (*row, key)
            for key, cut in self.stored(turns).items()
            for row in kept.get(embedded_text(cut.heading, cut.passage), ())
        )
        query = "INSERT INTO vectors (space, vector, borrowed, passage) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        self.sql.run_many(query, rows)

    def _cuts(self, session: int) -> list[Cut]:
        query = "SELECT key, heading, text, role, mark FROM turns WHERE session = ? ORDER BY key"
        turns, is_document = list(self.sql.rows(query, session)), self.is_document(session)
        parts = [turn for turn in turns if is_document and turn["role"] in DOCUMENT_ROLES]
        passages = passages_of([Page(turn["text"]) for turn in parts])
        has_abstract, cuts = any(passage.abstract for passage in passages), []
        for at, passage in enumerate(passages):
            turn = parts[passage.part]
            if turn["mark"] == "references" and passage.block != "table":
                passage = replace(passage, kind="references")
            leads = passage.abstract or passage.kind == "title" or (at < _OPENING and not has_abstract)
            precedence = Precedence.FIRST if leads else Precedence.USUAL
            if passage.kind == "references" or (passage.block == "heading" and passage.kind not in ("", "title")):
                precedence = Precedence.NEVER
            cuts.append(Cut(turn["key"], turn["heading"], replace(passage, part=0), precedence))
        for turn in turns:
            if not (is_document and turn["role"] in DOCUMENT_ROLES):
                cuts += [Cut(turn["key"], turn["heading"], passage) for passage in plain_passages(turn["text"])]
        return sorted(cuts, key=lambda cut: cut.turn)

    def _pass_on_vectors(self, gone: Mapping[int, Cut], new: Mapping[int, Cut], lend: bool) -> None:
        by_text = {(cut.turn, embedded_text(cut.heading, cut.passage)): key for key, cut in gone.items()}
        by_turn: dict[int, list[tuple[int, int]]] = {}
        for key, cut in gone.items() if lend else ():
            by_turn.setdefault(cut.turn, []).append((cut.passage.start, key))
        pairs = []
        for key, cut in new.items():
            if cut.precedence == Precedence.NEVER:
                continue
            middle = (cut.passage.start + cut.passage.stop) // 2
            if twin := by_text.get((cut.turn, embedded_text(cut.heading, cut.passage))):
                pairs.append((key, 0, twin))
            elif earlier := [old for start, old in by_turn.get(cut.turn, ()) if start <= middle]:
                pairs.append((key, 1, earlier[-1]))
        query = """INSERT INTO vectors (space, passage, vector, borrowed)
                   SELECT space, ?, vector, borrowed | ? FROM vectors WHERE passage = ?"""
        self.sql.run_many(query, pairs)


def plain_passages(text: str) -> list[Passage]:
    return [Passage(text[start:stop], None, start, stop) for start, stop in passage_spans(text)]
