"""Removing, pruning and emptying; and coming back."""

from pathlib import Path

import pytest

from memoranda import Memory
from memoranda.memory.library import pruning
from support.exports import write
from support.histories import files_holding
from support.papers import make_paper

RYE = make_paper("Deep Drains Raise Rye Yields", "Drains lay at 90 cm.", doi="10.1234/rye")
LISTED = "@article{Soler21, title = {Deep Drains Raise Rye Yields}, doi = {10.1234/rye}, volume = 9}"


def prune(memory, folder="p"):
    return pruning.drop(memory.record, [card.session for card in pruning.deleted_from(memory.record, Path(folder))])


def test_a_removed_work_leaves_what_was_written_and_is_cited_again_when_it_returns(memory, take):
    take("a.pdf", RYE)
    memory.add("Soler found that drains lay at 90 cm.", "assistant", "chat")
    session = memory.documents.remove("Soler 2021").session
    assert (memory.library(), memory.documents.of_session(session), len(memory.turns("chat"))) == ([], None, 1)
    assert "Rye" not in "".join(memory.export())
    take("a.pdf", make_paper("Oats Resist Frost", "Seedlings lived."))
    assert memory.documents.of_session(session) is None
    take("elsewhere.pdf", RYE)
    assert memory.documents.of_session(session).doi == "10.1234/rye"


@pytest.mark.parametrize("through_an_export", [False, True])
def test_a_pruned_paper_returns_with_its_key_corrections_and_tags(memory, take, tmp_path, through_an_export):
    take("p/a.pdf", RYE)
    before = memory.documents.edit("soler2021deep", key="mine", venue="Soil", year=None, add_tags=["thesis"])
    Path("p/a.pdf").unlink()
    assert (prune(memory), memory.library()) == (1, [])
    with Memory(tmp_path / "other" if through_an_export else None) as there:
        there.import_file(write("all.jsonl", "\n".join(memory.export())), embed=False)
        there.import_file(write("p/a.pdf", RYE), embed=False)
        assert there.library() == [before]


def test_forget_reaches_what_is_kept_of_a_pruned_paper(memory, take, home):
    take("p/a.pdf", RYE, tags=["quokka"])
    Path("p/a.pdf").unlink(), prune(memory)
    assert memory.forget(matching="quokka") and files_holding(home, "quokka") == []


@pytest.mark.parametrize(("listing", "stays"), [(LISTED, True), ("@book{b, title = {Bees}}", False), (None, False)])
def test_pruning_keeps_an_entry_for_as_long_as_a_file_lists_it(memory, take, listing, stays):
    write("p/a.pdf", RYE), write("p/refs.bib", LISTED), write("p/n.md", "Hives."), take("p")
    before = memory.documents.get("Soler21")
    Path("p/a.pdf").unlink()
    write("p/refs.bib", listing) if listing else Path("p/refs.bib").unlink()
    take("p"), prune(memory)
    assert [(found.has_text, found.volume) for found in memory.library("drains")] == [(False, "9")] * stays
    assert "90 cm" not in "".join(memory.export()) and not prune(memory)
    write("p/a.pdf", RYE), write("p/refs.bib", LISTED), take("p")
    assert memory.library("drains") == [before] and memory.documents.original("Soler21").data == RYE


@pytest.mark.parametrize("emptied", ["", " \n"])
def test_an_emptied_note_loses_its_text_and_has_its_tags_when_it_is_written_again(memory, take, texts, emptied):
    take("v/gate.md", "The code is zebra4471.", tags=["site"])
    write("v/gate.md", emptied)
    assert "empty" in take("v").replaced[0] and "zebra" not in "".join(memory.export())
    take("v/gate.md", "The gate is open.")
    assert (texts(), memory.library()[0].tags) == ({"gate": "The gate is open."}, ("site",))


def test_a_failed_download_over_a_paper_costs_nothing(take, texts):
    take("p/a.pdf", RYE), write("p/a.pdf", b""), write("p/n.md", "Hives.")
    assert take("p").skipped == 1 and "90 cm" in texts()["soler2021deep"]
