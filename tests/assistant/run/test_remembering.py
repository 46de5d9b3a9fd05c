import json
import threading
from datetime import datetime, timedelta

import pytest

from memoranda import Assistant, Memory
from memoranda.assistant.assistant import MAX_QUESTION_CHARACTERS
from memoranda.errors import InputError, MemorandaError, ModelError, ModelUnreachableError, StoreError
from support.histories import ago, write_history
from support.scripted import ScriptedModel, act, answer, call, text_of

LAST_TIME = "What did we discuss last time?"
FACTORIAL = act(call("execute_python_code", code="import math\nprint(math.factorial(15))"))


def test_the_main_job(home):
    with Assistant(model=ScriptedModel(FACTORIAL, answer("It is 1307674368000.")), sandbox="monty") as first:
        first.ask("What is 15 factorial?")
    with Assistant(model=ScriptedModel(answer("A factorial [M1].", ("M1", "15 factorial")))) as second:
        result = second.ask(LAST_TIME)
    assert [hit.role for hit in result.recalled] == ["user", "tool", "assistant"]
    assert "It is 1307674368000." in text_of(second.model.requests[0])
    assert [(source.url, source.verified) for source in result.sources] == [(f"memory:{result.recalled[0].id}", True)]


def test_each_part_is_committed_before_what_follows_it(home, scripted):
    seen = []

    def looking(reply):
        def look(request):
            with Memory(home) as other:
                seen.append(other.turns("s"))
            return reply

        return look

    assistant = scripted(looking(FACTORIAL), looking(answer("Done.")), session="s")
    next(event for event in assistant.stream("What is 15 factorial?") if event.type == "answered")
    assert [turn.text for turn in seen[0]] == ["What is 15 factorial?"]
    assert seen[1][0].details["steps"][0]["output"] == "1307674368000"

    question, code, reply = assistant.memory.turns("s")
    assert (question.details, reply.text, reply.details["uses"]) == ({}, "Done.", [question.id])
    assert "math.factorial(15)" in code.text and "1307674368000" in code.text
    assert reply.details["steps"][0]["output"] == "1307674368000"
    assert assistant.model.reflection_requests == []


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), ModelError("The key is wrong.")])
def test_an_interruption_keeps_the_question_and_the_steps(memory, scripted, failure):
    with pytest.raises(type(failure)):
        scripted(FACTORIAL, failure, session="s").ask("What is 15 factorial?")
    question = memory.turns("s")[0]
    assert (question.text, question.details["steps"][0]["output"]) == ("What is 15 factorial?", "1307674368000")


def test_stop_ends_a_run_that_waits_for_the_model(memory, scripted):
    stop, release = threading.Event(), threading.Event()

    def stalling(request):
        stop.set()
        release.wait()

    assistant = scripted(FACTORIAL, stalling, session="s")
    with pytest.raises(MemorandaError, match="Stopped"):
        assistant.ask("What is 15 factorial?", stop=stop)
    release.set()
    assert assistant.model.requests[-1].stop.is_set()  # so the embedded model stops computing
    assert len(memory.turns("s")[0].details["steps"]) == 1


def test_without_memory_nothing_is_read_or_written_but_the_conversation_goes_on(home, forgetful):
    assistant = forgetful(answer("Hello, Ana."), answer("Ana."), answer("I don't know."))
    assistant.ask("I am Ana.")
    assistant.ask("Who am I?")
    assistant.new_session()
    assistant.ask("Who am I?")
    assert ["I am Ana." in text_of(request) for request in assistant.model.requests] == [True, True, False]
    assert "search_memory" not in json.dumps(assistant.model.requests[0].schema)
    assert not home.exists()


def test_use_memory_false_ignores_a_memory_that_is_passed(memory, scripted):
    memory.add("The probe sits at 45 cm.")
    assistant = scripted(answer("I don't know."), use_memory=False)
    assistant.ask("Where does the probe sit?")
    assert "45 cm" not in text_of(assistant.model.requests[0])
    assert memory.sessions() == []


def test_the_embedded_model_looks_back_without_being_loaded(memory, scripted):
    for hours, subject in [(50, "glazes"), (49, "kilns"), (48, "clay")]:
        at = datetime.now().astimezone() - timedelta(hours=hours)
        memory.add(f"Let's talk about {subject}. " + "There is much to say. " * 400, session=subject, at=at)
    assistant = scripted(embedded=True)
    result = assistant.ask("What did we discuss over the last week?")
    assert all(f"about {subject}" in result.answer for subject in ("glazes", "kilns", "clay"))
    assert f"{at.day} {at:%B %Y}" in result.answer
    assert result.sources and all(source.verified for source in result.sources)
    assert not assistant.model.prepared


@pytest.mark.parametrize("later", [[], ["Yes."] * 15 + ["The kiln shelf needs grinding."]], ids=["short", "long"])
def test_a_look_back_shows_a_summary_only_where_it_adds_to_the_quotes(memory, scripted, tmp_path, later):
    said = [("user", "Which glaze did we pick?"), ("assistant", "Celadon won. Copper red failed.")]
    said += [("user", text) for text in later]
    turns = [{"session": "pottery", "role": role, "text": text, "at": ago(days=1)} for role, text in said]
    memory.import_file(write_history(tmp_path / "pottery.jsonl", turns))
    summary = memory.session("pottery").summary
    assert ("Yes. The kiln shelf" if later else "assistant: Celadon won. Copper red failed.") in summary
    told = scripted(embedded=True).ask(LAST_TIME).answer
    assert (summary in told) == bool(later)
    assert "ou asked:\n\n> Which glaze did we pick?\n\nI answered:\n\n> Celadon won." in told


