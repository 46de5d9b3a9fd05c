"""Reading, correcting, importing and erasing over HTTP."""

import json
import tempfile
from datetime import UTC, datetime

from support.exports import zipped
from support.histories import files_holding
from support.scripted import answer
from support.serving import add_fact, events_of, history

PROBE, STARTER = "The moisture probe is at 45 cm.", "My sourdough starter smells of acetone."


def fill(memory):
    probe = memory.add(PROBE, session="probe", at=datetime(2026, 3, 2, 12, tzinfo=UTC))
    memory.add(STARTER, session="starter", at=datetime(2026, 4, 8, 12, tzinfo=UTC))
    return probe


def texts(response):
    return [each["text"] for each in response.raise_for_status().json()]


def upload(server, content, name, **query):
    return server.client.post("/import", content=content, params={"name": name, **query})


def test_recall_gives_hits_and_says_how_it_read_the_query(server, model):
    probe, get = fill(server.memory), server.client.get
    hit = get("/recall", params={"q": "how deep is the soil sensor"}).json()[0]
    expected = {"id": probe.id, "text": PROBE, "role": "user", "speaker": "user", "session": "probe", "ref": None}
    assert hit.items() >= (expected | {"at": "2026-03-02T12:00:00+00:00"}).items()

    dated = get("/recall", params={"q": "What did we discuss in April 2026?"})
    assert texts(dated) == [STARTER]
    assert "April 2026" in json.loads(dated.headers["Recall-Notes"])["reading"]
    assert texts(get("/recall", params={"q": "我们2026年4月讨论了什么？"})) == [STARTER]
    assert texts(get("/recall", params={"until": "2026-03-20"})) == [PROBE]
    assert texts(get("/recall", params={"q": "sourdough", "relevant_only": True})) == [STARTER]
    assert model.questions == []


def test_sessions_are_listed_latest_first(server):
    fill(server.memory)
    server.memory.add("A note.")

    def kinds_and_ids(**query):
        return [(each["kind"], each["id"]) for each in server.client.get("/sessions", params=query).json()]

    assert kinds_and_ids() == [("chat", "starter"), ("chat", "probe")]
    assert kinds_and_ids(limit=1) == [("chat", "starter")]
    assert sorted(kind for kind, _ in kinds_and_ids(kind="all")) == ["chat", "chat", "note"]


def test_a_transcript_shows_what_its_answers_recalled_until_that_is_forgotten(server, model):
    probe = fill(server.memory)
    model.reply(answer("It is *deep* enough for apple roots, so leave it alone."))
    server.client.post("/chat", json={"session_id": "s1", "message": "Where is the moisture probe?"})
    transcript = server.client.get("/sessions/s1").json()
    assert "<em>deep</em>" in transcript["html"][transcript["turns"][1]["id"]]
    assert transcript["recalled"][probe.id]["text"] == PROBE

    server.client.post("/forget", json={"id": probe.id})
    assert PROBE not in server.client.get("/sessions/s1").raise_for_status().text


def test_a_fact_is_corrected_pinned_and_forgotten(server):
    client, old = server.client, add_fact(server.memory, "probe depth", PROBE)
    new = client.post(f"/facts/{old.id}/correct", json={"text": "It is at 30 cm."}).json()
    assert texts(client.get("/facts")) == ["It is at 30 cm."]
    assert texts(client.get("/facts", params={"history": True})) == ["It is at 30 cm.", PROBE]

    assert client.post(f"/facts/{old.id}/pin", json={"pinned": True}).status_code == 204
    assert texts(client.get("/facts")) == [PROBE]
    client.post(f"/facts/{old.id}/pin", json={"pinned": False})
    assert texts(client.get("/facts")) == ["It is at 30 cm."]

    client.post("/forget", json={"id": new["id"]})
    assert "It is at 30 cm." not in texts(client.get("/facts", params={"history": True}))


