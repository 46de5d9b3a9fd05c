"""A removed fact is no longer believed, until the user says it anew."""

from pathlib import Path

import pytest

from memoranda import Assistant, Memory
from memoranda.memory.journal import Journal, ProposedFact
from support.histories import files_holding
from support.scripted import ScriptedModel, answer, text_of

SAID = "My allergy is peanuts."
FACT = ProposedFact("fact", "allergy", "The user is allergic to peanuts.", SAID)
SUMMARY = "They can't eat peanuts. The kiln was discussed."


def tell(memory, session, text=SAID, proposed=FACT):
    journal = Journal(memory)
    turn = journal.write(session, text, role="user")
    return journal.reflect(session, through=turn.id, summary=SUMMARY, title="Peanut allergy", claims=[proposed])


def believing(memory):
    """Each text that memory gives out with the fact and no caveat."""
    turns = [turn for session in memory.sessions(kind=None) for turn in memory.turns(session.id)]
    said = [*turns, *memory.recall("", since="2000-01-01")]
    about = [text for session in memory.sessions() for text in (session.title, session.summary)]
    texts = [memory.summary(), *about, *(each.text for each in said if not each.caveat)]
    return {text for text in texts if "peanut" in text.lower()}


@pytest.fixture
def removed(memory):
    [fact] = tell(memory, "first")
    journal = Journal(memory)
    journal.write("first", "Then keep off peanuts.", role="assistant")
    journal.write("notes too", "I have an allergy to peanuts. The kiln is hot.", role="user")
    journal.write("later", "You are allergic to peanuts.", role="assistant")
    for session in ("first", "notes too", "later"):
        journal.summarise(session)
    Path("before.jsonl").write_text("\n".join(memory.export()))
    return memory.remove_fact(fact.id)


def test_every_saying_echo_and_summary_has_a_caveat_or_loses_it(memory, removed):
    assert believing(memory) == set() and memory.facts(history=True) == []
    assert "The kiln was discussed." in memory.session("first").summary


def test_other_talk_of_its_words_is_left_alone(memory):
    [fact] = tell(memory, "first")
    others = {"Peanuts grow underground.", "Is my allergy peanuts?", "I am not allergic to peanuts.", "I ate peanuts."}
    for text in others:
        Journal(memory).write("farm", text, role="user")
    memory.remove_fact(fact.id)
    assert believing(memory) == others


def test_the_model_is_shown_the_caveat_in_its_recent_turns(memory, removed):
    model = ScriptedModel(answer("I don't know."))
    with Assistant(memory, model=model, sandbox="monty", session="first") as assistant:
        assistant.ask("And now?")
    assert "Withdrawn" in text_of(model.requests[0]).partition("# This conversation so far")[2]


def test_it_is_not_drawn_again_from_the_same_turns(memory, removed):
    for session, quote in (("notes too", "I have an allergy to peanuts"), ("later", "You are allergic to peanuts")):
        proposed = ProposedFact("fact", "diet", "The user has a peanut allergy.", quote)
        through = memory.turns(session)[-1].id
        assert Journal(memory).reflect(session, through=through, summary=FACT.text, claims=[proposed]) == []
    assert believing(memory) == set()


def test_saying_it_anew_brings_it_back(memory, removed):
    Path("removed.jsonl").write_text("\n".join(memory.export()))
    tell(memory, "anew")
    memory.import_file(Path("removed.jsonl"), embed=False)
    assert [fact.text for fact in memory.facts()] == [FACT.text]
    assert not any(turn.caveat for session in memory.sessions() for turn in memory.turns(session.id))


@pytest.mark.parametrize("order", [("after", "before"), ("before", "after")])
def test_exports_keep_it_removed(memory, removed, tmp_path, order):
    Path("after.jsonl").write_text("\n".join(memory.export()))
    with Memory(tmp_path / "restored") as restored:
        for name in order:
            restored.import_file(Path(f"{name}.jsonl"), embed=False)
        assert believing(restored) == set() and restored.facts() == []


def test_it_can_still_be_forgotten(memory, home, removed):
    memory.forget(matching="is allergic to")
    assert files_holding(home, "is allergic to") == []


@pytest.mark.parametrize(("whose", "corrector"), [("ann", None), ("ann", "bo"), (None, "bo")])
def test_a_corrected_fact_stays_whose_it_was(memory, tmp_path, whose, corrector):
    [fact] = tell(memory.for_project("default", whose), "first")
    new = memory.for_project("default", corrector).correct_fact(fact.id, "The user is allergic to walnuts.")
    assert (new.said_by, memory.turn(new.turn).said_by) == (whose, corrector)
    assert "who is not this user" not in memory.for_project("default", whose).summary()
    Path("all.jsonl").write_text("\n".join(memory.export()))
    with Memory(tmp_path / "restored") as restored:
        restored.import_file(Path("all.jsonl"), embed=False)
        assert [fact.said_by for fact in restored.facts()] == [whose]
