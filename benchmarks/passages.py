"""How often recall finds the evidence in a library of papers, beside BM25 and vectors alone; and how fast.

DATA holds papers/, questions.jsonl (on results) and design.jsonl (on methods and limits, naming their paper). A line
has `question`, `paper` (a file's name) and `evidence` (a list of quotes). Exits with 1 if a target is missed.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sets import verdict

from memoranda import Memory
from memoranda.memory.recall.keywords import KeywordSearch
from memoranda.memory.recall.passage_table import Catalog
from memoranda.memory.types import Hit
from memoranda.text.words import folded, words

TARGETS = {"library": 76, "library_8000": 95, "paper": 78, "design": 88}
MOST_LOSS = 5  # points of library_8000, while only titles and abstracts are embedded
OVERLAP, LABEL = 50, 40  # letters and digits in a row; characters that a hit costs beyond its text
DEPTH = 40

Case = dict[str, Any]
Search = Callable[[str, str | None], Sequence[Hit]]  # a question, and the key of the one paper to search


def bare(text: str) -> str:
    return "".join(words(folded(text)))


def found(hits: Sequence[Hit], case: Case, room: int) -> bool:
    quotes = [bare(quote) for quote in case["evidence"]]
    runs = {quote[at : at + OVERLAP] for quote in quotes for at in range(max(len(quote) - OVERLAP, 0) + 1)}
    for hit in hits:
        if room > 0 and hit.key == case["key"] and any(map(bare(hit.text[:room]).__contains__, runs)):
            return True
        room -= len(hit.text) + LABEL
    return False


def scores(search: Search, results: list[Case], design: list[Case]) -> dict[str, list[bool]]:
    whole = [search(case["question"], None) for case in results]
    return {
        "library": [found(hits, case, 2000) for hits, case in zip(whole, results, strict=True)],
        "library_8000": [found(hits, case, 8000) for hits, case in zip(whole, results, strict=True)],
        "paper": [found(search(case["question"], case["key"]), case, 2000) for case in results],
        "design": [found(search(case["question"], None), case, 2000) for case in design],
    }


def recall(memory: Memory, question: str, key: str | None) -> Sequence[Hit]:
    return memory.recall(question, 3000, within=key and [key])


def baseline(memory: Memory, by_meaning: bool) -> Search:
    """One index alone, over the same passages."""
    with memory.record.read() as tx:
        catalog, sessions = Catalog().refreshed(tx), {key: session for session, key, *_ in tx.passages.document_names()}
        embedded, vectors = memory.vector_store.vectors_of(tx, catalog.keys.tolist())

    def search(question: str, key: str | None) -> Sequence[Hit]:
        with memory.record.read() as tx:
            if by_meaning:
                ranks = np.zeros(len(catalog))
                ranks[catalog.places(embedded)] = (
                    vectors @ memory.vector_store.embedder.embed([question], query=True)[0]
                )
            else:
                ranks = np.array(KeywordSearch().match(tx, catalog, question).scores)
            if key:
                ranks[catalog.sessions != sessions[key]] = -1
            keys = catalog.keys[np.argsort(-ranks)[:DEPTH]].tolist()
            return list(map(tx.passages.hits(keys).__getitem__, keys))

    return search


def embed_abstracts(memory: Memory) -> None:
    """Start embedding, and interrupt it once they are done."""

    def watch(done: int, total: int) -> None:
        with memory.record.read() as tx:
            if not tx.vectors.pending(memory.vector_store.key, 0, 1, leading=True):
                raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        memory.catch_up(watch)


def percent(outcomes: Sequence[bool]) -> float:
    return round(100 * statistics.mean(outcomes), 1)


def run(data: Path, memory: Memory) -> bool:
    started = time.process_time()
    is_new = memory.import_file(data / "papers", embed=False).turns > 0
    embed_abstracts(memory)
    seconds = time.process_time() - started
    keys = {Path(entry.path or "").name: entry.key for entry in memory.library()}
    results, design = (
        [case | {"key": keys[case["paper"]]} for case in map(json.loads, (data / name).read_bytes().splitlines())]
        for name in ("questions.jsonl", "design.jsonl")
    )
    rows = {}
    if is_new:
        rows["With only titles and abstracts embedded"] = early = scores(partial(recall, memory), results, design)
        started = time.process_time()
        memory.catch_up()
        print(
            f"Import: {seconds + time.process_time() - started:.0f} s of processor time; abstracts by {seconds:.0f} s"
        )
    rows["memoranda"] = ours = scores(partial(recall, memory), results, design)
    held_out = set(sorted(keys)[1::2])
    rows["On the held-out papers"] = {
        name: [
            outcome
            for outcome, case in zip(outcomes, design if name == "design" else results, strict=True)
            if case["paper"] in held_out
        ]
        for name, outcomes in ours.items()
    }
    rows["BM25 alone"] = scores(baseline(memory, by_meaning=False), results, design)
    rows["Vectors alone"] = scores(baseline(memory, by_meaning=True), results, design)
    print(f"| | {' | '.join(TARGETS)} |\n{'|---' * 5}|")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(str(percent(outcomes)) for outcomes in row.values())} |")

    times = []
    for case in results[::4]:
        started = time.process_time()
        recall(memory, case["question"], None)
        times.append(time.process_time() - started)
    print(f"Median warm recall: {1000 * statistics.median(times):.0f} ms of processor time")
    met = [verdict(name, percent(ours[name]), least=target) for name, target in TARGETS.items()]
    if is_new:
        loss = percent(ours["library_8000"]) - percent(early["library_8000"])
        met.append(verdict("Loss with only titles and abstracts", loss, most=MOST_LOSS))
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--store", type=Path, help="keep the store here; a second run then leaves out the import")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, Memory(options.store or scratch) as memory:
        sys.exit(not run(options.data, memory))


if __name__ == "__main__":
    main()
