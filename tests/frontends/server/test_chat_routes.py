"""Asking over HTTP: a real uvicorn, and the real client library of a loopback model."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import httpx2
import pytest

from memoranda import Memory
from memoranda.assistant.frontends.hosting import chat_job, chats, jobs, reflection_queue
from memoranda.assistant.frontends.server import event_stream
from memoranda.memory.journal import Journal
from support.histories import unreachable_by_meaning
from support.scripted import act, answer, call
from support.serving import events_of, eventually, install_guarded_tool, serving, until

RESTART = act(call("restart", service="pump"))


def chat(server, message, session=None, **query):
    return server.client.post("/chat", json={"session_id": session, "message": message}, params=query)


def stream(server, message, session="s1"):
    return server.client.stream("POST", "/chat/stream", json={"session_id": session, "message": message})


def said(server, session="s1"):
    return [turn.text for turn in server.memory.turns(session)]


def test_a_reply_has_the_fields_of_ask_and_of_chat(server, model, site):
    url = site.page("/probes", "Probes", "Bury the probe at 45 cm, where the roots are.")
    model.reply(act(call("read_page", url=url)), answer("At 45 cm [1].", (1, "Bury the probe at 45 cm")))
    reply = chat(server, f"What does {url} say?", "s1").json()

    assert reply.keys() == {"response", "function_calls", "session_id"} | {
        *("answer", "session", "recalled", "steps", "sources", "warnings", "usage", "files", "claims")
    }
    assert (reply["response"], reply["answer"], reply["session_id"]) == ("At 45 cm [1].", "At 45 cm [1].", "s1")
    [made] = reply["function_calls"]
    assert (made["name"], made["args"]) == ("read_page", {"url": url})
    assert "where the roots are" in made["result"]
    assert [(source["url"], source["verified"]) for source in reply["sources"]] == [(url, True)]


def test_a_new_session_recalls_an_earlier_one_of_its_project_only(server):
    first = chat(server, "My moisture probe is buried at 45 cm.").json()
    second = chat(server, "How deep is the moisture probe?").json()
    assert first["session_id"] != second["session_id"]
    assert "My moisture probe is buried at 45 cm." in [hit["text"] for hit in second["recalled"]]
    assert chat(server, "How deep is the moisture probe?", project="other").json()["recalled"] == []


def test_the_response_does_not_wait_for_reflection(server, model):
    model.reflecting.clear()
    assert [chat(server, text, "s1").json()["response"] for text in ("One.", "Two.")] == ["Noted.", "Noted."]
    assert server.memory.session("s1").summary != model.reflection["summary"]
    model.reflecting.set()
    eventually(lambda: server.memory.session("s1").summary == model.reflection["summary"])


def test_a_reflection_that_waits_covers_the_later_exchanges_of_its_session(home, model, monkeypatch):
    monkeypatch.setattr(reflection_queue, "AT_ONCE", 1)
    model.reflecting.clear()
    with Memory(home, **model.settings) as memory, serving(memory) as server:
        chat(server, "I take the only slot.", "first")
        eventually(lambda: model.reflections)
        runs = []
        for number in range(6):
            model.reply(answer(f"That is hole {number}."))
            with stream(server, f"Probe {number} is buried.") as response:
                started, *_ = events_of(response)
            runs.append(started["run"])
        eventually(lambda: all(server.client.get(f"/runs/{run}").status_code == 404 for run in runs))  # no thread waits
        model.reflecting.set()
        eventually(lambda: not Journal(memory).unreflected(imported=True))
        assert unreachable_by_meaning(memory) == []
    assert model.reflections == 2


def test_steps_are_streamed_before_the_answer_exists(server, model):
    model.reply(act(call("get_current_time")), answer("**Late** <b>indeed</b>"))
    model.answering.clear()
    with stream(server, "What time is it?") as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        events = events_of(response)
        assert [next(events)["type"], next(events)["type"]] == ["started", "recalled"]
        model.answering.set()
        rest = [event for event in events if event["type"] != "text"]
    assert [event["type"] for event in rest] == ["decided", "acting", "observed", "decided", "answered"]
    assert rest[-1]["html"] == "<p><strong>Late</strong> &lt;b&gt;indeed&lt;/b&gt;</p>\n"


def test_a_client_that_leaves_a_stream_can_follow_it_again(server, model):
    model.answering.clear()
    with stream(server, "Still there?") as response:
        run = until("started", events_of(response))["run"]
    eventually(lambda: model.questions)
    assert server.client.get("/sessions/s1").json()["run"] == run
    with server.client.stream("GET", f"/runs/{run}") as response:
        model.answering.set()
        kinds = [event["type"] for event in events_of(response) if event["type"] != "text"]
    assert kinds == ["started", "recalled", "decided", "answered"]
    assert said(server) == ["Still there?", "Noted."]


def test_a_quiet_stream_is_kept_open_by_comments(server, model, monkeypatch):
    monkeypatch.setattr(event_stream, "QUIET_SECONDS", 0.01)
    model.answering.clear()
    with stream(server, "Still there?") as response:
        assert ": waiting" in (lines := response.iter_lines())
        model.answering.set()
        assert "event: answered" in lines


def test_a_client_that_gives_up_loses_nothing(server, model):
    model.answering.clear()
    with pytest.raises(httpx2.ReadTimeout):
        server.client.post(
            "/chat", json={"session_id": "s1", "message": "Hello?"}, timeout=httpx2.Timeout(60, read=0.1)
        )
    eventually(lambda: model.questions)
    model.answering.set()
    eventually(lambda: server.memory.session("s1").summary == model.reflection["summary"])
    assert said(server) == ["Hello?", "Noted."]


def test_messages_for_one_session_are_taken_in_order(server, model):
    model.reply(*(answer(f"Answer {number}.") for number in range(4)))
    model.answering.clear()
    for number in range(4):
        with stream(server, f"Question {number}?") as response:
            until("started", events_of(response))
    model.answering.set()
    chat(server, "Last?", "s1")
    expected = [text for number in range(4) for text in (f"Question {number}?", f"Answer {number}.")]
    assert said(server) == [*expected, "Last?", "Noted."]
    assert "Answer 2." in model.questions[3]


def test_sessions_do_not_wait_for_each_other(server, model):
    users = 50  # more than the 40 threads that FastAPI lends to its routes
    model.answering.clear()
    with ThreadPoolExecutor(users) as pool:
        replies = pool.map(lambda user: chat(server, f"I am user {user}.", f"s{user}"), range(users))
        eventually(lambda: len(model.questions) == users)
        assert server.client.get("/facts").json() == []
        model.answering.set()
        assert {reply.status_code for reply in replies} == {200}
    assert all(said(server, f"s{user}") == [f"I am user {user}.", "Noted."] for user in range(users))


def test_a_session_goes_on_after_it_was_idle_for_long(server, model, monkeypatch):
    monkeypatch.setattr(chats, "IDLE_CHATS", 0)
    chat(server, "Call me Probe.", "s1")
    chat(server, "And now?", "s1")
    assert "Call me Probe." in model.questions[1]


def test_stopping_keeps_the_question_and_frees_the_session(server, model):
    model.answering.clear()
    with stream(server, "A long one?") as response:
        events = events_of(response)
        assert server.client.post(f"/runs/{until('started', events)['run']}/stop").status_code == 204
        assert until("failed", events) == {"type": "failed", "status": 409, "detail": "Stopped before an answer."}
    model.answering.set()
    chat(server, "A short one?", "s1")
    assert said(server) == ["A long one?", "A short one?", "Noted."]


@pytest.mark.parametrize("allow", [True, False])
def test_a_guarded_call_waits_for_its_verdict(server, model, home, allow):
    restarted = install_guarded_tool(home)
    model.reply(RESTART)
    with stream(server, "Restart the pump.") as response:
        events = events_of(response)
        run, approval = until("started", events)["run"], until("approval", events)
        assert (approval["name"], approval["args"]) == ("restart", {"service": "pump"})
        path = f"/runs/{run}/approvals/{approval['id']}"
        assert server.client.post(path, json={"allow": "no"}).status_code == 422
        assert server.client.post(f"/runs/{run}/approvals/another", json={"allow": True}).status_code == 404
        assert not restarted.exists()
        assert server.client.post(path, json={"allow": allow}).status_code == 204
        assert until("observed", events)["step"]["ok"] is allow
        assert server.client.post(path, json={"allow": True}).status_code == 404
    assert restarted.exists() is allow


def test_a_guarded_call_is_denied_when_nobody_answers(server, model, home, monkeypatch):
    restarted = install_guarded_tool(home)
    model.reply(RESTART, answer("I may not."), RESTART)
    assert chat(server, "Restart the pump.").json()["function_calls"][0]["result"].startswith("Denied")
    monkeypatch.setattr(chat_job, "APPROVAL_SECONDS", 0)
    with stream(server, "Restart the pump.") as response:
        assert until("observed", events_of(response))["step"]["output"].startswith("Denied")
    assert not restarted.exists()


def test_a_failure_of_the_model_is_explained_and_the_question_kept(server, model):
    model.reply(model.error(401), model.error(401))
    response = chat(server, "First?")
    assert (response.status_code, "OPENAI_API_KEY" in response.json()["detail"]) == (502, True)
    assert said(server, response.json()["session_id"]) == ["First?"]
    with stream(server, "Second?") as response:
        assert until("failed", events_of(response))["status"] == 502


def test_bad_messages_are_explained_and_nothing_is_stored(server):
    for body, status, cause in [
        ("{", 422, "JSON object"),
        ("[]", 422, "JSON object"),
        ("{}", 422, "`message`"),
        ('{"message": 5}', 422, "`message`"),
        ('{"message": " "}', 400, "empty"),
        (json.dumps({"message": "x" * 50_001}), 400, "50,000"),
        (json.dumps({"message": "Hi", "session_id": "s" * 201}), 400, "200"),
    ]:
        for path in ("/chat", "/chat/stream"):
            response = server.client.post(path, content=body)
            failure = until("failed", events_of(response)) if response.is_success else response.json()
            assert (failure.get("status", response.status_code), cause in failure["detail"]) == (status, True), body
    assert server.memory.sessions() == []


def test_odd_text_survives(server):
    session = "a/b ?#%é"
    body = json.dumps({"session_id": session, "message": "深さ\u2028🌱 \ud800"})
    assert server.client.post("/chat", content=body).json()["session_id"] == session
    [question, _] = server.client.get("/sessions/a%2Fb%20%3F%23%25%C3%A9").json()["turns"]
    assert question["text"].startswith("深さ\u2028🌱 ")


def test_too_much_work_is_refused_not_queued(server, model, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_JOBS", 1)
    model.answering.clear()
    with stream(server, "First?") as response:
        until("started", events_of(response))
    assert chat(server, "Second?", "s1").status_code == 503
    model.answering.set()
    eventually(lambda: chat(server, "Third?", "s1").is_success)
    assert said(server) == ["First?", "Noted.", "Third?", "Noted."]


def test_shutting_down_ends_a_stream_and_keeps_its_question(server, model):
    model.answering.clear()
    with stream(server, "Still there?") as response:
        events = events_of(response)
        until("recalled", events)
        server.stop()
        assert until("failed", events)["status"] == 409
    assert said(server) == ["Still there?"]


def test_the_project_may_be_named_in_the_body(server):
    body = {"message": "Hello.", "session_id": "s1", "project": "soil"}
    assert server.client.post("/chat?project=bread", json=body).status_code == 400
    assert server.client.post("/chat", json=body).is_success
    assert (server.client.get("/projects").json(), server.memory.sessions()) == (["default", "soil"], [])


def test_the_model_is_told_the_askers_date(server, model):
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):  # 25 hours apart
        chat(server, "Hello.", tz=zone, project=zone)
        assert datetime.now(ZoneInfo(zone)).date().isoformat() in model.questions[-1]
    for zone in ("Mars/Olympus", "../x", "Asia"):
        assert "no time zone" in chat(server, "Hello.", tz=zone).json()["detail"]


def test_the_first_words_are_sent_before_the_rest_exist_and_a_cut_answer_is_withdrawn(server, model):
    seen = threading.Event()
    opening = '{"thought": "", "final_answer": "It is **deep**, '
    model.reply(model.streamed(opening, seen.wait, "and", broken=True), model.error(401))
    with server.client.stream(
        "POST", "/chat/stream?render=true", json={"session_id": "s1", "message": "?"}
    ) as response:
        events = events_of(response)
        first = until("text", events)
        seen.set()
        assert [event["type"] for event in events if event["type"] not in ("text", "notice")] == ["withdrawn", "failed"]
    assert (first["text"].strip(), first["html"]) == ("It is **deep**,", "<p>It is <strong>deep</strong>,</p>\n")
    assert said(server) == ["?"]


def test_each_answers_download_is_its_own_version(server, model):
    replies = []
    for text in ("45", "60"):
        model.reply(act(call("write_file", path="a.txt", text=text)), answer("Saved."))
        replies.append(server.client.post("/chat", json={"session_id": "s1", "message": f"Save {text}."}).json())
    wanted = [{name: reply["files"][0][name] for name in ("session", "name", "version")} for reply in replies]
    downloads = [
        server.client.get("/files/content", params=each) for each in [*wanted, {"session": "s1", "name": "a.txt"}]
    ]
    assert [each.text for each in downloads] == ["45", "60", "60"]


@pytest.mark.parametrize("consent", [{}, {"full_python": True}])
def test_a_call_that_leaves_the_sandbox_needs_more_than_allow(server, model, consent):
    def task(assistant, run):
        allowed.append(run.approve("execute_python_code", {"runs_in": "full Python"}))
        yield from ()

    allowed = []
    run = server._service.chats.start(server.memory, "s", task, attended=True)
    with server.client.stream("GET", f"/runs/{run.id}") as response:
        approval = until("approval", events_of(response))["id"]
        server.client.post(f"/runs/{run.id}/approvals/{approval}", json={"allow": True, **consent})
    run.ended.wait()
    assert allowed == [bool(consent)]
