"""How long `import --no-embed` takes for a large BibTeX file, and for a Zotero library that hasn't changed.

    python benchmarks/references.py [--entries 10000] [--items 2000]

Entries are made up, each with four authors and an abstract of 120 words. Zotero is the tests' loopback server, and each
of its items has a note. Times are the whole command's processor time.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.zotero import Zotero  # noqa: E402

WORDS = sorted({word for page in ROOT.glob("docs/*.md") for word in re.findall("[a-z]{3,}", page.read_text("utf-8"))})


def words(count: int) -> str:
    return " ".join(random.choices(WORDS, k=count)).capitalize()


def abstract() -> str:
    return " ".join(f"{words(20)}." for _ in range(6))


def entry(number: int) -> str:
    fields = {
        "title": words(9),
        "author": " and ".join(f"{words(1)}, {words(1)}" for _ in range(4)),
        "journal": words(3),
        "year": 1990 + number % 35,
        "volume": number % 50,
        "pages": f"{number % 300}--{number % 300 + 9}",
        "doi": f"10.1000/x{number}",
        "abstract": abstract(),
        "keywords": f"{words(1)}, {words(2)}",
    }
    return f"@article{{k{number},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items()) + "}\n"


def seconds(home: Path, *arguments: str, **settings: str) -> float:
    command = [sys.executable, "-m", "memoranda", "import", "--no-embed", *arguments]
    before = os.times()
    subprocess.run(command, env=os.environ | {"MEMORANDA_HOME": str(home)} | settings, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=10_000)
    parser.add_argument("--items", type=int, default=2000)
    asked = parser.parse_args()
    random.seed(0)
    with TemporaryDirectory() as name, Zotero(folder := Path(name)) as zotero:
        (folder / "all.bib").write_text("".join(map(entry, range(asked.entries))), "utf-8")
        print(f"{asked.entries:,} entries: {seconds(folder / 'bib', str(folder / 'all.bib')):.1f} s")
        collections = [zotero.collection(f"Topic {number}") for number in range(20)]
        for _ in range(asked.items):
            item = zotero.paper(words(9), words(1), abstractNote=abstract(), collections=[random.choice(collections)])
            zotero.add("note", parentItem=item, note=f"<p>{words(30)}</p>")
        for state in ("new", "unchanged"):
            took = seconds(folder / "home", "--zotero", MEMORANDA_ZOTERO_URL=zotero.settings["zotero_url"])
            print(f"{asked.items:,} {state} items of Zotero: {took:.1f} s")


if __name__ == "__main__":
    main()
