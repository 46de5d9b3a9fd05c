"""The time of a run that reads eight slow pages in one step, against a run that reads one.

It goes through `Assistant` with memory on, a scripted model and a loopback site, and is timed until the answer.
"""

import argparse
import random
import statistics
import sys
import textwrap
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from memoranda import Assistant, Memory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.pdf import make_pdf
from support.scripted import ScriptedModel, act, answer, call
from support.site import Site

WORDS = "the soil probe was read at each plot and its depth noted before rain fell on a field of barley".split()  # noqa: SIM905
PARAGRAPHS = 40  # of 100 words
TARGET = 1.5


def serve(site, kind, delay, rng):
    """A page that is unlike any other, so that nothing is cached. Returns its URL and a quote from it."""
    paragraphs = [" ".join(rng.choices(WORDS, k=100)).capitalize() + "." for _ in range(PARAGRAPHS)]
    path, quote = f"/{len(site.replies)}", " ".join(paragraphs[-1].split()[:12])
    if kind == "HTML":
        return site.page(path, "Field notes", *paragraphs, delay=delay), quote
    pdf = make_pdf(*(textwrap.fill(" ".join(paragraphs[at : at + 5]), 100) for at in range(0, PARAGRAPHS, 5)))
    return site.serve(path, pdf, "application/pdf", delay=delay), quote


def seconds_to_answer(site, pages):
    reads = act(*(call("read_page", url=url) for url, _ in pages))
    citations = [(number, quote) for number, (_, quote) in enumerate(pages, 1)]
    model = ScriptedModel(reads, answer("It is deep.", *citations))
    question = "How deep is the probe? " + " ".join(url for url, _ in pages)
    with TemporaryDirectory() as home, Memory(home) as memory, Assistant(memory, model=model, **site.settings) as asker:
        started = time.perf_counter()
        result = next(event.result for event in asker.stream(question) if event.type == "answered")
        seconds = time.perf_counter() - started
    if sum(source.verified for source in result.sources) != len(pages):
        sys.exit(f"Not every page was read and cited: {result.warnings}")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=1.0, help="seconds that the site waits before each reply")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    rng = random.Random(0)
    ratios = []
    print("| Pages | One, median s | Eight, median s | Ratio |\n|---|---|---|---|")
    with Site() as site:
        for kind in ("HTML", "PDF"):
            seconds_to_answer(site, [serve(site, kind, 0, rng)])  # imports, which would flatter the ratio
            times = {1: [], 8: []}
            for count in [1, 8] * options.repeats:
                pages = [serve(site, kind, options.delay, rng) for _ in range(count)]
                times[count].append(seconds_to_answer(site, pages))
            one, eight = map(statistics.median, times.values())
            ratios.append(eight / one)
            print(f"| {kind} | {one:.2f} | {eight:.2f} | {eight / one:.2f} |")
    return max(ratios) > TARGET


if __name__ == "__main__":
    sys.exit(main())
