import docx
import pytest

from memoranda import Assistant, Memory
from memoranda.errors import InputError
from support.annotated import annotated
from support.papers import make_paper
from support.scripted import ScriptedModel, answer

METHODS = """Nests were visited daily in spring.
The sample size was 48 nests, which a power
analysis had shown to suffice.
Eggs were weighed."""
CLEAN = make_paper("Cuckoos in magpie nests", "Cuckoos lay in other nests.", METHODS, year=2014, doi="10.1000/nests")
MARKED = annotated(CLEAN, (2, "The sample size was 48 nests, which a power analysis", "Too few"), (1, "", "Ask Bo"))
BOTH = [(1, "", "Ask Bo"), (2, "The sample size was 48 nests, which a power analysis", "Too few")]
ENTRY = """@article{nests, title={Cuckoos in magpie nests}, author={Soler, Ana}, year=2014, doi={10.1000/nests},
  keywords={brood parasitism}, isbn={123}, annote={Doubtful controls}, note={Lent to Roy}}"""


def notes(memory):
    return [(note.page, note.passage, note.text) for note in memory.annotations()]


def test_a_pdf_gives_its_annotations_once_and_follows_its_edits(memory, take):
    assert take("a.pdf", MARKED).notes == 2
    assert (take("a.pdf").notes, take("copy.pdf", MARKED).notes, take("clean.pdf", CLEAN).notes) == (0, 0, 0)
    assert notes(memory) == BOTH
    assert "Too few" not in str(memory.documents.read("Soler 2014").pages)


def test_an_annotation_that_its_file_has_lost_goes(memory, take, tmp_path):
    take("a.pdf", MARKED)
    memory.documents.annotate("Soler 2014", "Mine")
    (tmp_path / "a.pdf").rename("b.pdf")
    take("b.pdf", annotated(CLEAN, (1, "", "Ask Ana")))
    assert notes(memory) == [(None, "", "Mine"), (1, "", "Ask Ana")]


def test_word_comments_have_their_passage_and_author(memory, take):
    draft = docx.Document()
    paragraph = draft.add_paragraph("Yields rose ")
    draft.add_comment(paragraph.add_run("by a third"), "Source?", author="Bo Wu")
    paragraph.add_run(" in 2020.")
    draft.save("draft.docx")
    take("draft.docx")
    [note] = memory.annotations()
    assert (note.passage, note.text, note.author) == ("by a third", "Source?", "Bo Wu")
    assert memory.documents.read(note.key).pages[0].text == "Yields rose by a third in 2020."


@pytest.mark.parametrize("order", [1, -1])
def test_an_entrys_notes_and_keywords_are_found_once_it_has_its_pdf(memory, take, order):
    for name, content in [("a.bib", ENTRY), ("a.pdf", CLEAN), ("a.bib", ENTRY)][::order]:
        take(name, content)
    take("b.ris", "TY  - JOUR\nTI  - Kilns\nAU  - Lee, Bo\nN1  - Fired too hot\nER  - \n")
    [entry] = memory.library("cuckoos")
    assert sorted(note.text for note in memory.annotations(entry.key)) == ["Doubtful controls", "Lent to Roy"]
    assert memory.recall("brood parasitism")[0].key == entry.key
    assert next((hit.role, hit.label) for hit in memory.recall("fired hot")) == ("user", "Lee")
    assert (entry.cited().notes, entry.cited().other) == ((), ())


def test_notes_lead_their_paper_and_can_be_asked_for(memory, take):
    take("a.pdf", MARKED)
    take("b.pdf", make_paper("Kiln firing", "Sample sizes were small. Sample sizes vary.", authors="Bo Lee"))
    memory.documents.annotate("Lee 2021", "Glazes ran")

    def found(query, **options):
        return [(hit.role, hit.label, hit.page) for hit in memory.recall(query, **options)]

    marked, sticky, glazes = ("user", "Soler 2014", 2), ("user", "Soler 2014", 1), ("user", "Lee 2021", None)
    assert found("What did I highlight about sample sizes?")[0] == marked
    assert found("sample size of nests")[:2] == [marked, ("document", "Soler 2014", 2)]
    assert found("were eggs weighed?")[0] == ("document", "Soler 2014", 2)
    assert found("my notes on Soler 2014")[:2] == [sticky, marked]
    assert found("What did I note today?") == [glazes]
    assert found("my highlights")[:3] == [glazes, sticky, marked]
    assert found("glazes", within="Lee 2021")[0] == glazes
    assert glazes not in found("glazes", within="Soler 2014") + found("what did we discuss today?")


