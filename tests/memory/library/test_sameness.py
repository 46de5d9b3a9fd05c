"""Two works are never merged on a guess, and the receipt names what is merged."""

from pathlib import Path

import pytest

from support.exports import write
from support.papers import FILLER, Sheet, make_paper

TITLE = "Deep Drains Raise Rye Yields"
PROSE = "\n".join(f"Plot {number}. {line}" for number, line in enumerate(FILLER * 6))
LISTED = f"@article{{Soler21, title = {{{TITLE}}}, author = {{Soler, Ana}}, year = 2021, doi = {{10.1234/rye}}}}"


def entry(kind, key, **fields):
    fields = {"title": "Walls of Dry Stone", "author": "Quill, Edda", "year": 2011} | fields
    return f"@{kind}{{{key}, {', '.join(f'{name} = {{{value}}}' for name, value in fields.items())}}}\n"


TWO_WORKS = {
    "one key": [entry("article", "q", title="Walls in frost"), entry("article", "q", title="Gates and stiles")],
    "parts under one key": [entry("article", "q", title=f"Walls of the fells, part {n}") for n in ("I", "II")],
    "volumes": [entry("book", f"v{n}", volume=n, doi="10.1234/set") for n in (1, 2)],
    "volumes by title": [entry("book", f"v{n}", title=f"Walls: Volume {n}", doi="10.1234/set") for n in (1, 10)],
    "editions": [entry("book", f"e{n}", edition=n) for n in (1, 2)],
    "chapters by DOI": [entry("incollection", n, title=f"On {n}", doi="10.1234/book") for n in ("gates", "stiles")],
    "chapters by number": [entry("inbook", f"c{n}", chapter=n, doi="10.1234/book") for n in (2, 7)],
    "chapters by pages": [entry("inbook", f"p{n}", pages=f"{n}--{n + 9}") for n in (1, 20)],
    "a book and its chapter": [entry(kind, kind, doi="10.1234/book") for kind in ("book", "incollection")],
    "a thesis and an article": [entry(kind, kind) for kind in ("phdthesis", "article")],
    "two journals": [entry("article", name, journal=name) for name in ("Masonry", "Uplands")],
    "namesakes": [entry("article", name, title="Editorial", author=f"Wang, {name}") for name in ("Li", "Xiu")],
}


@pytest.mark.parametrize("files", [1, 2], ids=["one file", "two files"])
@pytest.mark.parametrize("pair", TWO_WORKS.values(), ids=TWO_WORKS)
def test_two_references_stay_two(memory, take, pair, files):
    for number, text in enumerate(["".join(pair)] if files == 1 else pair):
        write(f"refs/{number}.bib", text)
    assert (take("refs").merged, len(before := memory.library())) == ([], 2)
    again = take("refs")
    assert (again.turns, again.merged, again.replaced, memory.library()) == (0, [], [], before)


@pytest.mark.parametrize(
    "pair",
    [
        [entry("article", "a", doi="10.1234/w", pages="12--19"), entry("article", "b", doi="10.1234/W", pages="12-9")],
        [entry("article", "a", journal="Journal of Masonry"), entry("article", "b", journal="J. Mason.", volume=3)],
        [entry("article", n, title=f"The role of {n} in the mortar of old field walls", doi="10.1234/w") for n in "bβ"],
    ],
)
def test_one_work_in_two_files_is_one_entry_and_the_receipt_says_so(memory, take, pair):
    take("a.bib", pair[0])
    (said,) = take("b.bib", pair[1]).merged
    (only,) = memory.library()
    assert "b.bib" in said and only.key in said


def test_a_corrected_entry_is_named_with_what_it_was(memory, take):
    take("a.bib", entry("book", "q", volume=1))
    (said,) = take("a.bib", entry("book", "q", volume=2)).replaced
    assert "Walls of Dry Stone" in said and [found.volume for found in memory.library()] == ["2"]


@pytest.mark.parametrize("order", ["abc", "bac", "cba", "bca"])
def test_a_supplement_keeps_its_text_and_leaves_the_reference_to_its_paper(memory, take, texts, order):
    supplement = Sheet().line("Supporting Information", size=12).line(TITLE, size=17, font="Times-Bold", gap=10)
    supplement.line("Ana Soler and Bo Wu", size=11, gap=8).line("DOI: 10.1234/rye").text("Traps held quince.", gap=20)
    files = {"a": ("a.pdf", make_paper(TITLE, "Drains lay deep.", doi="10.1234/rye")), "b": ("b.pdf", supplement.pdf())}
    for name in order * 2:
        take(*files.get(name, ("c.bib", LISTED)))
    assert len(texts()) == 2 and "quince" in " ".join(texts().values())
    assert "Drains lay deep" in texts()[memory.documents.get("Soler21").key]


