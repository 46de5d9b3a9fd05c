"""How a folder of PDFs is read: its speed, the tables found, and whether any prose is broken up or lost.

Poppler's `pdftotext` is the independent reader. A sentence of its text is whole if its letters and digits stand in a
row on the same page of ours. A word is kept if its letters and digits are anywhere on that page; running heads and
line numbers, which are dropped on purpose, count as lost. PDFium's plain text is the baseline.
"""

import argparse
import re
import subprocess
import time
import unicodedata
from collections import Counter
from pathlib import Path

from pypdfium2 import PdfDocument

from memoranda.documents.read import read_document
from memoranda.errors import InputError

LONG = 100  # characters of a sentence


def plain(text):
    """Without accents, which pdftotext may leave apart from their letters."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold().replace("ı", "i"))


def count(printed, texts):
    found = Counter()
    for number, theirs in enumerate(printed, 1):
        ours = plain(texts.get(number, ""))
        sentences = [
            plain(one) for one in re.split(r"(?<=[.!?])\s+|\n\n", theirs) if len(one) >= LONG and one[-1] == "."
        ]
        words = [word for word in map(plain, theirs.split()) if len(word) > 3]
        found.update(sentences=len(sentences), whole=sum(sentence in ours for sentence in sentences))
        found.update(words=len(words), kept=sum(word in ours for word in words))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    pages, tables, seconds, counts = 0, 0, 0.0, {"memoranda": Counter(), "PDFium's plain text": Counter()}
    for path in sorted(parser.parse_args().folder.rglob("*.pdf")):
        data, start = path.read_bytes(), time.process_time()
        try:
            document = read_document(data, path.name)
        except InputError as error:
            print(error)
            continue
        seconds += time.process_time() - start
        pages += document.page_count
        tables += sum(page.text.count("\n| --- |") for page in document.pages)
        poppler = subprocess.run(["pdftotext", "-q", path, "-"], capture_output=True, encoding="utf-8", check=True)
        ours = {page.number: page.text for page in document.pages}
        unmended = {at: page.get_textpage().get_text_range() for at, page in enumerate(PdfDocument(data), 1)}
        for total, read in zip(counts.values(), (ours, unmended), strict=True):
            total.update(count(poppler.stdout.split("\f"), read))
    if not pages:
        parser.error("the folder has no PDF that can be read")
    print(f"{pages} pages with {tables} tables, at {pages / seconds:.0f} pages a second of processor time")
    for name, total in counts.items():
        whole, kept = total["whole"] / (total["sentences"] or 1), total["kept"] / (total["words"] or 1)
        print(f"{name}: {whole:.1%} of {total['sentences']} long sentences whole, {kept:.1%} of words kept")


if __name__ == "__main__":
    main()
