"""What ten times the size costs. Each case is timed at two sizes, in processor time, taking the best of some runs."""

import argparse
import itertools
import logging
import random
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sets import verdict

from memoranda import Assistant, Memory
from memoranda.memory.journal import Journal, ProposedFact

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.histories import filler
from support.scripted import ScriptedModel, answer

MOST_GROWTH = 12

_BATCHES = itertools.count()


class Noise:
    """Embedding takes the same time for each passage, and would hide all else."""

    def embed(self, texts: list[str], *, query: bool = False) -> np.ndarray:
        rows = np.stack([np.random.default_rng(zlib.crc32(text.encode())).normal(size=384) for text in texts])
        rows = rows.astype(np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def long_turn(memory: Memory, characters: int) -> Callable[[], object]:
    """Store one turn, embed it, recall from it and forget it."""
    text = " ".join(map(filler, random.Random(1).sample(range(10**6), characters // 40)))[:characters]
    memory.vector_store.space.embedder = Noise()

    def work() -> None:
        turn = memory.add(text, session="long")
        assert memory.recall("a cracked kiln")
        memory.forget(turn.id)

    return work


def fact_versions(memory: Memory, versions: int) -> Callable[[], object]:
    """Correct one fact so many times, then list its history, summarise, recall, export and forget it."""
    memory.vector_store.space.embedder = Noise()
    journal = Journal(memory)

    def work() -> None:
        for number in range(versions):
            turn = journal.write(f"s{number}", said := f"The probes sit at {number} cm.", role="user")
            journal.reflect(
                turn.session, through=turn.id, summary=said, claims=[ProposedFact("fact", "depth", said, said)]
            )
        [fact] = memory.facts()
        assert len(memory.facts(history=True)) == versions
        assert memory.summary() and memory.recall("probes") and list(memory.export())
        memory.forget(fact.id)

    return work


def citations(memory: Memory, count: int) -> Callable[[], object]:
    """One answer with so many citations, of an attached text that has 100 sentences for each."""
    batch = next(_BATCHES)  # new words for each run, so that no cache serves the smaller size
    sentences = [f"Sample {number} of batch {batch} weighed {number * 7} grams." for number in range(100 * count)]
    reply = answer("See the samples [1].", *((1, quote) for quote in sentences[::100]))

    def work() -> None:
        with Assistant(model=ScriptedModel(reply), use_memory=False, sandbox="monty") as assistant:
            result = assistant.ask("What did they weigh?", attached_text=" ".join(sentences))
        assert [source.verified for source in result.sources] == [True] * count

    return work


# Each case makes, untimed, the work of a given size.
CASES: dict[str, tuple[Callable[[Memory, int], Callable[[], object]], int]] = {
    "One long turn, in characters": (long_turn, 500_000),
    "Versions of one fact": (fact_versions, 500),
    "Citations, and the length of their source": (citations, 50),  # a shorter text is shown whole, not searched
}


def seconds(case: Callable[[Memory, int], Callable[[], object]], size: int, runs: int) -> float:
    times = []
    for _ in range(runs):
        with TemporaryDirectory() as home, Memory(home) as memory:
            work = case(memory, size)
            started = time.process_time()
            work()
            times.append(time.process_time() - started)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    logging.disable(logging.WARNING)
    held = []
    for name, (case, size) in CASES.items():
        small, large = seconds(case, size, runs + 1), seconds(case, 10 * size, runs)  # the first run also loads modules
        print(f"{name}: {small:.2f} s for {size:,}, {large:.2f} s for {10 * size:,}")
        held.append(verdict("Ten times the size costs", large / small, most=MOST_GROWTH))
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
