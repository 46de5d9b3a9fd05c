"""A fact is retired only by one that contradicts it, and the user's word outranks the model's."""

import json

import pytest

from memoranda import Memory
from memoranda.errors import InputError
from memoranda.memory.importers.parsing.items import Entry
from memoranda.memory.journal import Journal, ProposedFact
from support.histories import ago


@pytest.fixture
def say(memory):
    """Stores a turn in a session of its own, and has the summary model draw one claim from it."""

    def say(quote, text=None, subject="probe depth", replaces=None, role="user", kind="fact", **details):
        number = len(memory.sessions())
        journal, session = Journal(memory), f"s{number}"
        turn = journal.append(session, Entry(quote, role, at=ago(days=50 - number), details=details))
        claim = ProposedFact(kind, subject, text or quote, quote, replaces and replaces.id)
        return next(iter(journal.reflect(session, through=turn.id, summary="Said.", claims=[claim])), turn)

    return say


def current(memory):
    return sorted(fact.text for fact in memory.facts())


def caveats(memory):
    return {hit.text: hit.caveat for hit in memory.recall("", since="2000-01-01")}


@pytest.mark.parametrize(
    ("old", "new", "subject", "named"),
    [
        ("I am allergic to peanuts.", "I am allergic to penicillin.", None, False),
        ("I am allergic to peanuts.", "I am also allergic to penicillin.", None, True),
        ("I am allergic to peanuts.", "I am not allergic to latex.", None, False),
        ("I take 5 mg of warfarin.", "I take 10 mg of ramipril.", None, False),
        ("I take vitamin A.", "I take vitamin D.", None, False),
        ("Plot 3 has a pH of 6.", "Plot 4 has a pH of 7.", None, False),
        ("我对花生过敏。", "我对青霉素过敏。", None, False),
        ("The probes sit at 45 cm.", "The grant closes in June.", "grant deadline", True),
        ("My lab uses Python.", "My lab is in Oslo.", "location", True),
        ("The probes sit at 45 cm.", "The bus takes 45 minutes.", "commute", True),
    ],
)
def test_facts_that_can_both_be_true_both_stay(memory, say, old, new, subject, named):
    first = say(old, subject="the matter")
    say(new, subject=subject or "the matter", replaces=first if named else None)
    assert current(memory) == sorted([old, new])
    assert not any(caveats(memory).values())


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("The probes sit at 45 cm.", "The probes sit at 60 cm.", False),
        ("The probes sit at 45 cm.", "The probes are buried 60 cm deep.", False),
        ("The grant closes on 19 June.", "The grant closes on 3 July.", False),
        ("I edit in Vim.", "I switched to Helix.", False),
        ("I edit in Vim.", "I edit in Helix.", True),
        ("I eat meat.", "I don't eat meat.", False),
        ("We spread 5 kg of lime.", "Actually we spread 5 kg of sulphur.", True),
        ("探头在45厘米。", "探头在60厘米。", False),
        ("I live in Oslo.", "Ich wohne in Bergen.", True),
    ],
)
def test_a_contradiction_supersedes(memory, say, old, new, named):
    first = say(old, subject="the matter")
    say(new, subject="the matter", replaces=first if named else None)
    assert [(fact.text, fact.current) for fact in memory.fact_history(first.id)] == [(new, True), (old, False)]
    assert caveats(memory) == {old: f'History: "{old}" was superseded. Current: "{new}"', new: None}


@pytest.mark.parametrize(
    ("again", "subject", "named"),
    [
        ("The probes sit at 45 cm.", "sensors", False),
        ("The user's probes are at a depth of 45cm.", "probe depth", False),
        ("The probes are 45 cm deep.", "probe depth", False),
        ("The probes are buried 45 cm down.", "probe depth", True),
    ],
)
def test_a_rewording_is_the_same_fact(memory, say, again, subject, named):
    first = say("The probes sit at 45 cm.")
    say(again, subject=subject, replaces=first if named else None)
    assert [fact.current for fact in memory.facts(history=True)] == [True]
    assert not any(caveats(memory).values())
    assert "History" not in memory.summary()


def test_saying_less_hides_nothing(memory, say):
    say("I am allergic to peanuts and penicillin.", subject="allergies")
    say("I am allergic to peanuts.", subject="allergies")
    assert current(memory) == ["I am allergic to peanuts and penicillin."]


def test_a_fact_said_twice_outlasts_the_loss_of_one_session(memory, say):
    first = say("The probes sit at 45 cm.")
    say("The probes sit at 45 cm.")
    memory.forget(session=first.session)
    assert current(memory) == ["The probes sit at 45 cm."]


