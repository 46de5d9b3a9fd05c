"""Runs that end without an answer, and runs for someone other than the owner."""

import threading
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from memoranda import Assistant, tool
from memoranda.assistant.events import Step
from memoranda.errors import MemorandaError, ModelError
from support.histories import files_holding
from support.scripted import ScriptedModel, act, answer, call, text_of
from support.serving import ChatModel


def test_a_stop_gives_each_action_its_true_state(memory, scripted):
    stop, release, finished = threading.Event(), threading.Event(), threading.Event()

    def slow() -> None:
        finished.wait(20)
        threading.Event().wait(0.1)
        stop.set()
        release.wait(20)

    def quick() -> str:
        finished.set()
        return "Early."

    @tool(side_effects=True)
    def later() -> None: ...

    assistant = scripted(act(call("slow"), call("quick"), call("later")), tools=[slow, quick, later])
    steps = [event.step for event in assistant.stream("Go", stop=stop) if event.type == "observed"]
    release.set()
    assert [step.status for step in steps] == ["stopped", "ok", "not_run"]
    [asked] = memory.turns(assistant.session)
    assert [Step(**step) for step in asked.details["steps"]] == steps
    assert asked.details["ended"]["status"] == "stopped"


@pytest.mark.parametrize(("stops", "status"), [(False, "denied"), (True, "not_run")])
def test_a_denial_is_no_failure(forgetful, stops, status):
    stop = threading.Event()

    @tool(confirm=True)
    def restart() -> None: ...

    assistant = forgetful(act(call("restart")), answer("Ok"), tools=[restart], approve=lambda *_: stops and stop.set())
    steps = [event.step for event in assistant.stream("Go", stop=stop) if event.type == "observed"]
    assert [(step.ok, step.status) for step in steps] == [(False, status)]


@pytest.mark.parametrize("by", ["id", "matching"])
def test_a_stop_keeps_the_answer_so_far_until_it_is_forgotten(memory, home, by):
    note, stop, seen = memory.add("The gate code is zebra4471.", session="old"), threading.Event(), threading.Event()
    with ChatModel() as model, Assistant(memory, session="s", **model.settings) as assistant:
        model.reply(
            model.streamed('{"thought": "", "final_answer": "The gate code is zebra4471, and ', seen.wait, "so")
        )
        for event in assistant.stream("What is the gate code?", stop=stop):
            if event.type == "text":
                stop.set()
        seen.set()
    assert memory.turns("s")[0].details["begun"] == "The gate code is zebra4471, and"
    memory.forget(**{by: note.id if by == "id" else "zebra4471"})
    assert not files_holding(home, "zebra4471")


@pytest.mark.parametrize("retry", [True, False])
def test_the_next_try_knows_that_an_approved_call_was_made(memory, scripted, retry):
    @tool(confirm=True)
    def restart(worker: str) -> str:
        return "It is up."

    options = {"tools": [restart], "approve": lambda *_: True, "session": "s"}
    for script in ([act(call("restart", worker="w7"))], []):  # the second try fails before it does anything
        with pytest.raises(ModelError):
            scripted(*script, ModelError("No quota."), **options).ask("Restart it", retry=retry)
    assistant = scripted(answer("Done."), **options)
    result = assistant.ask("Restart it", retry=retry)
    assert 'restart({"worker": "w7"}): done. It is up.' in text_of(assistant.model.requests[0])
    assert [step["name"] for turn in memory.turns("s") for step in turn.details.get("steps", [])] == ["restart"]
    assert len(result.steps) == retry


def test_a_retry_has_the_questions_attachments(memory, scripted, tmp_path):
    (notes := tmp_path / "notes.md").write_text("Ash glazes run.")
    (picture := tmp_path / "pot.png").write_bytes(b"\x89PNG")
    with pytest.raises(ModelError):
        scripted(ModelError("No quota."), session="s").ask("Sum it up", attach=[notes, picture])
    notes.unlink(), picture.unlink()
    assistant = scripted(answer("Ok"), session="s")
    assistant.ask("Sum it up", retry=True)
    [opening] = assistant.model.requests[0].messages
    assert "Ash glazes run." in opening.text and [media.data for media in opening.images] == [b"\x89PNG"]
    assert memory.turns("s")[0].details == {"attached": ["notes.md", "pot.png"]}