def test_pdfs_with_one_doi_and_title_are_two_unless_they_say_the_same(take, texts):
    take("a.pdf", make_paper(TITLE, PROSE, doi="10.1234/rye"))
    stamped = take("b.pdf", make_paper(TITLE, f"{PROSE}\nOn 3 May, for Leeds.", doi="10.1234/rye"))
    assert (len(texts()), len(stamped.merged)) == (1, 1)
    other = take("c.pdf", make_paper(TITLE, "The second chapter is on pollen.", doi="10.1234/rye"))
    assert len(texts()) == 2 and "another text" in other.warnings[0]


@pytest.mark.parametrize("uploaded", [False, True])
def test_forms_that_differ_in_a_line_or_a_tick_are_all_kept(memory, take, uploaded):
    def form(result, tick):
        sheet = Sheet().line("Weekly Site Report", size=18).line("Ada Berg", size=11, gap=8).text(f"{PROSE}\n{result}")
        sheet.canvas.rect(60, 100 + 20 * tick, 8, 8, fill=1)
        return sheet.pdf()

    for _ in range(2):
        for number, data in enumerate([form("Passed.", 0), form("Failed.", 0), form("Passed.", 1)]):
            take(f"{number}.pdf", data, name="report.pdf" if uploaded else None)
        assert len(memory.library()) == 3


@pytest.mark.parametrize("names", [("Alder.md", "Birch.md"), ("alder/notes.md", "birch/notes.md")])
def test_two_notes_with_one_text_are_two_even_after_their_folder_moves(memory, take, names):
    for name in names:
        write(f"v/{name}", "No damage seen.")
    take("v")
    before = {found.key: found.path for found in memory.library()}
    moved = take(Path("v").rename("w"))
    assert {found.key: found.path.replace("/w/", "/v/") for found in memory.library()} == before
    assert (len(before), len(moved.merged), take("w").merged) == (2, 2, [])


def test_uploads_that_share_a_name_and_a_template_are_two(take, texts):
    for decision in ("We buy a kiln.", "We sell the van."):
        receipt = take("upload", f"# Minutes\n\n{PROSE}\n\n{decision}", name="minutes.md")
    assert [text[-4:] for text in texts().values()] == ["iln.", "van."] and "Both are kept" in receipt.warnings[0]


def test_an_edit_is_named_as_a_replacement(take):
    take("a.md", "At 45 cm.")
    assert take("a.md", "At 60 cm.").replaced == ["a: a.md replaces the text of its earlier version."]


def test_a_label_opens_its_work_unless_two_have_it(memory, take):
    take("a.bib", LISTED)
    for label in ("Soler 2021", "(soler et al., 2021, p. 4)"):
        assert memory.documents.get(label).key == memory.documents.select(label)[0].key == "Soler21"
    take("b.bib", entry("book", "walls", author="Soler, Ana", year=2021))
    with pytest.raises(Exception, match="Soler21 or walls"):
        memory.documents.get("Soler 2021")


def test_a_former_key_works_until_another_work_is_given_it(memory, take):
    take("a.bib", LISTED + entry("book", "walls"), tags=["My Review"])
    memory.documents.edit("Soler21", key="rye")
    assert memory.documents.get("Soler21").key == "rye"
    memory.documents.edit("walls", key="Soler21", tags=["my  review"])
    assert (memory.documents.get("Soler21").year, memory.documents.get("walls").tags) == (2011, ("My Review",))


def test_citations_follow_a_reference_into_its_paper(memory, take):
    take("a.bib", LISTED), take("a.pdf", make_paper("A Title That Was Misread", "Drains.", year=None))
    bare = memory.documents.get("Soler21")
    paper = memory.documents.edit(next(found.key for found in memory.library() if found.has_text), doi="10.1234/rye")
    assert memory.library() == [paper] == [memory.documents.of_session(bare.session)]


@pytest.mark.parametrize("name", ["{}.md", "{}/notes.md"])
def test_many_notes_that_are_still_their_template_are_followed_when_their_folder_moves(memory, take, name):
    for number in range(12):
        write(f"v/{name.format(number)}", "To do.")
    take("v")
    moved = take(Path("v").rename("w"))
    assert (moved.sessions, len(memory.library())) == (0, 12)
