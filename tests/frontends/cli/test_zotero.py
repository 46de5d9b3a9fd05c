import pytest

from support.papers import make_paper
from support.zotero import Zotero


@pytest.fixture
def zotero(tmp_path, monkeypatch):
    with Zotero(tmp_path) as server:
        monkeypatch.setenv("MEMORANDA_ZOTERO_URL", server.settings["zotero_url"])
        yield server


def test_import_drops_what_was_deleted_only_when_told_to(cli, zotero):
    paper = zotero.paper("Kiln firing")
    assert "1 new" in cli("import", "--zotero", "--no-embed").out
    zotero.edit(paper, deleted=1)
    assert [held["label"] for held in cli("import", "--zotero", "--no-embed", "--json").json["deleted"]] == [
        "soler2014kiln"
    ]
    assert len(cli("library", "--json").json) == 1
    assert "Dropped 1 item" in cli("import", "--zotero", "--no-embed", "--yes").out
    assert cli("library", "--json").json == []
    assert [cli("import", *wrong).code for wrong in ([], ["--zotero", "a.pdf"], ["a.pdf", "--collection", "A"])] == [
        2
    ] * 3


def test_watch_follows_and_outlasts_a_closed_api(cli, zotero, monkeypatch):
    def stop():
        raise KeyboardInterrupt

    steps = [
        lambda: setattr(zotero, "enabled", False),
        list,
        lambda: (setattr(zotero, "enabled", True), zotero.paper("Kiln firing")),
        stop,
    ]
    monkeypatch.setattr("memoranda.assistant.frontends.cli.commands.import_zotero.sleep", lambda _: steps.pop(0)())
    done = cli("import", "--zotero", "--watch", "--no-embed")
    assert (done.code, done.err.count("API is off"), done.out.count("Kiln firing")) == (0, 1, 1)


def test_a_note_is_added_and_listed(cli, tmp_path):
    (tmp_path / "a.pdf").write_bytes(make_paper("Deep roots", "Plots were sown.", "Yields rose."))
    cli("import", "a.pdf", "--no-embed")
    added = cli("library", "note", "Soler 2021", "By how much?", "--passage", "Yields rose", "--json").json
    assert cli("library", "notes").out == f"Soler 2021, p. 2  {added['id']}\n  “Yields rose”\n  By how much?\n"
