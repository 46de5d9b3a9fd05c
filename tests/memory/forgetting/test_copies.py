"""Which copies go with a turn, a fact or a session, and what stays."""

import pytest

from memoranda import Memory
from memoranda.documents.read import Page
from memoranda.memory.journal import ForgottenError, Journal, ProposedFact
from support.histories import exported_turns, files_holding, write_history

CODE = "zebra4471"


def tell(memory, session, said, fact):
    journal = Journal(memory)
    turn = journal.write(session, said, role="user")
    claims = [ProposedFact("fact", "subject", fact, said)]
    journal.reflect(session, through=turn.id, summary="A chat.", claims=claims)
    return turn, memory.facts()[0]


def answer(memory, session, text, **details):
    return Journal(memory).write(session, text, role="assistant", details={"uses": [], **details})


def texts(memory):
    return [turn["text"] for turn in exported_turns(memory)]


def take(memory, tmp_path, *lines):
    memory.import_file(write_history(tmp_path / "h.jsonl", lines), embed=False)


@pytest.mark.parametrize(
    "said, fact, copy",
    [
        (f"My gate code is {CODE}.", f"The user's gate code is {CODE}.", f"Tell the courier to use {CODE}."),
        ("I can't have penicillin.", "The user is allergic to penicillin.", "As you are allergic to penicillin, ask."),
    ],
)
def test_an_answer_that_copied_the_long_term_summary_goes(memory, said, fact, copy):
    _, stated = tell(memory, "told", said, fact)
    answer(memory, "later", copy)
    thinking = answer(memory, "later", "Nothing to add.", steps=[{"thought": copy}])
    memory.forget(stated.id)
    assert texts(memory) == ["Nothing to add."]
    assert memory.turn(thinking.id).details["steps"] == [{"thought": "[forgotten]"}]


def test_an_answer_that_could_have_it_from_elsewhere_stays(memory):
    before = answer(memory, "before", "Batch 88231 is due.")
    turn = Journal(memory).write("told", "Use python3 on batch 88231 and sample 70412.", role="user")
    Journal(memory).write("other", "What of sample 70412?", role="user")
    kept = [answer(memory, "other", "Sample 70412 is fine."), answer(memory, "more", "Run it with python3.")]
    assert memory.forget(turn.id).turns == [turn]
    assert {before.text, *(turn.text for turn in kept)} < set(texts(memory))


def test_an_imported_assistant_that_repeats_it_goes_and_the_title_stays(memory, tmp_path):
    take(
        memory,
        tmp_path,
        {"session": "a", "text": f"The gate code is {CODE}."},
        {"session": "a", "role": "assistant", "text": f"Noted: {CODE}."},
        {"session": "a", "text": "When do we plant?"},
        {"session": "b", "role": "assistant", "text": f"Last week you gave me {CODE}."},
        {"type": "session", "session": "a", "title": "Allotment plans"},
    )
    memory.forget(memory.turns("a")[0].id)
    assert texts(memory) == ["When do we plant?"]
    assert memory.session("a").title == "Allotment plans"


def test_a_title_cut_from_the_turn_goes(memory, tmp_path):
    take(
        memory,
        tmp_path,
        {"session": "a", "text": "Marisol is my daughter. She is six."},
        {"session": "a", "text": "Bye."},
    )
    assert "Marisol" in memory.session("a").title
    memory.forget(matching="she is six")
    assert "Marisol" not in "".join(memory.export())


def test_a_fact_said_twice_goes_with_both_turns(memory, home):
    _, fact = tell(memory, "one", f"My gate code is {CODE}", f"The gate code is {CODE}.")
    tell(memory, "two", f"Remember that the gate opens with {CODE}", f"The gate code is {CODE}.")
    Journal(memory).write("three", f"Again, my gate code is {CODE}!", role="user")
    memory.forget(fact.id)
    assert files_holding(home, CODE) == []


def test_copies_are_found_in_a_restored_record(memory, tmp_path):
    Journal(memory).write("early", "Hello.", role="user")
    note = Journal(memory).write("note", "Marisol hates olives.", role="user")
    first = Journal(memory).write("late", "Marisol hates olives.", role="assistant", details={"uses": [note.id]})
    Journal(memory).write("early", "She dislikes them.", role="assistant", mark="echo", details={"uses": [first.id]})
    (tmp_path / "all.jsonl").write_text("\n".join(memory.export()))
    restored = memory.for_project("restored")
    restored.import_file(tmp_path / "all.jsonl", embed=False)
    restored.forget(note.id)
    assert texts(restored) == ["Hello."]


def test_an_earlier_version_of_a_document_goes(memory, home, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text(f"# Site\n\nThe gate code is {CODE}.\n\nProbes at 45 cm.\n")
    memory.import_file(notes, embed=False)
    [document] = memory.sessions("document")
    old = memory.turns(document.id)[0]
    Journal(memory).keep_source(document.url, "", [Page("An old copy, with quokka.")])
    cited = [{"url": f"memory:{old.id}", "quote": f"The gate code is {CODE}."}]
    answer(memory, "asked", f"It is {CODE}.", uses=[old.id], sources=cited)
    notes.write_text("# Site\n\nProbes at 45 cm.\n")
    memory.import_file(notes, embed=False)
    memory.forget(session=document.id)
    assert files_holding(home, CODE) == files_holding(home, "quokka") == []


def test_text_that_only_the_files_still_hold_goes(memory, home, tmp_path):
    for text in (f"The gate code is {CODE}.", "Probes at 45 cm."):
        (tmp_path / "notes.md").write_text(f"# Site\n\n{text}")
        memory.import_file(tmp_path / "notes.md", embed=False)
    assert files_holding(home, CODE)
    assert not memory.forget(matching=CODE)
    assert files_holding(home, CODE) == []


@pytest.mark.parametrize("target", ["what it recalled", "its chat", "a fact in its summary", "its page"])
def test_a_run_under_way_writes_nothing_back(memory, home, target):
    note = Journal(memory).write("note", f"Locker: {CODE}.", role="user")
    tell(memory, "told", "My cat is Quokka.", "The user's cat is Quokka.")
    run = Journal(memory)
    run.begin()
    run.summary(600)
    asked = run.write("chat", "What now?", role="user")
    page = run.keep_source("https://example.org", "", [Page("Fjord water.")], role="web")
    forgotten = {"what it recalled": CODE, "a fact in its summary": "Quokka", "its page": "Fjord"}
    with Memory(home) as other:
        other.forget(**{"matching": forgotten[target]} if target in forgotten else {"session": "chat"})
    details = {"uses": [asked.id, note.id], "read": [page]}
    with pytest.raises(ForgottenError):
        run.write("chat", "Feed Quokka.", role="assistant", details=details)
    with pytest.raises(ForgottenError):
        run.amend(asked.id, details | {"steps": [{"thought": "Feed Quokka."}]})


def test_a_run_is_not_stopped_by_forgetting_something_else(memory):
    tell(memory, "told", "My cat is Quokka.", "The user's cat is Quokka.")
    run = Journal(memory)
    run.begin()
    run.summary(600)
    asked = run.write("chat", "What is 2 + 2?", role="user")
    memory.forget(matching="Quokka")
    run.write("chat", "Four.", role="assistant", details={"uses": [asked.id]})
    assert texts(memory) == ["What is 2 + 2?", "Four."]
