"""Time and memory to make a generated ChatGPT export searchable by keyword, at a size and at a tenth of it.

The export is all conversation, with no attachments. Its words are invented, with a natural spread of frequencies.
Each import runs in a new process, into an empty store. Exits with 1 if a target is missed.
"""

import argparse
import json
import random
import resource
import sys
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from multiprocessing import get_context
from pathlib import Path

MEGABYTE = 1_000_000
MOST_MEGABYTES = 500
MOST_SLOWDOWN = 12
NEEDLE = "The quokka was weighed at dusk."
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvw" for vowel in "aeiou"]


class Author:
    def __init__(self):
        self.random = random.Random(0)
        words = ["".join(self.random.choices(SYLLABLES, k=self.random.randint(1, 4))) for _ in range(50_000)]
        weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
        self.words = self.random.choices(words, cum_weights=weights, k=1_000_000)

    def text(self, sentences):
        starts = [self.random.randrange(len(self.words) - 14) for _ in range(sentences)]
        return " ".join(" ".join(self.words[start : start + 14]).capitalize() + "." for start in starts)

    def id(self):
        return str(uuid.UUID(int=self.random.getrandbits(128)))

    def texts(self):
        pairs = range(self.random.randint(1, 15))
        return [self.text(self.random.randint(*sentences)) for _ in pairs for sentences in ((1, 4), (3, 25))]

    def conversation(self, texts, started):
        parent = self.id()
        mapping = {parent: {"id": parent, "message": None, "parent": None, "children": []}}
        for index, text in enumerate(texts):
            node = self.id()
            message = {
                "id": node,
                "author": {"role": "assistant" if index % 2 else "user", "name": None, "metadata": {}},
                "create_time": started + 30.5 * index,
                "update_time": None,
                "content": {"content_type": "text", "parts": [text]},
                "status": "finished_successfully",
                "end_turn": True,
                "weight": 1.0,
                "metadata": {"request_id": self.id(), "message_type": None, "citations": [], "model_slug": "auto"},
                "recipient": "all",
            }
            mapping[parent]["children"].append(node)
            mapping[node] = {"id": node, "message": message, "parent": parent, "children": []}
            parent = node
        return {"id": self.id(), "title": self.text(1), "mapping": mapping, "current_node": parent}


def generate(path, megabytes):
    """Returns the number of turns. The last is NEEDLE."""
    author, turns, started = Author(), 0, 1_700_000_000
    with path.open("wb") as file:
        file.write(b"[")
        while file.tell() < megabytes * MEGABYTE:
            texts = author.texts()
            file.write(json.dumps(author.conversation(texts, started)).encode() + b", ")
            turns, started = turns + len(texts), started + 3600
        file.write(json.dumps(author.conversation([NEEDLE], started)).encode() + b"]")
    return turns + 1


def measure(path, home):
    from memoranda import Memory

    with Memory(home) as memory:
        wall, processor = time.perf_counter(), time.process_time()
        receipt = memory.import_file(path, embed=False)
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        found = any(hit.text == NEEDLE for hit in memory.recall("quokka"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"turns": receipt.turns, "found": found, "wall": wall, "processor": processor, "peak": peak / MEGABYTE}


def in_new_process(function, *args):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *args).result()


def run(megabytes):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "conversations.json")
        turns = in_new_process(generate, path, megabytes)
        result = in_new_process(measure, path, Path(folder, "home"))
    if result["turns"] != turns or not result["found"]:
        sys.exit(f"Of {turns} turns, {result['turns']} were stored; the last was recalled: {result['found']}.")
    print(
        f"| {megabytes:g} MB | {turns:,} | {result['wall']:.1f} s | {result['processor']:.1f} s "
        f"| {result['peak']:.0f} MB |",
        flush=True,
    )
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=200)
    megabytes = parser.parse_args().megabytes
    print("| Export | Turns | Time | Processor time | Peak memory, with one recall |\n|---|---|---|---|---|")
    small, large = run(megabytes / 10), run(megabytes)
    slowdown = large["wall"] / small["wall"]
    print(
        f"\nTen times the input took {slowdown:.1f} times as long, and "
        f"{large['processor'] / small['processor']:.1f} times the processor time."
    )
    if large["peak"] >= MOST_MEGABYTES or slowdown > MOST_SLOWDOWN:
        sys.exit(f"The targets are under {MOST_MEGABYTES} MB, and at most {MOST_SLOWDOWN} times as long.")


if __name__ == "__main__":
    main()
