"""What a user's token reaches. The walks take every route from the OpenAPI schema, so a new one can't be left out."""

import json
import re
from contextlib import contextmanager

import pytest

from memoranda import Memory
from memoranda.assistant.frontends.server import Server, guard
from memoranda.assistant.writers.citing.styles import style_named
from memoranda.errors import InputError
from memoranda.memory.files.store import Files
from support.review import Review
from support.scripted import act, answer, call
from support.serving import add_fact, events_of, eventually, install_guarded_tool, serving, until
from support.shelf import add_papers

PRIVATE = re.compile("zanzibar|Soler|Okafor|24 trees", re.IGNORECASE)  # words that only the default project holds
WITHOUT_A_PROJECT = {"/me", "/projects", "/runs"}
OWNERS = "/import/zotero"


def token(server, name, *projects, read_only=False):
    return {"Authorization": f"Bearer {server.memory.users.add(name, projects, read_only=read_only)}"}


def chat(server, headers, message, **body):
    return server.client.post("/chat", json={"message": message, **body}, headers=headers).json()


@contextmanager
def waiting_for_approval(server, model, headers=None):
    model.reply(act(call("read_page", url=f"{model.url}/zanzibar")))  # nobody gave it that address
    body = {"session_id": "running", "message": "Look it up."}
    with server.client.stream("POST", "/chat/stream", json=body, headers=headers) as response:
        events = events_of(response)
        yield until("started", events)["run"], until("approval", events)["id"], events


@pytest.fixture
def values(server, model, site):
    """Fills the default project, and gives a valid value, which names what it holds, for each parameter and field."""
    add_papers(server.memory)
    fact = add_fact(server.memory, "island", "The island is Zanzibar.")
    model.reply(act(call("write_file", path="a.txt", text="Zanzibar")), answer("Saved Zanzibar."))
    chat(server, None, "Save the island.", session_id="s1")
    eventually(lambda: server.memory.session("s1").summary == model.reflection["summary"])
    review = Review(server.memory)
    review.replies["tabulate"] = {"cells": [{"column": "size", "quote": "We dug up 24 trees", "value": "24"}]}
    review.replies["write"] = {"title": "Zanzibar", "summary": "Soler dug up 24 trees {24 trees}."}
    table, report = review.table(["size"], ["roots"]), review.research(["roots"]).report
    with waiting_for_approval(server, model) as (run, approval, _):
        yield {
            **{"run": run, "approval": approval, "plan": approval, "allow": True, "questions": ["Which?"]},
            **{"session": "s1", "session_id": "s1", "fact": fact.id, "key": "roots", "name": "a.txt", "q": "island"},
            **{
                "message": "Which island?",
                "topic": "Which island?",
                "text": "It is Pemba.",
                "title": "Other",
                "page": 1,
            },
            **{"columns": ["size"], "within": ["soil"], "address": site.page("/a", "A", "A page."), "embed": False},
            **{"table": table.id, "column": "size", "value": "42", "report": report.id, "instruction": "Shorter."},
            "ids": [],
        }