def test_a_retry_stores_the_question_once(memory, scripted, tmp_path):
    (tmp_path / "notes.md").write_text("Ash glazes run.")
    assistant = scripted(act(call("execute_python_code", code="1")), ModelError("No quota."), otherwise=answer("Ok"))
    with pytest.raises(ModelError):
        assistant.ask("Sum it up", attach=["notes.md"])
    asked = memory.turns(assistant.session)[0]
    assert asked.details["ended"] == {"status": "failed", "detail": "No quota."}

    events = list(assistant.stream("Sum it up", attach=["notes.md"], retry=True))
    assert events[0].turn == asked.id
    assert text_of(assistant.model.requests[-1]).count("Sum it up") == 1
    assert memory.turn(asked.id).details == {"attached": ["notes.md"]}
    assistant.ask("Sum it up", retry=True)
    assert [turn.role for turn in memory.turns(assistant.session)] == ["user", "tool", "assistant", "user", "assistant"]


@pytest.mark.parametrize("what", ["a memory", "a listed session", "the session"])
def test_what_is_forgotten_during_a_run_is_not_written_back(memory, scripted, what):
    note = memory.add("The gate code is zebra4471.", session="old")

    def forget(request):
        memory.forget(session=assistant.session if what == "the session" else "old")
        return answer("It is zebra4471.")

    first = [act(call("list_memory"))] * (what == "a listed session")
    assistant = scripted(*first, forget)
    with pytest.raises(MemorandaError, match="forgotten meanwhile"):
        assistant.ask("Bake rye" if first else "What is the gate code?")
    assert all(note.id in line or "zebra4471" not in line for line in memory.export())


def test_two_runs_of_one_session_take_turns(memory, scripted):
    first = scripted(answer("One."), session="s").stream("First")
    next(first)
    second = scripted(answer("Two."), session="s").stream("Second")
    assert "Waiting for this session" in next(second).text
    next(event for event in first if event.type == "answered")
    list(second)
    assert [turn.text for turn in memory.turns("s")] == ["First", "One.", "Second", "Two."]


def test_a_stream_left_unfinished_does_not_hold_up_the_next(scripted):
    assistant = scripted(answer("Two."))
    left = assistant.stream("First")
    next(left)
    assert assistant.ask("Second").answer == "Two."


def test_a_guest_gets_none_of_the_machine(forgetful, home, site, tmp_path):
    (home / "tools").mkdir(parents=True)
    (home / "tools" / "games.py").write_text("from memoranda import tool\n@tool\ndef dice(): return 4")
    (tmp_path / "private.md").write_text("Private.")
    url = site.page("/inside", "Inside", "For the owner alone.")
    calls = act(call("dice"), call("read_file", path=str(tmp_path / "private.md")), call("read_page", url=url))
    for guest in (False, True):
        assistant = forgetful(calls, answer("Ok"), guest=guest, allow_paths=[tmp_path], **site.settings)
        assert [step.ok for step in assistant.ask(f"Read {url}").steps] == [not guest] * 3
    assert forgetful(guest=True, sandbox="unconfined").settings.sandbox == "auto"


def test_dates_are_in_the_askers_zone(memory, scripted):
    memory.add("The probe went in.", session="field", at=datetime(2026, 3, 2, 20, tzinfo=UTC))
    assistant = scripted(answer("The probe."))
    assistant.ask("What did we discuss yesterday?", now=datetime(2026, 3, 4, 9, tzinfo=ZoneInfo("Asia/Tokyo")))
    text = text_of(assistant.model.requests[0])
    assert 'date="Tue 2026-03-03 05:00"' in text and "it is now Wed 2026-03-04 09:00 JST" in text


def test_another_persons_words_are_marked_as_theirs(memory):
    memory.for_project(memory.project, user="bo").add("I keep the soil probes at 45 cm.", session="his")
    hers, model = memory.for_project(memory.project, user="ana"), ScriptedModel(answer("Bo: 45 cm."))
    session = Assistant(hers, model=model, sandbox="monty").ask("How deep are the soil probes?").session
    text = text_of(model.requests[0])
    assert "of bo, who is not the person asking" in text and "ana is asking" in text
    assert [turn.said_by for turn in memory.turns(session)] == ["ana", "ana"]
