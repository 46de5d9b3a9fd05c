"""A document loses only the sentences that hold a phrase, the preview says which, and they stay out."""

import json
import textwrap
from pathlib import Path

import pytest

from memoranda import Memory
from memoranda.documents.read import Page
from memoranda.memory.forgetting.cuts import cuts_of
from memoranda.memory.forgetting.matching import Needle
from memoranda.memory.journal import Journal, ProposedFact
from memoranda.memory.types import Turn
from support.histories import exported_turns, files_holding, write_history
from support.pdf import make_pdf
from support.shelf import ROOTS, add_papers

CODE = "zebra4471"
SECRET = f"The code of the north gate is {CODE}, and it opens the shed too."
NOTE = f"# Diary\n\nQuince was grafted onto the old stock in March. {SECRET} Probes sit at 45 cm.\n"
TABLE = "| plot | keeper |\n|---|---|\n| north | Ann Lee |\n| south | Bo Wu |"


def take(memory, name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return memory.import_file(Path(name), embed=False, **options)


def stored(memory):
    return " ".join(" ".join(turn["text"] for turn in exported_turns(memory)).split())


@pytest.mark.parametrize(
    ("pages", "phrase", "left"),
    [
        (["One is here. Two is secret. Three."], "secret", ["One is here. Three."]),
        (["One.\n\nThe secret. Two.\n\nThree."], "secret", ["One.\n\nTwo.\n\nThree."]),
        (["See Fig. 2 of Dr. Lee for the secret. Two."], "secret", ["Two."]),
        (["First. The code of the\ngate is known to\nall. Last."], "the gate", ["First. Last."]),
        (["milk\ngate 4471\neggs"], "4471", ["milk\neggs"]),
        (["Gate code: 4471\nProbes sit at 45 cm."], "4471", ["Probes sit at 45 cm."]),
        (["- one\n- the secret\n- three"], "secret", ["- one\n- three"]),
        (["plot,note\na,Dry. Ask Ann.\nb,Wet."], "Ann", ["plot,note\nb,Wet."]),
        ([TABLE], "north Ann", ["| plot | keeper |\n|---|---|\n| south | Bo Wu |"]),
        ([TABLE], "Lee south", ["| plot | keeper |\n|---|---|"]),
        ([TABLE], "keeper", ["| | |\n|---|---|\n| north | Ann Lee |\n| south | Bo Wu |"]),
        (["One.\n\n| Ann | a |\n|---|---|\n| Ann | b |\n\nTwo."], "Ann", ["One.\n\nTwo."]),
        (["One. The gate", "code is 4471. Two."], "gate code", ["One.", "Two."]),
        (["One. The pass-", "word is set. Two."], "password", ["One.", "Two."]),
        (["One. The secret is kept", "in the shed. Two."], "secret", ["One.", "Two."]),
        (["天气很好。密码是\n斑马。我们走吧。"], "密码是斑马", ["天气很好。我们走吧。"]),
        (["The secret."], "secret", [""]),
    ],
)
def test_only_the_sentences_and_rows_that_hold_it_go(pages, phrase, left):
    turns = [Turn(str(number), "d", "document", "document", text, None) for number, text in enumerate(pages)]
    assert [cut.turn.text for cut in cuts_of(turns, Needle(phrase)).values()] == left


def test_the_rest_of_a_page_is_still_recalled_and_the_preview_names_paper_and_page(memory, home):
    Path("a.pdf").write_bytes(make_pdf("We dug up 24 trees.", f"Roots go deep in loam. {SECRET}\nClay holds water."))
    [key] = memory.import_file(Path("a.pdf")).documents
    memory.documents.edit(key, authors=["Soler"], year=2014)
    preview = memory.forget(matching=CODE, dry_run=True)
    assert preview.headline == "This erases 1 sentence of Soler 2014 and the original file of Soler 2014 (a.pdf)."
    assert (preview.items[0].label, preview.items[0].text) == ("Soler 2014, p. 2", SECRET)

    memory.forget(matching=CODE, only=preview.ids)
    assert files_holding(home, CODE) == [] and memory.documents.original(key) is None
    assert stored(memory) == "We dug up 24 trees. Roots go deep in loam. Clay holds water."
    assert memory.vector_store.backlog() == 0 and memory.recall("loam")[0].page == 2


def test_what_code_drew_from_its_original_goes(memory):
    take(memory, "diary.md", NOTE)
    details = {"opened": [memory.library()[0].session], "steps": [{"name": "execute_python_code", "images": ["iVBOR"]}]}
    drawn = Journal(memory).write("chat", "Here is its page.", role="assistant", details=details)
    memory.forget(matching=CODE)
    assert memory.turn(drawn.id).details["steps"][0]["images"] == []


def test_a_stored_source_loses_only_its_sentence(memory):
    source = Journal(memory).keep_source("https://example.org", "Gates", [Page(f"{SECRET} Oil them.")], role="web")
    assert memory.forget(matching=CODE).headline == "This erases 1 sentence of Gates."
    assert [turn.text for turn in memory.turns(source)] == ["Oil them."]


def test_a_name_in_a_files_path_takes_the_path_and_leaves_the_text(memory, home):
    take(memory, "Zebrowski.md", "Probes sit at 45 cm.")
    memory.forget(matching="Zebrowski")
    assert (stored(memory), files_holding(home, "Zebrowski")) == ("Probes sit at 45 cm.", [])
    take(memory, "Zebrowski.md", "Probes sit at 45 cm.")
    assert (stored(memory), files_holding(home, "Zebrowski")) == ("Probes sit at 45 cm.", [])


def test_a_speakers_name_is_one_row_and_their_turns_stay_embedded(memory, tmp_path):
    lines = [{"session": f"s{n // 3}", "speaker": "Zebrowski", "text": f"Kiln {n} is ready."} for n in range(9)]
    memory.import_file(write_history(tmp_path / "h.jsonl", lines))
    erasure = memory.forget(matching="Zebrowski")
    assert [(item.kind, item.label) for item in erasure.items if not item.follows] == [("speaker", "Zebrowski")]
    assert {turn["speaker"] for turn in exported_turns(memory)} == {"[forgotten]"}
    assert memory.vector_store.backlog() == 0


CHANGES = {
    "added to": ("diary.md", NOTE),
    "moved": ("other.md", NOTE),
    "re-wrapped": ("other.txt", "# Diary\n\n" + textwrap.fill(NOTE.removeprefix("# Diary\n\n"), 30)),
    "reworded": ("diary.md", NOTE.replace("north gate is", "big gate is now")),
    "reworded and moved": ("other.md", NOTE.replace("north gate is", "big gate is now")),
    "tabulated": ("diary.md", NOTE.replace(SECRET, f"\n\n| The code of the north gate | is {CODE} |\n\n")),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("how", ["matching", "session"])
def test_it_stays_out_and_new_text_comes_in(memory, home, how, change):
    take(memory, "diary.md", NOTE)
    memory.forget(**{how: CODE if how == "matching" else memory.library()[0].session})
    name, text = CHANGES[change]
    assert take(memory, name, f"{text}\n\nWatered the pears today.").forgotten
    assert files_holding(home, CODE) == [] and "Watered the pears today." in stored(memory)
    assert ("Quince" in stored(memory), "opens the shed" in stored(memory)) == (how == "matching", False)


def test_it_stays_out_after_an_export_and_comes_back_when_asked_for(memory, home, tmp_path):
    take(memory, "diary.md", NOTE)
    before = "\n".join(memory.export())
    memory.forget(matching=CODE)
    after = "\n".join(memory.export())
    assert "north gate" not in after and any(json.loads(line).get("type") == "burial" for line in memory.export())
    with Memory(tmp_path / "restored") as restored:
        for name, text in (("after.jsonl", after), ("diary.md", f"{NOTE}\nMore."), ("before.jsonl", before)):
            take(restored, name, text)
        assert files_holding(tmp_path / "restored", CODE) == []
        take(restored, "diary.md", NOTE, again=True)
        take(restored, "diary.md", NOTE.replace("north", "south"))
        assert f"south gate is {CODE}" in stored(restored)


def test_a_match_that_the_user_kept_stays_when_its_file_is_edited(memory):
    pages = ["Ann Lee keeps the north gate.", "The bees belong to Ann Lee."]
    take(memory, "a.pdf", make_pdf(f"{pages[0]} It sticks.", pages[1]))
    memory.forget(matching="Ann Lee", only=memory.turns(memory.library()[0].session)[0].id)
    take(memory, "a.pdf", make_pdf(f"{pages[0]} It sticks.", pages[1], "New page."))
    assert "bees belong to Ann Lee" in stored(memory) and "north gate" not in stored(memory)


@pytest.mark.parametrize("how", ["matching", "session"])
def test_other_documents_keep_what_they_share_with_it(memory, how):
    take(memory, "diary.md", NOTE)
    memory.forget(**{how: "north gate" if how == "matching" else memory.library()[0].session})
    other = "# Diary\n\nProbes sit at 45 cm. Paint the north gate before the frost comes, and oil its hinges."
    receipt = take(memory, "chores.md", other)
    assert not receipt.forgotten and memory.documents.original(receipt.documents[0]).data == other.encode()


def test_a_line_like_a_forgotten_one_is_new_text(memory):
    monday = "Watered the whole of the north plot at dawn on Monday."
    take(memory, "log.md", monday)
    memory.forget(session=memory.library()[0].session)
    take(memory, "log.md", f"{monday}\n{monday.replace('Monday', 'Friday')}")
    assert stored(memory) == monday.replace("Monday", "Friday")


def test_a_chats_turn_stays_out_when_it_is_re_wrapped(memory, home, tmp_path):
    for text in (SECRET, textwrap.fill(SECRET, 20)):
        lines = [{"session": "s", "text": "Hello."}, {"session": "s", "text": text}]
        memory.import_file(write_history(tmp_path / "h.jsonl", lines), embed=False)
        if text == SECRET:
            memory.forget(matching=CODE)
    assert stored(memory) == "Hello."


def test_a_paper_takes_along_what_points_to_it(memory, home):
    add_papers(memory)
    roots, mulch, journal = memory.documents.get("roots"), memory.documents.get("mulch"), Journal(memory)

    def write(session, text, paper, **details):
        cited = {"quote": "24", "verified": True, "work": paper.session, "title": paper.title, "url": paper.path}
        return journal.write(session, text, role="assistant", details={"sources": [cited], **details})

    for paper in (roots, mulch):
        cell = write("table", "n: 24", paper, table="cell", read=[paper.session])
        journal.add_cell(cell, ProposedFact("fact", paper.key, "n: 24", "n: 24"), paper.session)
    journal.write("table", "dose: not stated", role="assistant", details={"table": "cell", "read": [roots.session]})
    journal.reflect("table", through=cell.id, summary="A table.", title="Trials")
    edition = {"id": "r0123abcd", "version": 1}
    write("review", "Few were dug.", roots, research="report", report={"title": "On roots"}, edition=edition)
    steps = [{"name": "list_library", "output": f"roots: {ROOTS}"}]
    journal.write("chat", "There are two.", role="assistant", details={"steps": steps})

    headline = memory.forget(session=roots.session).headline
    assert headline.startswith(
        "This erases the report “On roots”, 2 cells of an earlier table, the document Soler 2014"
    )
    assert files_holding(home, ROOTS) == files_holding(home, roots.path) == []
    assert [fact.subject for fact in memory.facts()] == ["mulch"] and memory.turns("chat")