def test_a_model_that_cannot_be_reached_still_looks_back(memory, scripted):
    memory.add("Let's talk about glazes.", session="pottery")
    for _ in range(2):  # the first look-back doesn't become "last time"
        result = scripted(ModelUnreachableError("No answer from the server.")).ask(LAST_TIME)
        assert "Let's talk about glazes." in result.answer and LAST_TIME not in result.answer
        assert "No answer from the server." in result.warnings[0]


@pytest.mark.parametrize("embedded", [True, False])
def test_an_empty_period_is_said_plainly(memory, scripted, embedded):
    memory.add("Let's talk about glazes.", session="pottery", at=datetime(2020, 5, 5).astimezone())
    result = scripted(embedded=embedded).ask("What did we discuss yesterday?")
    assert result.answer.startswith("I have no earlier conversation in memory for that period")
    assert result.recalled == []


def test_search_memory_takes_dates_and_its_hits_can_be_cited(memory, scripted):
    for day, depth in [(1, 30), (2, 45), (3, 60)]:
        memory.add(f"The probe is at {depth} cm.", session=f"day{day}", at=datetime(2026, 3, day, 15).astimezone())
    searches = [call("search_memory", query=query, since="2026-03-02", until="2026-03-02") for query in ("probe", "")]
    searches.append(call("search_memory", query="probe", since="the flood"))
    result = scripted(act(*searches), answer("45 cm [M1].", ("M1", "at 45 cm"))).ask("Tell me a joke")
    assert [hit.text for hit in result.recalled] == ["The probe is at 45 cm."]
    assert ["[M1] (Mon 2026-03-02 15:00, user)" in step.output for step in result.steps] == [True, True, False]
    assert not result.steps[2].ok
    assert result.sources[0].verified


@pytest.mark.parametrize(
    ("reply", "mark"),
    [
        ("The moisture probe sits at 45 cm, below the clay.", "echo"),
        ("You said 45 cm.", "echo"),
        ("At 45 cm it misses shallow roots; consider adding another sensor nearer the surface.", ""),
    ],
)
def test_an_answer_that_merely_repeats_memory_is_marked(memory, scripted, reply, mark):
    memory.add("The moisture probe sits at 45 cm, just below the clay.")
    scripted(answer(reply), session="s").ask("How deep is the moisture probe?")
    assert memory.turns("s")[-1].mark == mark


@pytest.mark.parametrize("question", ["", " \n", "x" * (MAX_QUESTION_CHARACTERS + 1)], ids=["empty", "blank", "huge"])
def test_an_unusable_question_is_refused(memory, scripted, question):
    with pytest.raises(InputError, match="The question is"):
        scripted().ask(question)
    assert memory.sessions() == []


@pytest.mark.parametrize(
    ("question", "stored"),
    [("a\0b", "a\ufffdb"), ("a\ud800b", "a\ufffdb"), ("<|endoftext|>",) * 2, ("what's C++? \"NEAR(",) * 2],
    ids=["nul", "surrogate", "special token", "fts syntax"],
)
def test_odd_text_is_answered_and_kept(memory, scripted, question, stored):
    memory.add("Something to search through.")
    assert scripted(answer(question), session="s").ask(question).answer == stored
    assert [turn.text for turn in memory.turns("s")] == [stored, stored]


def test_an_unwritable_home_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="file"):
        Assistant(model=ScriptedModel(), home=tmp_path / "file" / "home")


def test_another_project_reaches_neither_the_context_nor_reflection(home):
    fact = {"subject": "probe", "text": "The probe is at 45 cm.", "quote": "at 45 cm"}
    garden = ScriptedModel(answer("Noted."), reflections=[{"summary": "Probe at 45 cm.", "facts": [fact]}])
    with Assistant(model=garden, project="garden", sandbox="monty") as assistant:
        assistant.ask("The probe is at 45 cm.")
        assert "45 cm" in assistant.memory.summary()
    kiln = ScriptedModel(act(call("search_memory", query="probe")), answer("I don't know."))
    with Assistant(model=kiln, project="kiln", sandbox="monty") as assistant:
        assistant.ask("Where is the probe?")
        assert "45 cm" not in assistant.ask(LAST_TIME).answer
        with pytest.raises(InputError, match="project 'kiln'"):
            Assistant(assistant.memory, model=kiln, project="garden")
    assert not any("45 cm" in text_of(request) for request in kiln.requests + kiln.reflection_requests)


def test_settings_carry_over_from_the_memory(home):
    with Memory(home, project="garden", max_steps=7, model="openai:a") as memory:
        settings = Assistant(memory, model="openai:b", max_tokens=9).settings
    assert (settings.project, settings.max_steps, settings.max_tokens) == ("garden", 7, 9)
    assert (settings.model, settings.summary_model) == ("openai:b", "openai:b")
