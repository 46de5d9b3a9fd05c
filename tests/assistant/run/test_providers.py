"""The loop through the real SDKs, against loopback servers."""

import json
import runpy
from pathlib import Path

import pytest

from memoranda import Assistant
from support.scripted import act, answer, call
from support.servers import KEY, GeminiServer, OpenAIServer

EXAMPLES = Path(__file__).parents[3] / "examples"
CALLS = [("execute_python_code", {"code": "6 * 7"}), ("get_current_time", {})]


def native(server, **settings):
    return Assistant(use_memory=False, tool_calling="native", sandbox="monty", **server.settings, **settings)


@pytest.mark.parametrize("make_server", [GeminiServer, OpenAIServer])
def test_native_calls_run_on_the_same_loop(make_server):
    def final(quote):
        return server.calls(("final_answer", {"final_answer": "42 [1]", "citations": [{"source": 1, "quote": quote}]}))

    with make_server() as server:
        server.reply(server.calls(*CALLS), final("six by nine"), final("six by seven"))
        result = native(server).ask("Work it out", attached_text="Multiply six by seven.")
    assert (result.answer, result.steps[0].output, len(result.steps)) == ("42 [1]", "42", 2)
    assert result.sources[0].verified
    assert "does not contain" in json.dumps(server.requests[2].body)


def test_gemini_gets_its_signature_back_and_mode_none_at_a_limit():
    with GeminiServer() as server:
        server.reply(server.calls(*CALLS), "It is 42.")
        result = native(server, tool_mode="any", max_steps=2).ask("Work it out")
    first, last = (request.body for request in server.requests)
    assert [body["toolConfig"]["functionCallingConfig"]["mode"] for body in (first, last)] == ["ANY", "NONE"]
    assert last["contents"][1]["parts"][0]["thoughtSignature"] == "c2lnbmVk"
    assert [part["functionResponse"]["name"] for part in last["contents"][2]["parts"]] == [name for name, _ in CALLS]
    assert result.answer == "It is 42."


def test_broken_native_arguments_go_back_to_the_model():
    broken = {"id": "a", "type": "function", "function": {"name": "execute_python_code", "arguments": '{"code": '}}
    with OpenAIServer(OpenAIServer.message("tool_calls", tool_calls=[broken]), "Sorry.") as server:
        assert native(server).ask("Go").answer == "Sorry."
    assert "in the arguments of execute_python_code" in server.requests[-1].body["messages"][-1]["content"]


def test_reflection_goes_to_the_cheaper_model_and_the_trace_holds_no_key(tmp_path):
    with (
        GeminiServer(answer("Noted."), {"summary": "A key."}) as server,
        Assistant(trace=tmp_path / "trace.jsonl", **server.settings) as assistant,
    ):
        assistant.ask(f"My key is {KEY}")
    assert ["lite" in request.path for request in server.requests] == [False, True]
    trace = (tmp_path / "trace.jsonl").read_text()
    entries = [json.loads(line) for line in trace.splitlines()]
    assert [list(entry)[-1] for entry in entries] == ["request", "reply"] * 2
    assert json.loads(entries[1]["reply"]["text"]) == answer("Noted.")
    assert "My key is [key]" in trace and KEY not in trace


def run_example(name, server, monkeypatch, typed):
    for variable, value in server.environment.items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setattr("builtins.input", lambda prompt: typed.pop(0))
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")


def test_the_travel_example_asks_for_the_missing_city_and_carries_on(monkeypatch, capsys):
    summary = {"summary": "A trip."}
    first_turn = [act(call("find_flights", destination="Lisbon")), answer("Where from?"), summary]
    lookups = act(call("find_flights", origin="Berlin", destination="Lisbon"), call("get_weather", city="Lisbon"))
    with OpenAIServer(*first_turn, lookups, answer("Take XY105."), summary) as server:
        run_example("travel.py", server, monkeypatch, ["A flight to Lisbon, and the weather?", "Berlin", ""])
    sent = [json.dumps(request.body["messages"]) for request in server.requests]
    assert "origin is missing" in sent[1] and "ask them" in sent[1]
    assert all(text in sent[4] for text in ("A flight to Lisbon", "Where from?", "XY105 leaves", "sunny"))
    assert capsys.readouterr().out == "Where from?\nTake XY105.\n"


@pytest.mark.parametrize(("typed", "state"), [("y", "running"), ("", "down")])
def test_the_service_example_restarts_only_after_approval(monkeypatch, capsys, typed, state):
    with OpenAIServer(act(call("check_status")), act(call("restart")), answer("Done."), {"summary": "Ok"}) as server:
        run_example("service.py", server, monkeypatch, [typed])
    assert capsys.readouterr().out.endswith(f"The worker is {state}.\n")
