"""What keeping the originals costs `recall` and `forget`: one library with them, and the same library without.

    python benchmarks/originals.py [--papers 1000] [--megabytes 2] [--postgres]

Each paper has eight pages of made-up prose and a file of random bytes, put in through `Library.save`, so no time goes
on reading PDFs. Vectors are random. It needs as much free disk as the originals take, and deletes all afterwards.
"""

import argparse
import random
import statistics
import sys
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from memoranda import Memory
from memoranda.documents.document import Document, Original, Page
from memoranda.documents.reference import Author, Reference
from memoranda.memory.vectors.embedder import Vectors

PAGES, SENTENCES = 8, 12
WORDS = ["".join(random.Random(number).choices("aeioubdgklmnprst", k=7)) for number in range(5000)]


class RandomVectors:
    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        vectors = np.stack([np.random.default_rng(zlib.crc32(text.encode())).normal(size=384) for text in texts])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def fill(memory: Memory, papers: int, size: int) -> None:
    for number in range(papers):
        chance = random.Random(number)
        texts = [
            " ".join(" ".join(chance.choices(WORDS, k=14)).capitalize() + "." for _ in range(SENTENCES))
            for _ in range(PAGES)
        ]
        pages = [Page(f"{text} The sample was lot{number}x{page}z.", page) for page, text in enumerate(texts, 1)]
        reference = Reference(title=f"Study {number}", authors=(Author(WORDS[number]),), doi=f"10.1234/{number}")
        data = b"%PDF-" + np.random.default_rng(number).bytes(size)
        original = Original(data, f"{number}.pdf", "application/pdf") if size else None
        memory.documents.save(reference, Document("", pages, reference=reference, page_count=PAGES, original=original))


def compare(name: str, memories: Sequence[Memory], act: Callable[[Memory, int], object], rounds: int) -> None:
    """Each goes first in turn, so that both meet the same noise."""
    clock, processor = ([[] for _ in memories] for _ in range(2))
    for number in range(rounds):
        for at, memory in list(enumerate(memories))[:: (-1) ** number]:
            began = time.perf_counter(), time.process_time()
            act(memory, number)
            clock[at].append(time.perf_counter() - began[0])
            processor[at].append(time.process_time() - began[1])
    for label, times in (("clock", clock), ("processor", processor)):
        without, kept = map(statistics.median, times)
        print(f"{name:16}{label:10}{without * 1000:9,.0f} ms without{kept * 1000:9,.0f} ms with{kept / without:7.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--papers", type=int, default=1000)
    parser.add_argument("--megabytes", type=float, default=2)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder, urls = Path(stack.enter_context(TemporaryDirectory())), [None, None]
        if options.postgres:
            sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
            from support.postgres import Postgres

            server = stack.enter_context(Postgres(durable=True))
            urls = [server.url(server.new_database()) for _ in urls]
        memories = []
        for size, url in zip((0, int(options.megabytes * 1e6)), urls, strict=True):
            memory = stack.enter_context(Memory(folder / str(size), database_url=url))
            memory.vector_store.space.embedder = RandomVectors()
            fill(memory, options.papers, size)
            memory.catch_up()
            memories.append(memory)
        compare("recall", memories, lambda memory, n: memory.recall(" ".join(WORDS[n : n + 3])), 30)
        compare("forget a phrase", memories, lambda memory, n: memory.forget(matching=f"lot{n}x3z"), 4)
        compare("forget a paper", memories, lambda memory, n: memory.forget(session=memory.library()[n].session), 4)


if __name__ == "__main__":
    main()