@pytest.mark.parametrize(
    "answer", ["The probes sit at 45 cm.", "The probes are buried at 45 cm.", "The probes sit at 70 cm."]
)
@pytest.mark.parametrize("subject", ["probe depth", "sensors"])
def test_an_answer_never_retires_the_users_word(memory, say, answer, subject):
    say("The probes sit at 45 cm.")
    corrected = say("The probes sit at 60 cm.")
    say(answer, subject=subject, replaces=corrected, role="assistant")
    assert current(memory) == ["The probes sit at 60 cm."]


def test_the_user_corrects_a_finding_and_a_finding_settles_a_question(memory, say):
    question = say("How deep should the probes sit?", kind="question")
    finding = say("The probes should sit at 45 cm.", role="assistant", replaces=question)
    say("Is that deep enough for the probes?", kind="question", replaces=finding)
    assert [fact.by for fact in memory.facts() if fact.kind == "fact"] == ["assistant"]
    say("The probes should sit at 60 cm.", replaces=finding)
    assert [fact.current for fact in memory.fact_history(question.id)] == [True, False, False]


@pytest.mark.parametrize("drop", [Memory.remove_fact, Memory.forget])
def test_dropping_a_correction_revives_nothing_until_the_user_says_so(memory, say, drop):
    old, new = say("The probes sit at 45 cm."), say("The probes sit at 60 cm.")
    drop(memory, new.id)
    assert current(memory) == []
    assert ("The probes sit at 60 cm." in caveats(memory)) == (drop is Memory.remove_fact)
    assert caveats(memory)[old.text].endswith("What replaced it has been removed.")
    memory.pin_fact(old.id)
    assert current(memory) == [old.text]


def test_unpinning_lets_the_later_version_through(memory, say):
    old = say("The probes sit at 45 cm.")
    memory.pin_fact(old.id)
    say("The probes sit at 60 cm.")
    memory.pin_fact(old.id, False)
    assert current(memory) == ["The probes sit at 60 cm."]


def test_answers_that_gave_the_old_value_carry_the_caveat(memory, say):
    old = say("The probes sit at 45 cm.")
    stale = {"Your probes are 45 cm deep.": [], "It is 45.": [old.turn]}
    sound = {"Cut the pipe to 45 cm.": [], "The probes went from 45 to 60 cm.": [], "The probes are red.": [old.turn]}
    for number, (text, uses) in enumerate((stale | sound).items()):
        Journal(memory).write(f"answer {number}", text, role="assistant", details={"uses": uses})
    memory.correct_fact(old.id, "The probes sit at 60 cm.")
    assert {text for text, caveat in caveats(memory).items() if caveat} == {old.text, *stale}


def test_one_persons_preference_never_replaces_anothers(memory):
    ana, ben = (memory.for_project(memory.project, user=name) for name in ("ana", "ben"))
    for person, said in (ana, "I want 2 decimals."), (ben, "I now want 4 decimals."):
        turn, known = Journal(person).write(said, said, role="user"), [fact.id for fact in person.facts()]
        Journal(person).reflect(
            said, through=turn.id, summary="Said.", claims=[ProposedFact("preference", "decimals", said, said, *known)]
        )
    assert [(fact.said_by, fact.text) for fact in memory.facts()] == [
        ("ben", "I now want 4 decimals."),
        ("ana", "I want 2 decimals."),
    ]
    assert ("2 decimals" in ana.summary(), "4 decimals" in ana.summary()) == (True, False)
    with pytest.raises(InputError, match="someone else's"):
        ben.remove_fact(memory.facts()[1].id)


def test_an_export_restores_each_facts_standing(memory, say, tmp_path):
    for text in ("I am allergic to peanuts.", "I am allergic to penicillin."):
        say(text, subject="allergy")
    say("The probes sit at 45 cm.")
    memory.remove_fact(say("The probes sit at 60 cm.").id)
    (tmp_path / "all.jsonl").write_text("\n".join(memory.export()))
    with Memory(tmp_path / "restored") as restored:
        restored.import_file(tmp_path / "all.jsonl", embed=False)
        assert restored.facts(history=True) == memory.facts(history=True)
        assert len(restored.facts()) == 2


def test_facts_of_an_older_export_are_versions_by_their_subject(memory, tmp_path):
    said = {"a": "I edit in Vim.", "b": "I edit in Helix.", "c": "I grow quince. I grow medlar."}
    lines = [{"uid": uid, "session": uid, "text": text} for uid, text in said.items()]
    claims = [("a", "editor", said["a"]), ("b", "editor", said["b"])]
    claims += [("c", "fruit", "I grow quince."), ("c", "fruit", "I grow medlar.")]
    lines += (
        {"type": "fact", "turn": turn, "kind": "fact", "subject": subject, "claim": text, "quote": text}
        for turn, subject, text in claims
    )
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    memory.import_file(tmp_path / "old.jsonl", embed=False)
    assert current(memory) == ["I edit in Helix.", "I grow medlar.", "I grow quince."]
