"""Recall in papers: the evidence first, a fair share for each that is named, and the user's own words beside them."""

import shutil
from dataclasses import replace

import pytest

from memoranda import Memory
from memoranda.memory.recall.follow_up import points_back
from memoranda.memory.record.turns import draft
from memoranda.memory.types import Entry
from support.histories import filler, write_history
from support.studies import write_study


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    with Memory(folder / "home") as memory:
        for author, crop in (("Tully", "barley"), ("Drageset", "maize"), ("Okafor", "rice")):
            memory.import_file(write_study(folder, author, crop))
    return folder / "home"


@pytest.fixture
def papers(stocked, home):
    with Memory(shutil.copytree(stocked, home)) as memory:
        yield memory


def key(memory, author):
    return memory.library(author)[0].key


def test_the_result_comes_first_with_its_section(papers):
    hits = papers.recall("What effect has mulch on the yield of maize, compared with bare soil?")
    assert (hits[0].label, hits[0].section) == ("Drageset 2019", "Results")
    assert sum(hits[0].why.values()) == pytest.approx(hits[0].score, abs=0.05)
    assert not any("Bell A." in hit.text or "Creative Commons" in hit.text for hit in hits[:8])


def test_a_usual_question_in_other_words_is_known_by_its_meaning(papers):
    assert papers.recall("What problems do the authors of Tully 2019 acknowledge?")[0].section == "Limitations"


def test_named_papers_take_turns(papers):
    labels = [hit.label for hit in papers.recall("Compare Tully and Okafor on the yield of rice", relevant_only=True)]
    assert sorted(labels[:8]) == ["Okafor 2019"] * 4 + ["Tully 2019"] * 4


@pytest.mark.parametrize("given", ["about", "within"])
def test_a_summary_of_this_paper_gets_its_abstract_and_conclusions(papers, given):
    hits = papers.recall("Summarise this paper", relevant_only=True, **{given: [key(papers, "Okafor")]})[:4]
    assert {(hit.label, hit.section) for hit in hits} == {("Okafor 2019", "Abstract"), ("Okafor 2019", "Conclusions")}


def test_a_follow_up_stays_on_the_paper_and_a_new_subject_does_not(papers):
    about = [key(papers, "Tully")]
    hits = papers.recall("And its main limitations?", relevant_only=True, about=about)
    assert ({hit.label for hit in hits[:8]}, hits[0].section) == ({"Tully 2019"}, "Limitations")
    assert papers.recall("What did Okafor find?", about=about)[0].label == "Okafor 2019"
    assert papers.recall("Who composed Carmen?", relevant_only=True, about=about) == []
    assert papers.recall("Summarise this paper", relevant_only=True, about=[]) == []


@pytest.mark.parametrize(
    ("question", "back"),
    [
        ("what was the sample size?", True),
        ("did they blind the raters?", True),
        ("这篇论文的结论是什么", True),
        ("how do magpies feed their young?", False),
        ("the study on cuckoos", False),
        ("thanks", False),
    ],
)
def test_which_questions_point_back(question, back):
    assert points_back(question) == back


def test_the_users_words_on_a_paper_come_with_it_and_no_others(papers):
    own = [papers.add("Exclude Tully: it is underpowered.").text]
    own.append(papers.add("I decided to trust Tully 2019 less.", session="chat").text)
    papers.add("Tully 2019 is sound.", "assistant", session="chat")
    papers.add("What did Tully find?", session="chat")
    papers.add("Okafor 2019 has a typo.")
    papers.add("My own barley yield was poor.")
    hits = papers.recall("barley yield", within=[key(papers, "Tully")])
    assert sorted(hit.text for hit in hits if hit.label != "Tully 2019") == own
    assert {hit.role for hit in hits if hit.text in own} == {"user"}


def test_a_question_on_another_subject_gets_nothing_and_one_note_is_still_found(memory, tmp_path):
    note = "My physician prescribed tablets for hypertension."
    lines = [{"text": text, "session": f"s{n}"} for n, text in enumerate([*map(filler, range(120)), note])]
    memory.import_file(write_history(tmp_path / "chat.jsonl", lines))
    assert memory.recall("Who composed the opera Carmen?", relevant_only=True) == []
    assert memory.recall("blood pressure medicine", relevant_only=True)[0].text == note


def test_abstracts_are_embedded_first_and_reference_lists_never(memory, tmp_path):
    memory.import_file(write_study(tmp_path), embed=False)
    memory.vector_store.embed(most=4)
    assert {hit.section for hit, _ in memory.vectors()} == {"Mulch and the Yield of Barley", "Abstract"}
    memory.catch_up()
    assert "References" not in {hit.section for hit, _ in memory.vectors()}
    assert (memory.vector_store.backlog(), memory.check()) == (0, [])


def test_a_tables_last_rows_are_found_by_its_caption_and_shown_with_it(memory, tmp_path):
    rows = "\n".join(f"| plot{n} by the river | {n}.5 |" for n in range(90))
    (tmp_path / "t.md").write_text(f"Table 1. Salinity.\n\n| Plot | Grams |\n|---|---|\n{rows}")
    memory.import_file(tmp_path / "t.md", embed=False)
    hit = memory.recall("salinity of plot88")[0]
    assert ("plot88" in hit.text, hit.heading) == (True, "Table 1. Salinity.\n| Plot | Grams |")


def test_a_changed_turn_leaves_no_old_words_and_keeps_the_other_vectors(papers):
    [turn] = [turn for turn in papers.turns(papers.library("Tully")[0].session) if "### Plots" in turn.text]
    with papers.record.write() as tx:
        tx.turns.retext([replace(turn, text=turn.text.replace("### Plots", "### Beds"))])
    assert papers.vector_store.backlog() == 1
    hits = papers.recall("plots", within=[key(papers, "Tully")])
    assert not any("keywords" in hit.why or hit.section == "Plots" for hit in hits)


def test_a_document_that_is_stored_anew_keeps_the_vectors_of_what_is_the_same(papers):
    session = papers.library("Tully")[0].session
    drafts = [
        draft(Entry(turn.text.replace("August", "July"), "document", heading=turn.heading, mark=turn.mark))
        for turn in papers.turns(session)
    ]
    with papers.record.write() as tx, tx.turns.keeping_vectors(session):
        tx.turns.remove(tx.turns.keys(session))
        tx.turns.append(tx.sessions.open(session, "document"), drafts)
    assert papers.vector_store.backlog() == 1
