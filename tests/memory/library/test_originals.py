"""A document's file is kept once, goes wherever the memory goes, and never outlasts its text."""

import json
import random
from pathlib import Path

import pytest

from memoranda import Memory
from support.exports import write
from support.histories import files_holding
from support.papers import make_paper

MARKER = "onlyinthefile"
PAPER = make_paper("Deep Drains Raise Rye Yields", "Drains lay at 90 cm.", "The quokka was unharmed.")
# Three parts long, and with something that only a search of the stored bytes finds.
RYE = PAPER.replace(b"%%EOF", b"%%EOF\n%" + MARKER.encode(), 1)
LARGE = f"Rye.\n\n![](data:image/png;base64,{random.Random(1).randbytes(800_000).hex()})".encode()


def stored(memory):
    """How many files the vault has."""
    with memory.record.database.transaction(write=False) as sql:
        rows = sql.value("SELECT count(DISTINCT hash) FROM original_parts")
    return rows + len(list(memory.settings.home.glob("originals/*")))


def test_it_is_kept_once_and_a_project_sees_only_its_own(memory, take):
    take("a.pdf", RYE), take("copy.pdf", RYE), take("r.bib", "@book{b, title = {Bees}}")
    other = memory.for_project("other")
    other.import_file("a.pdf", embed=False)
    original = memory.documents.original("soler2021deep")
    assert (original.data, original.name, original.media_type) == (RYE, "a.pdf", "application/pdf")
    assert (stored(memory), memory.documents.original("b")) == (1, None)
    other.documents.remove("soler2021deep")
    assert memory.documents.original("soler2021deep") == original

    lines = [line | {"data": ""} if "data" in line else line for line in map(json.loads, memory.export())]
    other.import_file(write("claim.jsonl", "\n".join(map(json.dumps, lines))), embed=False)
    assert other.documents.original("soler2021deep") is None


def test_none_is_left_of_an_earlier_version_or_a_removed_work(memory, take):
    take("a.md", "At 45 cm."), take("a.md", "At 60 cm.")
    assert (stored(memory), memory.documents.original("a").data) == (1, b"At 60 cm.")
    memory.documents.remove("a")
    assert stored(memory) == 0


def test_an_export_and_a_backup_hold_it(memory, take, tmp_path):
    take("large.md", LARGE)
    lines = list(memory.export())
    assert max(map(len, lines)) < 1_100_000
    (tmp_path / "copy").mkdir()
    memory.backup(tmp_path / "copy" / "memoranda.db")
    assert [file.name for file in (tmp_path / "copy").iterdir()] == ["memoranda.db"]
    with Memory(tmp_path / "other") as other, Memory(tmp_path / "copy") as copy:
        assert other.import_file(write("all.jsonl", "\n".join(lines)), embed=False).skipped == 0
        assert other.documents.original("large").data == copy.documents.original("large").data == LARGE
        assert (stored(copy), (tmp_path / "copy" / "memoranda.db").stat().st_size < len(LARGE)) == (1, True)


def test_a_damaged_original_in_an_export_is_named_and_its_text_is_kept(memory, take):
    take("a.md", "At 45 cm.")
    lines = [line | {"data": "QXQgOTkgY20u"} if "data" in line else line for line in map(json.loads, memory.export())]
    other = memory.for_project("other")
    receipt = other.import_file(write("all.jsonl", "\n".join(map(json.dumps, lines))), embed=False)
    assert "a.md is damaged" in receipt.reasons[0] and other.documents.original("a") is None


@pytest.mark.parametrize("what", ["quokka", "Bo Wu", "session", "turn"])
def test_forget_takes_it_with_any_of_its_text_and_it_stays_out(memory, take, home, what):
    take("a.pdf", RYE), take("n.md", "Hives.")
    export, session = write("all.jsonl", "\n".join(memory.export())), memory.documents.get("Soler 2021").session
    asked = {"session": {"session": session}, "turn": {"id": memory.turns(session)[1].id}}.get(what, {"matching": what})
    assert files_holding(home, MARKER)
    assert any("a.pdf" in f"{held.label} {held.text}" for held in memory.forget(**asked, dry_run=True).others)
    memory.forget(**asked)
    assert (files_holding(home, MARKER), stored(memory)) == ([], 1)
    take("a.pdf"), take(export), take("resaved.pdf", RYE + b"\n")
    assert (files_holding(home, MARKER), stored(memory)) == ([], 1)
    take("a.pdf", again=True)
    assert RYE in [file.data for found in memory.library() if (file := memory.documents.original(found.key))]


def test_forget_finds_what_only_the_file_says(memory, take, home):
    page = "<html><body><p>Rye grew well in the lower field.</p><!-- ask Zebedee --></body></html>"
    take("a.html", page)
    assert [held.kind for held in memory.forget(matching="Zebedee").others] == ["original"]
    take("a.html"), take("a.html", page.replace("well", "badly"))
    assert files_holding(home, "zebedee") == [] and "badly" in memory.documents.read("a").pages[0].text


@pytest.mark.sqlite_only
def test_a_lost_original_is_put_back_by_an_import(memory, take, home):
    take("a.pdf", RYE)
    next(Path(home, "originals").iterdir()).unlink()
    assert memory.documents.original("Soler 2021") is None
    assert take("a.pdf").turns == 0 and memory.documents.original("Soler 2021").data == RYE
