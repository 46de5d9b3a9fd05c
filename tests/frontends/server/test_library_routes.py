"""The library, attachments and a run's files over HTTP."""

import io
import json
import tempfile

import pypdfium2
import pytest
from PIL import Image, ImageOps

from memoranda.assistant.frontends.hosting import uploads
from support.pdf import make_pdf
from support.scripted import act, answer, call
from support.serving import events_of, until
from support.shelf import MULCH, ROOTS, add_papers


@pytest.fixture
def spool(tmp_path, monkeypatch):
    """The system's temporary folder."""
    (tmp_path / "spool").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "spool"))
    return tmp_path / "spool"


def attach(server, name, content, **query):
    return server.client.post("/attachments", content=content, params={"name": name, **query})


def test_references_are_listed_read_corrected_and_exported(server):
    add_papers(server.memory)
    get, post = server.client.get, server.client.post
    assert [entry["title"] for entry in get("/library?q=okafor").json()] == [MULCH]
    assert [page["number"] for page in get("/library/roots?pages=2").json()["pages"]] == [2]
    edited = post("/library/roots/edit", json={"year": None, "add_tags": ["deep"], "remove_tags": ["soil"]}).json()
    assert (edited["title"], edited["year"], edited["tags"]) == (ROOTS, None, ["deep"])
    assert [entry["title"] for entry in get("/bibliography?within=deep&format=csl-json").json()] == [ROOTS]
    assert {hit["key"] for hit in get("/recall?q=water in soil&within=mulch").json()} == {"mulch"}

    for response, status, cause in [
        (get("/library/absent"), 404, "absent"),
        (get("/library/roots?pages=9"), 400, "9"),
        (get("/library?within=absent"), 400, "absent"),
        (get("/bibliography?format=doc"), 422, "`format`"),
        (post("/library/roots/edit", json={"titel": "x"}), 422, "`titel`"),
        (post("/library/roots/edit", json={"key": None}), 400, "key"),
        (post("/chat", json={"message": "Hi", "within": ["absent"]}), 400, "absent"),
    ]:
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.text


def test_a_link_is_imported_but_never_taken_for_a_path(server, site, tmp_path):
    url = site.page("/roots", ROOTS, "Young trees drink from the top 30 cm of soil.")
    receipt = server.client.post("/import/link", json={"address": url, "tags": ["web"], "embed": False}).json()
    (tmp_path / "notes.md").write_text("Private.")
    assert server.client.post("/import/link", json={"address": str(tmp_path / "notes.md")}).status_code == 400
    assert [(entry.key, entry.tags) for entry in server.memory.library()] == [(*receipt["documents"], ("web",))]


def test_an_export_of_several_projects_stays_apart_unless_told_otherwise(server):
    lines = "\n".join(json.dumps({"project": name, "session": name, "text": "Hello."}) for name in ("soil", "bread"))

    def upload(**query):
        return server.client.post("/import", content=lines, params={"name": "all.jsonl", "embed": False, **query})

    def sessions():
        return {name: [each.id for each in server.memory.for_project(name).sessions()] for name in ("c", "soil")}

    asked = upload(project="c", projects="ask")
    assert (asked.status_code, asked.json()["projects"], sessions()) == (409, ["bread", "soil"], {"c": [], "soil": []})
    upload(project="c")
    assert sessions() == {"c": [], "soil": ["soil"]}
    upload(project="c", projects="merge")
    assert sorted(sessions()["c"]) == ["bread", "soil"]


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("../../a.txt", "a.txt"),
        ("C:\\data\\a b.csv", "a b.csv"),
        ("..", "attachment"),
        ("深" * 300 + ".md", "深" * 50 + ".md"),
    ],
)
def test_an_attachment_keeps_only_a_harmless_name(server, spool, name, kept):
    assert attach(server, name, "x").json()["name"] == kept
    assert [path.name for path in spool.glob("*/*")] == [kept]
    server.stop()
    assert not any(spool.iterdir())


def test_an_attachment_serves_one_message_of_its_project_and_goes_when_that_is_forgotten(server, model, spool):
    message = {
        "message": "What is it made of?",
        "attachments": [attach(server, "a.txt", "A brass valve.").json()["id"]],
    }
    assert server.client.post("/chat?project=other", json=message).status_code == 400
    session = server.client.post("/chat", json=message).json()["session_id"]
    assert "A brass valve." in model.questions[0]
    assert "Send the file again" in server.client.post("/chat", json=message).json()["detail"]
    server.client.post("/forget", json={"session": session})
    assert not list(spool.rglob("a.txt"))