def walk(server, values, headers, project, *, in_body=False):
    """Yields the method, path and response of every route that takes a token, called with `values`."""
    schema = server.client.get("/openapi.json").json()
    for path, methods in schema["paths"].items():
        for method, route in methods.items():
            if path == "/health":
                continue
            names = [each["name"] for each in route.get("parameters", ()) if each["in"] == "query"]
            query = {name: values[name] for name in names if name in values} | {"project": project}
            sent = {"content": "Some text."} if "requestBody" in route else {}
            if body := route.get("requestBody", {}).get("content", {}).get("application/json"):
                fields = schema["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]]["properties"]
                sent = {"json": {name: values[name] for name in fields if name in values}}
                if in_body and "project" in fields:
                    sent["json"]["project"] = query.pop("project")
            response = server.client.request(method, path.format(**values), params=query, headers=headers, **sent)
            assert response.status_code not in (401, 405, 422, 500), f"{path} wasn't reached: {response.text}"
            yield method, path, response


def test_no_route_reads_or_changes_a_project_that_the_token_lacks(server, model, values):
    headers = token(server, "ann", "hers")
    before = list(server.memory.for_project("default").export())
    for in_body in (False, True):
        for _, path, response in walk(server, values, headers, "default", in_body=in_body):
            assert not PRIVATE.search(response.text), path
            refused = 404 if path.startswith("/runs/") else 403
            assert response.status_code == (200 if path in WITHOUT_A_PROJECT else refused), path

    model.questions.clear()
    for unscoped in (values, values | {"within": []}):
        for _, path, response in walk(server, unscoped, headers, ""):  # her own project, with the other's ids
            assert not PRIVATE.search(response.text), path
            assert response.status_code == 403 or not path.startswith(OWNERS)
    assert model.questions
    assert not PRIVATE.search("".join(model.questions))
    assert list(server.memory.for_project("default").export()) == before
    assert server.client.get("/sessions/running").json()["run"] == values["run"]
    assert [len(server.client.get("/runs", headers=each).json()) for each in (None, headers)] == [1, 0]
    assert server.client.get("/projects", headers=headers).json() == ["hers"]


def test_a_read_only_token_reads_its_project_and_changes_nothing(server, values):
    headers = token(server, "bo", "default", read_only=True)
    before, telling = list(server.memory.export()), set()
    for method, path, response in walk(server, values, headers, "default"):
        assert (response.status_code == 403) is (method != "get" or path.startswith(OWNERS)), path
        if PRIVATE.search(response.text):
            telling.add(path)
    assert list(server.memory.export()) == before
    # So the walk above would have seen a leak.
    assert telling >= {"/recall", "/sessions/{session}", "/files/content", "/facts", "/library/{key}", "/export"}
    assert telling >= {"/tables/{table}", "/tables/{table}/file", "/reports/{report}", "/reports/{report}/file"}


def test_an_upload_writes_only_to_the_tokens_projects(server):
    headers = token(server, "ann", "hers", "ours")

    def upload(*projects):
        lines = (json.dumps({"project": name, "session": f"from {name}", "text": "Hello."}) for name in projects)
        return server.client.post("/import?name=a.jsonl&embed=false", content="\n".join(lines), headers=headers)

    receipts = [upload(*names).json() for names in (["default"], ["hers", "default"], ["hers", "ours"])]
    assert [receipt["skipped"] for receipt in receipts] == [0, 1, 0] and "default" in receipts[1]["reasons"][0]
    held = {name: {each.id for each in server.memory.for_project(name).sessions()} for name in server.memory.projects()}
    assert held == {"default": set(), "hers": {"from default", "from hers"}, "ours": {"from ours"}}


@pytest.mark.parametrize("how", ["apart", "merge", "ask"])
def test_no_kind_of_line_in_an_upload_reaches_another_project(server, model, how):
    add_fact(server.memory, "island", "The island is Zanzibar.")
    Files(server.memory).save("island", "a.txt", b"Zanzibar", "")
    guarded = server.memory.for_project("default")
    before = list(guarded.export())
    at = "2100-01-01T00:00:00+00:00"
    lines = [
        *({"project": name, "session": "s", "text": "Hello."} for name in ("hers", "ours")),
        {"type": "session", "project": "default", "session": "island", "title": "Changed", "summary": "Changed"},
        {"type": "file", "project": "default", "session": "island", "name": "a.txt", "size": 0, "at": at, "data": ""},
        {"type": "forgotten", "project": "default", "ids": [server.memory.turns("island")[0].id]},
    ]
    sent, headers = "\n".join(map(json.dumps, lines)), token(server, "ann", "hers", "ours")
    response = server.client.post(f"/import?name=a.jsonl&embed=false&projects={how}", content=sent, headers=headers)
    assert (response.status_code, list(guarded.export())) == (409 if how == "ask" else 200, before)


def test_only_the_owner_reaches_the_servers_files_hosts_and_tools(home, model, site, tmp_path):
    (tmp_path / "shared").mkdir()
    (private := tmp_path / "shared" / "island.txt").write_text("Zanzibar")
    url = site.page("/island", "Island", "The island is Zanzibar, off the coast.")
    install_guarded_tool(home)
    calls = [call("read_file", path=str(private)), call("read_page", url=url), call("soak", hours=0)]
    with (
        Memory(home, allow_paths=[private.parent], **model.settings, **site.settings) as memory,
        serving(memory) as server,
    ):
        user = token(server, "ann", "default")
        upload = server.client.post("/attachments?name=owners.txt", content="Zanzibar").json()["id"]
        assert "No attachment" in chat(server, user, "Read it.", attachments=[upload])["detail"]
        for headers, allowed in ((user, False), (None, True), (user, False)):  # in one session, before and after
            model.reply(act(*calls))
            reply = chat(server, headers, f"Read {url}", session_id="s1")
            assert [step["ok"] for step in reply["steps"]] == [allowed] * 3
            added = server.client.post("/import/link", json={"address": url, "embed": False}, headers=headers)
            assert added.is_success is allowed


def test_only_the_owners_recheck_opens_a_file_that_a_citation_names(server, tmp_path):
    (private := tmp_path / "island.txt").write_text("The island is Zanzibar.")
    cited = {"marker": "1", "url": str(private), "title": "", "quote": "The island is Zanzibar", "verified": True}
    turn = {"session": "s1", "role": "assistant", "text": "So [1].", "details": {"sources": [cited]}}
    user = token(server, "ann", "default")
    server.client.post("/import?name=a.jsonl&embed=false", content=json.dumps(turn), headers=user)
    for headers, present in ((user, False), (None, True)):
        checks = server.client.post("/recheck", json={"session": "s1"}, headers=headers).json()
        assert any(check["status"] == "present" for check in checks) is present


def test_a_run_is_steered_only_by_its_asker_or_the_owner_and_its_turns_say_who_asked(server, model):
    ann, bo = token(server, "ann", "default"), token(server, "bo", "default")
    with waiting_for_approval(server, model, ann) as (run, approval, events):
        assert server.client.get("/sessions/running", headers=bo).json()["run"] is None
        for headers, status in ((bo, 404), (ann, 204)):
            verdict = server.client.post(f"/runs/{run}/approvals/{approval}", json={"allow": False}, headers=headers)
            assert verdict.status_code == status
        until("answered", events)
    chat(server, bo, "And me.", session_id="running")
    assert [turn.said_by for turn in server.memory.turns("running")] == ["ann", "ann", "bo", "bo"]


def test_a_removed_user_gets_nothing_more_even_from_an_open_stream(server, model, monkeypatch):
    monkeypatch.setattr(guard, "TRUSTED_SECONDS", 0)
    headers = token(server, "ann", "default")
    model.answering.clear()
    with server.client.stream("POST", "/chat/stream", json={"message": "Hello?"}, headers=headers) as response:
        events = events_of(response)
        until("recalled", events)
        server.memory.users.remove("ann")
        model.answering.set()
        assert list(events) == []
    assert server.client.get("/facts", headers=headers).status_code == 401


def test_two_servers_take_one_sessions_messages_in_turn(server, model, home):
    model.reply(answer("First answer."), answer("Second answer."))
    model.answering.clear()
    with Memory(home, **model.settings) as memory, serving(memory) as other:
        for each, message in ((server, "First?"), (other, "Second?")):
            with each.client.stream("POST", "/chat/stream", json={"session_id": "s1", "message": message}) as response:
                until("recalled" if each is server else "notice", events_of(response))
        model.answering.set()
        eventually(lambda: len(memory.turns("s1")) == 4)
        assert [turn.text for turn in memory.turns("s1")] == ["First?", "First answer.", "Second?", "Second answer."]


def test_a_proxys_name_and_origin_are_accepted_once_they_are_set(home):
    with Memory(home, public_url="HTTPS://Lab.example.org:443/") as memory, serving(memory) as server:
        assert server.link.startswith("https://lab.example.org/#token=")
        for headers, status in [
            ({"Host": "lab.example.org", "Origin": "https://lab.example.org"}, 200),
            ({"Origin": "https://lab.example.org"}, 200),  # a proxy that rewrites Host
            ({"Host": "lab.example.org", "Origin": "https://other.example.org"}, 403),
            ({"Host": "other.example.org"}, 403),
        ]:
            assert server.client.get("/facts", headers=headers).status_code == status
    for url in ("lab.example.org", "https://lab.example.org/memory", "https://lab.example.org:port"):
        with Memory(home, public_url=url) as memory, pytest.raises(InputError, match="MEMORANDA_PUBLIC_URL"):
            Server(memory, "127.0.0.1", 0)


def test_a_style_is_never_a_file_of_the_server(server, values, tmp_path):
    (style := tmp_path / "own.csl").write_bytes(style_named("ieee").xml)
    for name, status in (("ieee", 200), (str(style), 400)):
        assert server.client.get(f"/reports/{values['report']}/file", params={"style": name}).status_code == status
