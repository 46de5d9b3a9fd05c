"""`library`, and what `import` does for it."""

import json
from pathlib import Path
from threading import Event

import bibtexparser
import pytest

from memoranda.memory.transfer import watching
from support.exports import claude_chat, write, zipped
from support.papers import make_paper

RYE = make_paper("Deep Drains Raise Rye Yields", "Drains lay at 90 cm.", "Yields rose.", doi="10.1234/rye")


@pytest.fixture
def take(cli):
    return lambda *arguments: cli("import", *arguments, "--no-embed")


def test_list_show_edit_and_export(cli, take):
    write("p/a.pdf", RYE), write("p/Hives.md", "The queen is green.")
    assert "soler2021deep" in take("p", "--tag", "review").out
    assert "Soler 2021  Deep Drains Raise Rye Yields  2 pages #review" in cli("library").out
    (listed,) = cli("library", "deep", "drains", "--json").json
    assert (listed["authors"][0], listed["arxiv"], listed["tags"]) == (
        {"family": "Soler", "given": "Ana"},
        None,
        ["review"],
    )
    assert cli("library", "show", "soler2021deep", "--pages", "2").out == "[Soler 2021, p. 2]\nYields rose.\n\n"
    edited = cli("library", "--json", "edit", "soler2021deep", "--year", "2020", "--doi", "", "--untag", "review").json
    assert (edited["year"], edited["doi"], edited["tags"]) == (2020, None, [])
    assert [entry["ID"] for entry in bibtexparser.loads(cli("library", "export").out).entries] == [
        "hives",
        "soler2021deep",
    ]
    assert [item["id"] for item in cli("library", "export", "--format", "csl-json", "--in", "review").json] == ["hives"]
    assert cli("library", "--project", "other", "--json").json == []


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["show", "none"], 1), (["edit", "none"], 2), (["export", "--format", "xml"], 2), (["--in", "none"], 1)],
)
def test_a_mistake_is_one_line(cli, arguments, code):
    done = cli("library", *arguments)
    assert (done.code, done.err.count("\n"), done.out) == (code, 1, "")


def test_prune_shows_and_asks_and_spares_what_moved_or_lies_elsewhere(cli, take):
    write("p/a.pdf", RYE), write("p/old.md", "Old."), write("p/z.zip", zipped({"in.md": "In."})), write("q/q.md", "Q.")
    take("p", "q")
    Path("p/a.pdf").rename("p/b.pdf"), Path("p/old.md").unlink(), Path("q/q.md").unlink()
    unasked = take("p", "--prune")
    assert unasked.code == 1 and "old.md" in unasked.out and len(cli("library", "--json").json) == 4
    assert take("p", "--prune", "--yes", "--json").json["pruned"] == ["old"]
    assert take("q", "--prune", "--yes", "--json").json["pruned"] == ["q"]
    assert take(write("p/old.md", "Old."), "--json").json["turns"] == 1


def test_watch_follows_edits_renames_and_deletions(cli, take, monkeypatch):
    write("p/a.md", "# Hives\nGreen."), write("p/b.md", "Beans.")
    stop, real = Event(), watching.changes

    def acting(folders):
        acts = [
            lambda: write("p/a.md", "# Hives\nBlue."),
            lambda: (Path("p/sub").mkdir(), Path("p/a.md").rename("p/sub/c.md"), Path("p/b.md").unlink()),
            stop.set,
        ]
        for changed in real(folders, stop):
            yield changed
            acts.pop(0)()

    monkeypatch.setattr(watching, "changes", acting)
    rounds = [json.loads(line) for line in take("p", "--watch", "--prune", "--yes", "--json").out.splitlines()]
    assert [(each["found"], each["pruned"]) for each in rounds] == [(2, []), (1, []), (1, ["b"])]
    shown = cli("library", "show", "hives", "--json").json
    assert (Path(shown["path"]).name, shown["text"][0]["text"]) == ("c.md", "# Hives\nBlue.")


def test_an_empty_pdf_fails_and_is_named_in_a_folder(take):
    write("p/empty.pdf", b""), write("p/a.md", "Text")
    assert take("p/empty.pdf").code == 1
    assert take("p", "--json").json["reasons"] == ["p/empty.pdf: the file is empty"]


def test_every_part_of_a_split_claude_export_may_be_named(take):
    parts = {
        "conversations-000.zip": {
            "conversations.json": [
                claude_chat({"sender": "human", "text": "Hello"}, {"sender": "assistant", "text": "Hi"})
            ]
        },
        "projects-000.zip": {"projects/a.json": {"uuid": "a", "name": "Bees"}},
        "light_metadata-000.zip": {"users.json": [{"uuid": "u"}]},
    }
    manifest = write("manifest.json", {"data_files": [{"filename": name, "export_url": "x"} for name in parts]})
    assert take(manifest).code == 1
    assert take(manifest, *(write(name, zipped(files)) for name, files in parts.items()), "--json").json["turns"] == 2


def test_file_gives_the_original_and_remove_asks_first(cli, take):
    take(write("p/a.pdf", RYE))
    assert (
        cli("library", "file", "Soler 2021", "-o", "out.pdf").code == cli("library", "file", "soler2021deep").code == 0
    )
    assert Path("out.pdf").read_bytes() == Path("a.pdf").read_bytes() == RYE
    assert "exists" in cli("library", "file", "soler2021deep").err
    assert cli("library", "remove", "soler2021deep").code != 0 and len(cli("library", "--json").json) == 1
    assert cli("library", "remove", "soler2021deep", "--yes").code == 0 and cli("library", "--json").json == []


def test_the_receipt_names_what_was_merged_replaced_and_skipped(take):
    write("p/a.pdf", RYE), write("p/n.md", "One."), take("p")
    write("p/b.pdf", RYE), write("p/n.md", "Two."), write("p/c.pdf", "broken")
    shown = " ".join(take("p").out.split())
    assert "Merged 1 p/b.pdf is a copy of soler2021deep" in shown and "Replaced 1 n:" in shown
    assert "Skipped 1 p/c.pdf" in shown


def test_a_folder_of_which_nothing_can_be_used_fails_with_prune_too(take):
    write("p/a.pdf", "broken")
    assert take("p").code == take("p", "--prune", "--yes").code == 1
