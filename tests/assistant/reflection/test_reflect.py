import json

import pytest

from memoranda import Assistant, Memory
from memoranda.assistant.events import Waiting
from memoranda.assistant.reflection.digest import digest, digest_cost
from memoranda.assistant.reflection.reflect import reflect
from memoranda.errors import InputError, ModelError
from memoranda.text.tokens import count_tokens
from support.scripted import ScriptedModel, answer, text_of
from support.servers import OpenAIServer, Response


def claim(text, quote, **more):
    return {"kind": "fact", "subject": "probe depth", "text": text, "quote": quote} | more


def test_one_call_gives_the_summary_and_the_facts_that_have_a_quote(memory, scripted):
    facts = [claim("The probe is at 45 cm.", "at 45 cm"), claim("It is red.", "painted red"), {"text": "No quote"}, 7]
    assistant = scripted(answer("Noted."), reflections=[{"title": "Probe", "summary": "On the probe.", "facts": facts}])
    session = memory.session(assistant.ask("We put the probe at 45 cm.").session)
    assert (session.title, session.summary) == ("Probe", "On the probe.")
    assert [fact.text for fact in memory.facts()] == ["The probe is at 45 cm."]
    assert len(assistant.model.reflection_requests) == 1


def test_a_correction_supersedes_and_the_context_says_so(memory, scripted):
    first = {"summary": "Placed.", "facts": [claim("The probe is at 45 cm.", "at 45 cm")]}
    scripted(answer("Noted."), reflections=[first]).ask("We put the probe at 45 cm.")
    second = {
        "summary": "Moved.",
        "facts": [claim("The probe is at 60 cm.", "to 60 cm", subject="sensor", replaces="F1")],
    }
    correcting = scripted(answer("Noted."), reflections=[second])
    correcting.ask("We moved the probe to 60 cm.")
    assert "F1: [fact; probe depth] The probe is at 45 cm." in text_of(correcting.model.reflection_requests[0])
    assert [fact.text for fact in memory.facts()] == ["The probe is at 60 cm."]

    asking = scripted(answer("60 cm."))
    asking.ask("How deep is the probe?")
    assert any("caveat=" in line and "60 cm" in line for line in text_of(asking.model.requests[0]).splitlines())


@pytest.mark.parametrize("failure", [ModelError("Out of quota."), "not JSON", {"summary": " "}])
def test_a_failed_reflection_loses_nothing_and_later_runs_catch_up_one_session_each(memory, scripted, failure):
    for session in ("a", "b"):
        events = list(scripted(answer("Noted."), reflections=[failure], session=session).stream("The kiln is hot."))
        assert [event.type for event in events[-2:]] == ["answered", "notice"]
        assert len(memory.turns(session)) == 2

    for summarised in (1, 2):
        scripted(answer("Hello.")).ask("Hi")
        assert sum(memory.session(session).summary == "A short conversation." for session in "ab") == summarised


def test_recalled_text_is_not_shown_to_reflection(memory, scripted):
    memory.add("The moisture probe sits at 45 cm.")
    assistant = scripted(answer("The moisture probe sits at 45 cm."))
    assistant.ask("Where is the moisture probe?")
    assert "45 cm" not in text_of(assistant.model.reflection_requests[0])


def test_the_embedded_model_takes_facts_only_from_what_the_user_states(memory, scripted):
    said = "My kiln reaches cone six."
    fact = {"quote": said, "kind": "fact", "subject": "kiln", "text": "The user's kiln reaches cone six."}
    memory.add("We fire on Fridays.", session="unread")
    assistant = scripted(answer("Yes."), answer("Hot."), embedded=True, reflections=[{"facts": [fact]}])
    events = list(assistant.stream(f"{said} Is that enough for stoneware?"))
    assistant.ask("How hot is cone six? Keep the answer short.")
    (request,) = assistant.model.reflection_requests
    assert request.messages[0].text == f"<quoted>\n{said}\n</quoted>"
    assert [each.text for each in memory.facts()] == [fact["text"]]
    assert "cone six" in memory.session(assistant.session).summary
    assert sum("GEMINI_API_KEY" in event.text for event in events if event.type == "notice") == 1


@pytest.fixture
def history(tmp_path):
    turns = [{"session": "short", "text": "We put the probe at 45 cm.", "at": "2026-03-01T10:00:00+00:00"}]
    turns += [
        {"session": "long", "text": f"Entry {n}. " + "Rain again. " * 99, "at": "2026-03-02T10:00:00+00:00"}
        for n in range(9)
    ]
    (tmp_path / "history.jsonl").write_text("\n".join(map(json.dumps, turns)))
    return tmp_path / "history.jsonl"


def test_digest_states_its_cost_and_covers_long_sessions_in_parts(home, history):
    reply = {"summary": "By the model.", "facts": [claim("The probe is at 45 cm.", "at 45 cm")]}
    with OpenAIServer(default=reply) as server, Memory(home, context_tokens=2_500, **server.settings) as memory:
        memory.import_file(history, embed=False)
        sessions, tokens = digest_cost(memory)
        assert (len(sessions), server.requests) == (2, [])
        assert len(list(digest(memory, sessions))) == 2
        assert [session.summary for session in memory.sessions()] == ["By the model."] * 2
        assert [fact.at.day for fact in memory.facts()] == [1]
        assert digest_cost(memory) == ([], 0)

    sent = ["".join(message["content"] for message in request.body["messages"]) for request in server.requests]
    assert all(sum(f"Entry {n}." in text for text in sent) == 1 for n in range(9))
    assert max(map(count_tokens, sent)) <= 2_500
    assert tokens / 2 <= sum(map(count_tokens, sent)) <= tokens


def test_digest_skips_a_session_that_fails(home, history):
    with OpenAIServer("no", default={"summary": "Fine."}) as server, Memory(home, **server.settings) as memory:
        memory.import_file(history, embed=False)
        assert [notice.warning for notice in digest(memory, digest_cost(memory)[0])] == [True, False]
        assert len(digest_cost(memory)[0]) == 1


def test_digest_needs_more_than_a_tiny_model(home):
    with Memory(home, model="local:a/b-135M") as memory, pytest.raises(InputError, match="GEMINI_API_KEY"):
        digest_cost(memory)


@pytest.mark.parametrize(("delay", "counted_down"), [(0.01, [0.01]), (90, [])])
def test_a_summary_counts_down_a_short_rate_limit_and_is_put_off_by_a_long_one(memory, delay, counted_down):
    limit = Response({}, 429, {"Retry-After": str(delay)})
    with (
        OpenAIServer(answer("Noted."), limit, {"summary": "On the probe."}) as server,
        Assistant(memory, **server.settings) as assistant,
    ):
        events = list(assistant.stream("We put the probe at 45 cm."))
    assert [event.seconds for event in events if isinstance(event, Waiting)] == counted_down
    assert (memory.session(assistant.session).summary == "On the probe.") == bool(counted_down)


def test_a_session_is_left_to_the_run_that_is_answering_or_summarising_it(memory, scripted):
    other, seen = ScriptedModel(), []

    def meanwhile(reply):
        def interrupted(_):
            with Memory(memory.settings.home) as elsewhere:
                seen.append(reflect(elsewhere, other, "talk"))
            return reply

        return interrupted

    scripted(meanwhile(answer("Noted.")), reflections=[meanwhile({"summary": "Bees."})], session="talk").ask(
        "I keep bees."
    )
    assert (seen, other.reflection_requests) == ([[], []], [])
    assert memory.session("talk").summary == "Bees."