def test_neither_the_model_nor_the_client_is_told_where_an_attachment_is_held(server, model, home):
    ids = [attach(server, "a.txt", text).json()["id"] for text in ("A brass valve.", "A green hose.")]
    cited = answer("Brass [1] and green [2].", (1, "A brass valve."), (2, "A green hose."))
    model.reply(act(call("read_file", path="missing.txt")), cited, act(call("read_file", path="a-2.txt")))
    first = server.client.post("/chat", json={"session_id": "s", "message": "Of what?", "attachments": ids})
    later = server.client.post("/chat", json={"session_id": "s", "message": "Read it again."})
    sources = [(source["url"], source["verified"]) for source in first.json()["sources"]]
    assert sources == [("attached:a.txt", True), ("attached:a-2.txt", True)]
    assert "A green hose." in later.json()["steps"][0]["output"]
    told = first.text + later.text + server.client.get("/sessions/s").text + str([each.body for each in model.requests])
    assert "memoranda-upload" not in told and str(home) not in told


def test_attachments_that_no_message_claims_are_bounded_and_expire(server, spool, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_UNCLAIMED", 1)
    assert [attach(server, name, "x").status_code for name in ("a.txt", "b.txt")] == [200, 503]
    monkeypatch.setattr(uploads, "UNCLAIMED_SECONDS", 0)
    attach(server, "c.txt", "x")
    assert [path.name for path in spool.glob("*/*")] == ["c.txt"]


def test_a_runs_file_is_listed_and_served_only_as_a_download(server, model):
    model.reply(act(call("write_file", path="out/a é.html", text="<script></script>")), answer("Saved."))
    with server.client.stream("POST", "/chat/stream", json={"session_id": "s1", "message": "Save it."}) as response:
        written = until("answered", events_of(response))["result"]["files"]
    assert written == server.client.get("/files").json() == server.client.get("/sessions/s1").json()["files"]
    file = server.client.get("/files/content", params={"session": "s1", "name": written[0]["name"]})
    assert (file.text, file.headers["Content-Type"]) == ("<script></script>", "application/octet-stream")
    assert file.headers["Content-Disposition"] == "attachment; filename*=UTF-8''a%20%C3%A9.html"
    assert server.client.get("/files/content?session=s1&name=../../memoranda.db").status_code == 404


@pytest.mark.parametrize("name", ["page.html", "roots.pdf"])
def test_an_original_comes_back_whole_and_can_only_be_saved(server, name):
    page = b"<html><body><p>Roots drink near the top.</p><script>document.write(1)</script></body></html>"
    sent = page if name.endswith("html") else make_pdf("Roots drink near the top.")
    [key] = server.client.post("/import", params={"name": name, "embed": False}, content=sent).json()["documents"]
    response = server.client.get(f"/library/{key}/file")
    assert (response.content, response.headers["content-type"]) == (sent, "application/octet-stream")
    assert response.headers["content-disposition"] == f"attachment; filename*=UTF-8''{name}"
    assert response.headers["x-content-type-options"] == "nosniff"
    printed = [server.client.get(f"/library/{key}/pages/{number}/picture").status_code for number in (1, 2)]
    assert printed == [200 if name.endswith("pdf") else 404, 404]

    server.client.post("/forget", json={"matching": "near the top"})
    assert server.client.get(f"/library/{key}/file").status_code == 404


@pytest.mark.parametrize("turn", [0, 90])
def test_a_words_box_holds_its_ink_also_on_a_page_that_is_turned_and_cropped(server, turn):
    pdf = pypdfium2.PdfDocument(make_pdf("Roots"))
    pdf[0].set_rotation(turn), pdf[0].set_cropbox(20, 600, 300, 780)
    pdf.save(sent := io.BytesIO())
    [key] = server.client.post("/import?name=a.pdf&embed=false", content=sent.getvalue()).json()["documents"]
    [word] = server.client.get(f"/library/{key}/pages/1/words").json()["words"]
    picture = Image.open(io.BytesIO(server.client.get(f"/library/{key}/pages/1/picture").content))
    ink = [edge / size for edge, size in zip(ImageOps.invert(picture).getbbox(), picture.size * 2, strict=True)]
    box = [word["left"], word["top"], word["left"] + word["width"], word["top"] + word["height"]]
    assert (word["text"], box) == ("Roots", pytest.approx(ink, abs=0.02))
