"""How well papers are read into the library, and how fast.

PAPERS is a folder of PDFs with an expected.json. For each file's name, that has `title`, `first_author`, `year`, `doi`,
`arxiv` and `questions`, each with `question` and the answering `page`. Exits with 1 if a target is missed.
"""

import argparse
import io
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from memoranda import Memory

LEAST_FOUND = 0.85
LEAST_KNOWN = 7 / 8
MOST_MEGABYTES = 500


def reading(papers: Path) -> bool:
    """Whether the targets are met."""
    expected = json.loads((papers / "expected.json").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as home, Memory(home) as memory:
        for name in expected:
            memory.import_file(papers / name)
        entries = {Path(entry.path).name: entry for entry in memory.library()}
        met = True
        print("| Field | Right | Unknown | Wrong |\n|---|---|---|---|")
        for field in ("title", "first_author", "year", "doi", "arxiv"):
            pairs = [(value_of(entries[name], field), paper[field]) for name, paper in expected.items()]
            right = sum(given == true for given, true in pairs)
            wrong = sum(given not in (true, None) for given, true in pairs)
            print(f"| {field} | {right} of {len(pairs)} | {len(pairs) - right - wrong} | {wrong} |")
            met &= not wrong and right >= len(pairs) * (1 if field == "title" else LEAST_KNOWN)

        questions = [(entries[name], asked) for name, paper in expected.items() for asked in paper["questions"]]
        print("\n| Searched | Answering page in the top three hits |\n|---|---|")
        for scope in ("The one paper", "The whole library"):
            found = 0
            for entry, asked in questions:
                hits = memory.recall(asked["question"], within=[entry.key] if scope == "The one paper" else None)
                found += any((hit.session, hit.page) == (entry.session, asked["page"]) for hit in hits[:3])
            print(f"| {scope} | {found} of {len(questions)} |")
    return met and found >= LEAST_FOUND * len(questions)


def value_of(entry: Any, field: str) -> object:
    if field == "first_author":
        return entry.authors[0].family if entry.authors else None
    return getattr(entry, field)


def generate(papers: Path, folder: Path, count: int) -> int:
    """The papers in turn, each behind a title page of its own, so that no two are one work."""
    import pypdfium2
    from reportlab.pdfgen.canvas import Canvas

    pages = 0
    for number, source in enumerate(islice(cycle(sorted(papers.glob("*.pdf"))), count)):
        cover = Canvas(front := io.BytesIO())
        cover.drawString(60, 700, f"DOI: 10.5555/copy.{number}")
        cover.setFontSize(20)
        cover.drawString(60, 750, f"Field Report {number} of the Survey")
        cover.save()
        with pypdfium2.PdfDocument(front.getvalue()) as paper, pypdfium2.PdfDocument(source) as original:
            paper.import_pages(original)
            paper.save(folder / f"{number}.pdf")
            pages += len(paper)
    return pages


def measure(folder: Path, home: Path) -> tuple[float, ...]:
    seconds = []
    with Memory(home) as memory:
        for _ in range(2):
            started = time.process_time()
            memory.import_file(folder, embed=False)
            seconds.append(time.process_time() - started)
        stored = len(memory.sessions(kind="document"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (10**6 if sys.platform == "darwin" else 10**3)
    return stored, *seconds, peak


def in_new_process(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def speed(papers: Path, count: int) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "papers")).mkdir()
        pages = in_new_process(generate, papers, folder, count)
        stored, first, second, peak = in_new_process(measure, folder, Path(scratch, "home"))
    print(
        "| Papers | Pages | Pages a second of processor time | Importing again | Peak memory |\n|---|---|---|---|---|"
    )
    print(f"| {stored:,} | {pages:,} | {pages / first:.0f} | {second:.1f} s | {peak:.0f} MB |")
    return stored == count and peak < MOST_MEGABYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("papers", type=Path, metavar="PAPERS")
    parser.add_argument("--speed", type=int, metavar="N", help="instead, import N papers until keywords work")
    given = parser.parse_args()
    if not (speed(given.papers, given.speed) if given.speed else reading(given.papers)):
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