def test_forget_erases_from_every_file_but_a_dry_run_does_not(server, home):
    fill(server.memory)
    plan = server.client.post("/forget", json={"matching": "acetone", "dry_run": True}).json()
    assert [turn["text"] for turn in plan["turns"]] == [STARTER]
    assert server.client.post("/forget", json={"matching": "acetone", "dryrun": True}).status_code == 422
    assert STARTER in texts(server.client.get("/recall?q=acetone"))

    assert server.client.post("/forget", json={"matching": "acetone"}).json() == plan
    assert texts(server.client.get("/recall?q=acetone")) == [PROBE]
    assert not files_holding(home, "acetone")
    server.client.post("/forget", json={"session": "probe"})
    assert server.client.get("/sessions").json() == []


def test_an_upload_is_imported_once_and_leaves_no_copy(server, tmp_path, monkeypatch):
    (spool := tmp_path / "spool").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(spool))
    packed = zipped({"history.jsonl": history(PROBE, STARTER)})
    receipts = [upload(server, packed, "../export.zip").json() for _ in range(2)]
    assert [(receipt["turns"], receipt["already"]) for receipt in receipts] == [(2, 0), (0, 2)]
    assert texts(server.client.get("/recall?q=bread"))[0] == STARTER
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "spool"]
    assert not any(spool.iterdir())


def test_an_upload_replaces_one_of_its_name_only_if_it_holds_all_of_it(server):
    longer, other = "The probe is at 45 cm.\n\nIt reads well.", "The probe is at 30 cm."
    for text in ("The probe is at 45 cm.", longer, other):
        upload(server, text, "field.md")
    assert sorted(texts(server.client.get("/recall?q=probe"))) == [other, longer]


def test_embedding_can_follow_an_upload_with_progress(server):
    upload(server, history(PROBE, STARTER), "history.jsonl", embed=False)
    for expected in ([(0, 2), (2, 2)], []):
        assert [(event["done"], event["total"]) for event in events_of(server.client.post("/index"))] == expected


def test_projects_are_kept_apart(server):
    upload(server, history(STARTER), "history.jsonl", project="baking")
    assert server.client.get("/projects").json() == ["default", "baking"]
    assert texts(server.client.get("/recall?q=sourdough")) == []
    assert texts(server.client.get("/recall?q=sourdough&project=baking")) == [STARTER]


def test_each_mistake_gets_one_line_that_names_it(server):
    get, post = server.client.get, server.client.post
    fact = add_fact(server.memory, "probe depth", PROBE)
    for response, status, cause in [
        (get("/recall"), 400, "empty"),
        (get("/recall?q=probe&budget=0"), 400, "budget"),
        (get("/recall?q=probe&budget=many"), 422, "`budget`"),
        (get("/recall?q=probe&since=whenever"), 400, "whenever"),
        (get("/recall?q=probe&project=%00"), 400, "project"),
        (get("/sessions?kind=poem"), 422, "`kind`"),
        (get("/sessions/absent"), 404, "absent"),
        (get("/runs/absent"), 404, "run"),
        (get("/absent"), 404, "Not Found"),
        (get("/chat"), 405, "Method"),
        (post("/facts/absent/pin", json={}), 404, "absent"),
        (post("/facts/absent/correct", json={"text": "New."}), 404, "absent"),
        (post(f"/facts/{fact.id}/correct", json={"text": " "}), 400, "empty"),
        (post("/forget", json={}), 400, "one thing"),
        (post("/forget", json={"matching": "probe", "session": "s1"}), 400, "one thing"),
        (post("/forget", json={"matching": ""}), 400, "two characters"),
        (post("/forget", json={"id": "absent"}), 400, "absent"),
        (post("/import", content="text"), 422, "`name`"),
        (post("/import?name=a.md", files={"file": b"text"}), 415, "--data-binary"),
        (upload(server, b"\0\1\2", "photo.raw"), 400, "photo.raw"),
        (upload(server, b"PK\3\4 cut off", "export.zip"), 400, "export.zip"),
    ]:
        detail = response.json()["detail"]
        assert (response.status_code, cause in detail, "\n" in detail) == (status, True, False), detail
        assert "memoranda-upload" not in detail
    assert texts(get("/facts")) == [PROBE]
