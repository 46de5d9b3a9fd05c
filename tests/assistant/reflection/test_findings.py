"""What an answer repeats is no new evidence. What it concludes is a finding."""

import pytest

from memoranda.memory.facts.repeats import repeats
from support.scripted import answer, text_of

TRIAL = "Sand dried in 9 hours and silt in 70. The north bed is silt. Garlic rots in soil that is wet for 48 hours."


def reflection(text):
    return {"summary": "On beds.", "facts": [{"subject": "beds", "text": text, "quote": text}]}


@pytest.mark.parametrize(
    ("sentence", "question", "is_repeat"),
    [
        ("The north bed is silt [M1].", "", True),
        ("You noted earlier that silt dried in 70 hours.", "", True),
        ("It takes 70 hours.", "How long does silt take to dry?", True),
        ("So garlic rots in the north bed.", "Does garlic rot in the north bed?", False),
        ("Garlic rots in the north bed.", "", False),
        ("Garlic rots in the wet soil of the north bed.", "What of the north bed?", False),
        ("The north bed is not silt.", "", False),
        ("Silt dried 61 hours after sand.", "", False),
        ("Yes, plant the leeks there.", "", False),
    ],
)
def test_each_sentence_is_judged_alone(sentence, question, is_repeat):
    spans, is_echo = repeats(f"The north bed is silt. {sentence}", question, [TRIAL])
    assert (len(spans), is_echo) == (1 + is_repeat, is_repeat)


def test_a_conclusion_in_the_sources_own_words_is_summarised_kept_and_recalled(memory, scripted):
    memory.add(TRIAL)
    finding = "So garlic is ruled out in the north bed."
    assistant = scripted(
        answer(f"{TRIAL} [M1] {finding}", ("M1", "wet for 48 hours")), reflections=[reflection(finding)]
    )
    assistant.ask("What follows from how sand and silt dried?")
    shown = text_of(assistant.model.reflection_requests[0])
    assert (finding in shown, "70" in shown) == (True, False)
    (fact,) = memory.facts()
    assert (fact.text, fact.by, [source["quote"] for source in fact.sources]) == (
        finding,
        "assistant",
        ["wet for 48 hours"],
    )
    assert finding in memory.recall("what is ruled out in the north bed")[0].text


def test_an_answer_that_repeats_the_summary_adds_no_fact(memory, scripted):
    said = "The greenhouse is heated by a wood stove."
    scripted(answer("Noted."), reflections=[reflection(said)]).ask(said)
    reply = f"Sort the file by its second column. {said}"
    repeated = reflection(said)
    repeated["facts"][0]["subject"] = "heating"
    scripted(answer(reply), reflections=[repeated]).ask("How do I order a CSV?")
    memory.forget(session=memory.facts()[0].session)
    assert memory.facts(history=True) == []
