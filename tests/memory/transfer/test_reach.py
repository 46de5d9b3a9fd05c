"""What an import may write to, and in whose name."""

import json

import pytest

from memoranda.errors import InputError
from memoranda.memory.importers import detect, projects_in
from support.exports import write

FILE = {"type": "file", "name": "n.txt", "size": 2, "at": "2026-01-01T00:00:00+00:00", "data": "aGk="}


def lines_about(turn):
    fact = {
        "type": "fact",
        "turn": turn.id,
        "kind": "fact",
        "subject": "tender",
        "claim": "It is off.",
        "quote": "tender",
    }
    return [{"type": "session", "session": turn.session, "title": "Changed"}, FILE | {"session": turn.session}, fact]


def history(lines):
    return write("e.jsonl", "\n".join(map(json.dumps, lines)))


@pytest.mark.parametrize("allowed", [["soil", "kiln"], None])
def test_no_type_of_line_reaches_a_project_that_is_not_allowed(memory, allowed):
    private = memory.for_project("private", "guest")
    turn = private.add("The tender is due in March.", session="plans")
    before = list(private.export())
    lines = [*lines_about(turn), {"type": "forgotten", "ids": ["abc"]}, {"session": "plans", "text": "It is off."}]
    file = history([{"text": "One.", "project": "soil"}, *(line | {"project": "private"} for line in lines)])
    receipt = memory.for_project("soil", "guest").import_file(file, embed=False, keep_projects=True, projects=allowed)
    assert (list(private.export()), receipt.turns, receipt.skipped) == (before, 1, 5)
    assert all("may not write" in reason for reason in receipt.reasons)


def test_every_type_of_line_counts_among_the_projects_of_a_file():
    assert projects_in(history([{"text": "One.", "project": "a"}, {"type": "forgotten", "project": "b"}])) == ["a", "b"]


def test_a_user_cannot_write_in_anothers_name(memory):
    ann = memory.for_project("lab", "ann")
    turn = ann.add("The tender is due in March.", session="plans")
    before = list(ann.export())
    file = history([*lines_about(turn), {"session": "new", "text": "I resign.", "said_by": "ann"}])
    assert memory.for_project("lab", "bob").import_file(file, embed=False).skipped == 3
    assert [line for line in ann.export() if '"new"' not in line] == before
    assert ann.turns("new")[0].said_by == "bob"


def test_a_crash_on_one_file_costs_only_that_file(memory, monkeypatch):
    monkeypatch.setattr(detect.references, "read_listing", lambda *_: 1 / 0)
    write("v/a.bib", "@book{b, title = {Bees}}"), write("v/b.md", "Hives.")
    receipt = memory.import_file("v", embed=False)
    assert receipt.documents == ["b"] and "a.bib" in receipt.reasons[0]


@pytest.mark.parametrize(("name", "content"), [("a.md", ""), ("a.pdf", "no PDF"), ("v/a.png", "x"), ("v/a.md", " ")])
def test_an_import_that_can_use_nothing_fails(memory, name, content):
    write(name, content)
    with pytest.raises(InputError, match="Nothing was imported"):
        memory.import_file(name.split("/")[0])