def test_a_note_is_added_to_a_passage_that_the_paper_has(memory, take):
    take("a.pdf", CLEAN)
    note = memory.documents.annotate("Soler 2014", "Which?", "a power analysis")
    assert (note.page, note.origin) == (2, "here")
    assert memory.documents.annotate("Soler 2014", "Which?", "a power analysis") == note
    for wrong, why in [
        (("", "a t-test"), "doesn't say"),
        (("", "power", 1), "Page 1"),
        (("x", "", 3), "no page 3"),
        ((), "nothing"),
    ]:
        with pytest.raises(InputError, match=why):
            memory.documents.annotate("Soler 2014", *wrong)


def test_notes_follow_a_merge_and_outlast_a_removal(memory, take):
    take("a.pdf", MARKED)
    take("a.bib", "@article{other, title={Misspelt}, author={Soler, Ana}, year=2014, annote={Doubtful}}")
    memory.documents.edit("other", title="Cuckoos in magpie nests", doi="10.1000/nests")
    memory.documents.edit("soler2014cuckoos", add_tags=["birds"])
    assert (len(memory.library()), notes(memory)) == (1, [(None, "", "Doubtful"), *BOTH])

    memory.documents.remove("Soler 2014")
    hit = memory.recall("doubtful")[0]
    assert (hit.key, hit.caveat) == (None, "Noted on Soler 2014, since removed from the library.")
    assert take("a.pdf").notes == 0
    hit = memory.recall("doubtful")[0]
    assert (hit.label, hit.caveat) == ("Soler 2014", None)


def test_an_export_brings_notes_back_once(memory, take, tmp_path):
    take("a.pdf", MARKED)
    (tmp_path / "all.jsonl").write_text("\n".join(memory.export()))
    with Memory(tmp_path / "other") as other:
        for file in ("all.jsonl", "a.pdf", "all.jsonl"):
            other.import_file(file, embed=False)
        assert other.annotations() == memory.annotations()


@pytest.mark.parametrize("by", ["id", "matching"])
def test_a_forgotten_note_stays_out_with_the_file_that_holds_it(memory, take, by):
    take("a.pdf", MARKED), take("a.bib", ENTRY)
    for note in memory.annotations():
        if note.text in ("Ask Bo", "Lent to Roy"):
            memory.forget(**{by: note.id if by == "id" else note.text})
    take("a.pdf"), take("a.bib"), take("a.pdf", annotated(MARKED, (1, "", "New")))

    assert [text for *_, text in notes(memory)] == ["Doubtful controls", "New", "Too few"]
    assert not [line for line in memory.export() if "Ask Bo" in line or "Lent to Roy" in line]
    assert memory.documents.original("Soler 2014") is None
    assert memory.library()[0].notes == ("Doubtful controls",)


def test_a_forgotten_page_or_paper_takes_its_notes(memory, take):
    take("a.pdf", MARKED)
    session = memory.library()[0].session
    memory.forget(memory.turns(session)[1].id)
    take("a.pdf", annotated(MARKED, (2, "Eggs were weighed", "")))
    assert notes(memory) == BOTH[:1]
    memory.forget(session=session)
    take("a.pdf")
    assert memory.sessions(None) == []


def test_a_paper_from_an_earlier_reader_gains_its_annotations(memory, take, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("memoranda.documents.pdf.read.notes_on", lambda *_: ())
        earlier.setattr("memoranda.memory.library.contents.READER_VERSION", 0)
        earlier.setattr("memoranda.memory.library.rereading.read_a_batch", lambda *_: 0)
        take("a.pdf", MARKED)
    assert notes(memory) == []
    memory.documents.read("Soler 2014")
    assert notes(memory) == BOTH


def test_a_note_is_never_cited_as_the_papers(memory, tmp_path):
    (tmp_path / "a.pdf").write_bytes(
        make_paper("Deep roots", "Plots were sown.", "Yields rose by a third in all plots.")
    )
    memory.import_file("a.pdf", embed=False)
    memory.documents.annotate("Soler 2021", "The controls were never blinded", "Yields rose by a third")
    note = "The controls were never blinded"
    careless = answer(
        "It rose [M1], unblinded [M1] [M2].", ("M1", "Yields rose by a third"), ("M1", note), ("M2", note)
    )

    marked, own, misplaced = (
        Assistant(memory, model=ScriptedModel(careless, careless), sandbox="monty")
        .ask("my notes on Soler 2021")
        .sources
    )

    assert (marked.verified, marked.key, marked.label) == (True, "soler2021deep", "Soler 2021, p. 2")
    assert (own.verified, own.key, own.work, own.label) == (True, None, None, "Your note on Soler 2021, p. 2")
    assert not misplaced.verified
