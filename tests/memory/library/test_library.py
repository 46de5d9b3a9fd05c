"""Listing, opening and correcting; and what makes two files one document."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pypdfium2
import pytest

from memoranda import Memory
from memoranda.documents.read import Page, read_document
from memoranda.documents.reference import Author, Reference
from memoranda.errors import InputError
from memoranda.memory.importers.parsing.session_ids import derived_id, digest
from memoranda.memory.record.schema import FORMAT_1
from memoranda.memory.record.tombstones import summary_id
from support.exports import write, zipped
from support.histories import files_holding
from support.papers import Sheet, make_paper
from support.pdf import make_pdf

TITLE = "Deep Drains Raise Rye Yields"
RYE = make_paper(
    TITLE, "Drains lay at 90 cm.", "Yields rose by a fifth.", "The quokka was unharmed.", doi="10.1234/rye"
)
OATS = make_paper("Oats Resist Frost", "Seedlings lived at minus nine.", authors="Eva Berg and Li Na", year=2019)
BIB = f"@article{{Soler21, title = {{{TITLE}}}, author = {{Soler Vidal, Ana}}, year = 2021, volume = 4, %s}}"


def take(memory, file, content=None, **options):
    return memory.import_file(file if content is None else write(file, content), embed=False, **options)


def keys(memory):
    return [entry.key for entry in memory.library()]


def text(memory, key):
    return " ".join(page.text for page in memory.documents.read(key).pages)


def test_a_paper_is_listed_found_and_opened(memory, tmp_path):
    assert take(memory, "a.pdf", RYE, tags=["Review"]).documents == ["soler2021deep"]
    take(memory, "b.pdf", OATS)
    (entry,) = memory.library("SOLÉR 2021 drain")
    assert (entry.title, entry.authors[1], entry.doi, entry.pages) == (TITLE, Author("Wu", "Bo"), "10.1234/rye", 3)
    assert (entry.tags, entry.path) == (("Review",), str(tmp_path.resolve() / "a.pdf"))
    assert memory.documents.select(["review", "Soler2021Deep"]) == [entry]
    assert memory.documents.find(Reference(doi="10.1234/RYE")) == entry
    assert [page.number for page in memory.documents.read(entry.key, "3-9, 1").pages] == [1, 3]
    assert memory.documents.read(entry.key, 2).pages[0].text == "Yields rose by a fifth."


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda library: library.get("soler2021"), "Did you mean soler2021deep"),
        (lambda library: library.select(["zzz"]), "key or tag 'zzz'"),
        (lambda library: library.select([]), "No document is chosen"),
        (lambda library: library.read("soler2021deep", 4), "has 3 pages"),
        (lambda library: library.read("soler2021deep", "3-2"), "as pages"),
        (lambda library: library.read("soler2021deep", 0), "as pages"),
        (lambda library: library.edit("soler2021deep", year="soon"), "not a year"),
        (lambda library: library.edit("soler2021deep", doi="rye"), "not a DOI"),
        (lambda library: library.edit("soler2021deep", key="berg2019oats"), "Another document"),
        (lambda library: library.edit("soler2021deep", key="a b"), "can't be a key"),
        (lambda library: library.edit("soler2021deep", colour="red"), "no field 'colour'"),
    ],
)
def test_a_wrong_request_says_why(memory, call, cause):
    take(memory, "a.zip", zipped({"a.pdf": RYE, "b.pdf": OATS}))
    with pytest.raises(InputError, match=cause):
        call(memory.documents)


def test_a_correction_outlasts_every_import(memory):
    take(memory, "a.pdf", RYE)
    memory.documents.edit(
        "soler2021deep", title="Drains", year=None, authors="Vidal, Ana; {Soil Trust}", add_tags=["x"]
    )
    take(memory, "a.pdf", make_paper(TITLE, "Drains lay at 80 cm.", doi="10.1234/rye"))
    take(memory, "a.bib", BIB % "doi = {10.1234/rye}")
    (entry,) = memory.library()
    assert (entry.key, entry.title, entry.year, entry.tags, entry.volume) == (
        "soler2021deep",
        "Drains",
        None,
        ("x",),
        "4",
    )
    assert [author.family for author in entry.authors] == ["Vidal", "Soil Trust"]
    assert "80 cm" in text(memory, "Soler21") and memory.session(entry.session).title == "Drains"


@pytest.mark.parametrize(
    ("name", "content"), [("a.pdf", RYE), ("a.md", "Rye likes drains. " * 60)], ids=["pdf", "note"]
)
def test_a_copy_and_a_moved_file_are_the_same_document(memory, name, content):
    take(memory, f"one/{name}", content)
    (before,) = memory.library()
    assert take(memory, f"two/{name}", content).turns == 0
    shutil.rmtree("two")
    Path("one").rename("three")
    assert take(memory, "three").turns == 0
    (after,) = memory.library()
    assert (after.key, after.session, after.path) == (before.key, before.session, str(Path("three", name).resolve()))


def test_a_renamed_note_goes_by_its_new_name(memory):
    take(memory, "Untitled.md", "Prefers calls after six.")
    Path("Untitled.md").rename("Kestrel.md")
    take(memory, "Kestrel.md")
    (entry,) = memory.library()
    assert (entry.key, entry.title, memory.turns(entry.session)[0].heading) == ("untitled", "Kestrel.md", "Kestrel")


def test_notes_that_swap_names_keep_their_keys_and_one_that_is_overwritten_goes(memory):
    write("v/a.md", "# Apples\nRed."), write("v/b.md", "# Beans\nGreen.")
    take(memory, "v")
    write("v/b.md", "# Apples\nRed."), write("v/a.md", "# Beans\nGreen.")
    take(memory, "v")
    assert [(entry.key, Path(entry.path).name) for entry in memory.library()] == [("apples", "b.md"), ("beans", "a.md")]
    Path("v/b.md").replace("v/a.md")
    take(memory, "v")
    assert keys(memory) == ["apples"]


def test_a_copy_that_is_edited_goes_its_own_way_and_two_days_are_two_notes(memory):
    rye = "Watered the rye. " * 60 + "Done."
    for name in ("a", "a copy", "2026-03-04", "2026-03-05"):
        write(f"v/{name}.md", rye)
    assert take(memory, "v").found == 3
    take(memory, "v/a.md", "Watered the oats.")
    assert sorted(text(memory, key) for key in keys(memory)) == ["Watered the oats.", *[rye] * 3]


@pytest.mark.parametrize("options", [{}, {"name": "paper.pdf"}], ids=["on disk", "uploaded"])
def test_two_papers_with_one_name_are_two(memory, options):
    for paper in (RYE, OATS, RYE):
        take(memory, "paper.pdf", paper, **options)
    assert keys(memory) == ["berg2019oats", "soler2021deep"]


def test_uploads_of_one_name_are_two_unless_one_holds_all_of_the_other(memory):
    for content in (make_pdf("Rye grew in plot one."), make_pdf("Oats grew in plot one.")):
        take(memory, "upload", content, name="paper.pdf")
    for content in ("The probe is at 45 cm.", "The probe is at 45 cm.\nIt is dry.", "Bees swarm in May."):
        take(memory, "upload", content, name="notes.md")
    assert [text(memory, key)[-19:] for key in keys(memory)] == [
        "t 45 cm.\nIt is dry.",
        "Bees swarm in May.",
        "e grew in plot one.",
        "s grew in plot one.",
    ]


def test_versions_are_one_entry_but_a_supplement_and_a_note_on_it_keep_their_text(memory):
    for version in (2, 3, 1):
        receipt = take(memory, f"v{version}.pdf", make_paper(TITLE, f"Draft {version}.", arxiv=f"2101.00001v{version}"))
    assert "another version" in receipt.merged[0] and text(memory, "soler2021deep").endswith("Draft 3.")
    take(memory, "s.pdf", make_paper("Supplementary Tables", "Plot sizes.", arxiv="2101.00001v1"))
    take(memory, "n.md", f"---\ntitle: {TITLE}\narxiv: 2101.00001\n---\nI doubt it.")
    assert len(memory.library()) == 3


@pytest.mark.parametrize("link", ["doi = {10.1234/RYE}", "file = {:a.pdf:PDF}", "note = {by its title alone}"])
@pytest.mark.parametrize("order", [("a.pdf", "a.bib"), ("a.bib", "a.pdf")])
def test_a_paper_and_its_entry_are_one(memory, link, order):
    write("a.pdf", RYE), write("a.bib", BIB.replace(" Vidal", "" if "note" in link else " Vidal") % link)
    for name in order * 2:
        receipt = take(memory, name)
    (entry,) = memory.library()
    assert (entry.volume, entry.pages, entry.doi, receipt.turns) == ("4", 3, "10.1234/rye", 0)
    assert memory.documents.get("Soler21") == entry


def test_a_listing_brings_its_pdfs_and_its_keys_and_names_what_it_lacks(memory):
    write("z/files/8/Rye 2021.pdf", RYE)
    listing = BIB % "file = {Full Text:files/8/Rye 2021.pdf:application/pdf}"
    receipt = take(
        memory, "z/a.bib", f"{listing}\n@book{{gone, title = {{Gone}}, file = {{g.pdf}}}}\n@misc{{x, year = 2000}}"
    )
    assert [(entry.key, entry.has_text) for entry in memory.library()] == [("gone", False), ("Soler21", True)]
    assert "g.pdf" in receipt.warnings[0] and "entry x: it has no title" in receipt.reasons[0]


def test_an_upload_opens_no_path_that_it_names_but_links_what_came_with_it(memory):
    secret = write("private/a.pdf", OATS).resolve()
    take(memory, "private/upload", BIB % f"file = {{:{secret}:PDF;:a.pdf:PDF}}", name="a.bib")
    assert [entry.has_text for entry in memory.library()] == [False]
    files = {"z/a.bib": "@book{b, title = {Bees}, file = {f/b.pdf}}", "z/f/b.pdf": make_pdf("Swarms.")}
    take(memory, "upload", zipped(files), name="z.zip")
    assert (len(memory.library()), text(memory, "b")) == (2, "Swarms.")


def test_an_edited_listing_updates_its_entry_and_duplicates_settle(memory):
    take(memory, "a.bib", BIB % "")
    take(memory, "a.bib", (BIB % "").replace("Rye", "Winter Rye"))
    assert [entry.title for entry in memory.library()] == ["Deep Drains Raise Winter Rye Yields"]
    twice = "@book{a, title = {Bees}, doi = {10.1234/b}} \n@book{b, title = {BEES}, doi = {10.1234/b}}"
    assert (take(memory, "b.bib", twice).found, take(memory, "b.bib").turns) == (1, 0)


def test_a_saved_reference_gains_its_text_later(memory):
    reference = Reference(title=TITLE, authors=(Author("Soler", "Ana"),), doi="10.1234/rye", abstract="Drains help.")
    bare = memory.documents.save(reference, tags=["new"])
    assert not bare.has_text and "Drains help." in text(memory, bare.key)
    full = memory.documents.save(reference, read_document(RYE, "a.pdf"))
    assert (full.key, full.pages, full.tags, len(memory.library())) == (bare.key, 3, ("new",), 1)


def test_a_forgotten_paper_stays_out_under_any_name_until_it_is_asked_for(memory, home):
    write("a.pdf", RYE), take(memory, "a.bib", BIB % "file = {a.pdf}")
    memory.forget(session=memory.library()[0].session)
    assert files_holding(home, "soler") == []
    Path("a.pdf").rename("b.pdf")
    assert take(memory, "b.pdf").forgotten and take(memory, "a.bib").forgotten and not memory.library()
    take(memory, "b.pdf", again=True)
    take(memory, "b.pdf")
    assert "quokka" in text(memory, "soler2021deep")


@pytest.mark.parametrize("word", ["vidal", "soler", "mytag", "quokka", "drains raise"])
def test_forgotten_text_leaves_the_card_and_stays_out(memory, home, word):
    write("a.pdf", RYE), take(memory, "a.bib", BIB % "file = {a.pdf}", tags=["mytag"])
    memory.forget(matching=word)
    assert files_holding(home, word) == []
    write("a.pdf", RYE + b"\n"), take(memory, "a.bib", (BIB % "file = {a.pdf}").replace("= 4", "= 5"))
    assert files_holding(home, word) == [] and "fifth" in text(memory, memory.library()[0].key)


def test_export_and_backup_keep_the_library(memory, tmp_path):
    take(memory, "a.pdf", RYE, tags=["x"]), take(memory, "n.md", "# Notes\nText")
    take(memory, "b.ris", "TY  - BOOK\nTI  - Bees\nER  - ")
    memory.documents.edit("soler2021deep", year=None, key="mine")
    write("all.jsonl", "\n".join(memory.export()))
    (tmp_path / "copy").mkdir()
    memory.backup(tmp_path / "copy" / "memoranda.db")
    with Memory(tmp_path / "other") as other, Memory(tmp_path / "copy") as copy:
        take(other, "all.jsonl")
        assert other.library() == copy.library() == memory.library()
        assert take(other, "a.pdf").turns == take(other, "all.jsonl").turns == 0


def test_a_damaged_card_in_an_export_is_skipped_and_its_text_is_kept(memory):
    turn = {"text": "Rye.", "session": "d", "kind": "document", "role": "document", "uid": "u"}
    card = {"type": "document", "session": "d", "read": {"year": "soon"}}
    assert take(memory, "a.jsonl", f"{json.dumps(turn)}\n{json.dumps(card)}").skipped == 1
    assert text(memory, memory.library()[0].key) == "Rye."


def pages_of_format_1(data):
    for number, page in enumerate(pypdfium2.PdfDocument(data), 1):
        yield Page(page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "-\n"), number)


def released_store(home, files, forgotten_page=None):
    """PDFs as format 1 stored them."""
    home.mkdir()
    with closing(sqlite3.connect(home / "memoranda.db")) as db, db:
        db.executescript(f"{FORMAT_1} PRAGMA user_version = 1;")
        for key, (name, data) in enumerate(files.items(), 1):
            path = str(write(name, data).resolve())
            session = derived_id("document", path)
            columns = "sessions (project, id, kind, title, url)"
            db.execute(f"INSERT INTO {columns} VALUES ('default', ?, 'document', 'x 1..3', ?)", (session, path))
            for page in pages_of_format_1(data):
                turn = digest(digest(session, None, "document", None, page.text, page.number), 1)
                if page.number == forgotten_page:
                    db.executemany("INSERT INTO forgotten VALUES ('default', ?)", [(turn,), (summary_id(session),)])
                    continue
                db.execute(
                    """INSERT INTO turns (project, id, session, role, speaker, mark, details, text)
                       VALUES ('default', ?, ?, 'document', 'document', '', ?, ?)""",
                    (turn, key, json.dumps({"page": page.number}), page.text),
                )


def test_papers_of_format_1_join_and_their_copies_become_one_on_the_next_import(home):
    released_store(home, {"p/a.pdf": RYE, "p/copy.pdf": RYE, "p/b.pdf": OATS})
    write("p/b.pdf", RYE)
    with Memory(home) as memory:
        assert [(entry.key, entry.title) for entry in memory.library()] == [
            ("b", "b.pdf"),
            ("soler2021deep", TITLE),
            ("soler2021deep-2", TITLE),
        ]
        take(memory, "p/a.pdf")
        assert keys(memory) == ["b", "soler2021deep"] and memory.documents.get("soler2021deep-2").pages == 3


@pytest.mark.parametrize("name", ["a.pdf", "moved.pdf"])
def test_what_was_forgotten_in_format_1_stays_out(home, name):
    pages = ["Drains\nDOI: 10.1234/rye\nA well-\nknown result.", "A sec-\nret page.", "The end."]
    released_store(home, {"a.pdf": make_pdf(*pages)}, forgotten_page=2)
    with Memory(home) as memory:
        (entry,) = memory.library()
        assert (entry.title, entry.doi, entry.pages) == ("a.pdf", "10.1234/rye", 3)
        assert take(memory, Path("a.pdf").rename(name)).forgotten == 1
        assert " ".join(text(memory, entry.key).split()) == "Drains DOI: 10.1234/rye A well-known result. The end."


def test_a_reference_list_is_marked(memory):
    cited = "References\nLee A (1999) Rye. Soil 4: 1-9.\nWu B (2004) Clay. Soil 9: 2-8."
    take(memory, "a.pdf", Sheet().text(f"That is all.\n\n{cited}").pdf())
    (entry,) = memory.library()
    body, listed = memory.turns(entry.session)
    assert (body.text, body.mark, listed.mark) == ("That is all.", "", "references")
    assert listed.text.split() == ["##", *cited.split()]
    assert text(memory, entry.key) == f"{body.text}\n\n{listed.text}"
