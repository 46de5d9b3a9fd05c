import json
import threading

import pytest

from memoranda import Assistant
from memoranda.assistant.events import Waiting
from memoranda.assistant.models.protocol import Call, Caution, Piece, Profile, Reply, Restart, Wait
from memoranda.assistant.run import spending
from memoranda.errors import ModelError
from support.scripted import Streamed, act, answer, call
from support.servers import GeminiServer, OpenAIServer

NOTE = "Loam drained in 41 hours."
START = '{"thought": "I can answer.", "final_answer": "'


def drafts(events):
    """What was on show before each withdrawal, and at the end."""
    shown = [""]
    for event in events:
        if event.type == "text":
            shown[-1] += event.text
        elif event.type == "withdrawn":
            shown.append("")
    return shown


@pytest.mark.parametrize("make_server", [GeminiServer, OpenAIServer])
@pytest.mark.parametrize(
    ("mode", "first", "rest"),
    [("json", START + "First words", ' and last."}'), ("native", "First words", " and last.")],
)
def test_the_first_words_come_before_the_rest_is_sent(make_server, mode, first, rest):
    seen = threading.Event()
    with make_server() as server:
        server.reply(server.streamed(first, lambda: seen.wait(20), rest))
        events = Assistant(use_memory=False, tool_calling=mode, sandbox="monty", **server.settings).stream("Go")
        assert next(event for event in events if event.type == "text").text == "First words"
        seen.set()
        later = list(events)
    assert (drafts(later), later[-1].result.answer) == ([" and last."], "First words and last.")


@pytest.mark.parametrize("fence", ["{}", "```json\n{}\n```"])
def test_pieces_may_end_anywhere(forgetful, fence):
    text = 'A "b"\n\\c 漢 😀 {"final_answer": 1}'
    written = fence.format(json.dumps({"thought": '"final_answer": "no"', "final_answer": f" {text} "}))
    assert drafts(forgetful(Streamed(*written)).stream("Go")) == [text]


def test_json_that_only_the_lenient_reader_takes_still_ends_whole(forgetful):
    assert drafts(forgetful(Streamed(START + "One", "\ntwo", '"}')).stream("Go")) == ["One\ntwo"]


def test_a_native_answer_streams_and_a_thought_is_withdrawn(forgetful):
    final = Reply("", [Call("final_answer", json.dumps({"final_answer": "It is noon, as the clock says."}))])
    assistant = forgetful(Reply("Let me look.", [Call("get_current_time", "{}")]), final, tool_calling="native")
    events = list(assistant.stream("Time?"))
    assert drafts(events) == ["Let me look.", "It is noon, as the clock says."]
    kinds = [event.type for event in events]
    assert kinds.index("withdrawn") < kinds.index("acting")


def test_an_answer_beside_actions_is_not_kept(forgetful):
    early = {"final_answer": "Soon.", **act(call("get_current_time"))}
    assert drafts(forgetful(early, answer("Noon.")).stream("Time?")) == ["Soon.", "Noon."]


@pytest.mark.parametrize(
    ("second", "final"), [(answer("41 [1]", (1, NOTE)), "41 [1]"), (ModelError("Out of quota."), "14 [1]")]
)
def test_an_answer_that_goes_back_is_withdrawn(forgetful, second, final):
    events = list(forgetful(answer("14 [1]", (1, "in 14 hours")), second).stream("Loam?", attached_text=NOTE))
    assert (drafts(events), events[-1].result.answer) == (["14 [1]", final], final)


def test_a_restart_clears_the_text(forgetful):
    reply = Streamed(START + "Thinking aloud", Restart(), START + 'Done."}')
    assert drafts(forgetful(reply).stream("Go")) == ["Thinking aloud", "Done."]


@pytest.mark.parametrize("ending", [ModelError("The connection broke."), Reply(START + "Half of", cut=True)])
def test_a_cut_stream_is_never_stored(memory, scripted, ending):
    assistant, events = scripted(otherwise=Streamed(START + "Half of", ending)), []
    with pytest.raises(ModelError):
        events.extend(assistant.stream("Go"))
    assert drafts(events)[-2:] == ["Half of", ""]
    assert [turn.text for turn in memory.turns(assistant.session)] == ["Go"]


def test_leaving_a_stream_stores_no_answer_and_drops_the_request(memory, scripted):
    assistant = scripted(lambda request: Streamed(START + "Half of", lambda: request.stop.wait(20), '"}'))
    events = assistant.stream("Go")
    next(event for event in events if event.type == "text")
    events.close()
    assert assistant.model.requests[0].stop.is_set()
    assert [(turn.text, turn.details["ended"]["status"]) for turn in memory.turns(assistant.session)] == [
        ("Go", "stopped")
    ]


def test_a_model_with_only_generate_gives_its_answer_whole():
    class Plain:
        name, profile = "plain", Profile()
        preparation = prepare = staticmethod(lambda: None)

        def generate(self, request):
            return Reply(json.dumps(answer("Whole.")))

    events = list(Assistant(model=Plain(), use_memory=False, sandbox="monty").stream("Go"))
    assert ([event.type for event in events], events[-1].result.answer) == (
        ["recalled", "decided", "answered"],
        "Whole.",
    )


def test_a_wait_is_announced_and_may_be_off_the_clock(forgetful, monkeypatch):
    monkeypatch.setattr(spending, "_GRACE", 0)
    pause = [Wait(60, "the limit", False), lambda: threading.Event().wait(0.4), Caution("It was cut.")]
    assistant = forgetful(Streamed(*pause, json.dumps(act(call("get_current_time")))), answer("Ok"), max_seconds=0.2)
    events = list(assistant.stream("Go"))
    assert [(event.text, event.seconds) for event in events if isinstance(event, Waiting)] == [
        ("Waiting 60 s for the limit.", 60)
    ]
    assert (events[-1].result.steps[0].ok, events[-1].result.warnings) == (True, ["It was cut."])


@pytest.mark.parametrize("drips", [True, False])
def test_the_time_limit_holds_whatever_the_model_does(forgetful, monkeypatch, drips):
    monkeypatch.setattr(spending, "_GRACE", 0)
    assistant, over = forgetful(max_seconds=0.2), threading.Event()

    def stream(request, pieces):
        while not over.wait(0.001):
            yield from [Piece(" ")] * drips

    assistant.model.stream = stream
    with pytest.raises(ModelError, match=r"time limit of 0\.2 s"):
        assistant.ask("Go")
    over.set()
