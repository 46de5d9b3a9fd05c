"""Forgotten text is in no byte of the home, and stays away."""

import pytest

from memoranda import MemorandaError, Memory
from memoranda.documents.read import Page
from memoranda.memory.journal import Journal, ProposedFact
from memoranda.memory.record.sqlite import SqliteFile
from support.histories import exported_turns, files_holding, write_filler, write_history

WORD = "quokkaglyph"
SECRET = f"The vault word is {WORD} and it opens the northern archive."


@pytest.mark.parametrize("how", ["id", "session", "matching", "fact"])
def test_no_byte_is_left(memory, home, tmp_path, how):
    history = write_history(tmp_path / "h.jsonl", [{"session": "secret", "text": SECRET, "at": "2026-01-05T10:00:00Z"}])
    memory.import_file(history)
    memory.import_file(write_filler(tmp_path / "filler.jsonl", range(260)))
    [turn], journal = memory.turns("secret"), Journal(memory)
    claim = ProposedFact("fact", "vault word", f"It is {WORD}.", SECRET)
    [fact] = journal.reflect("secret", through=turn.id, summary=f"Said {WORD}.", title=WORD, claims=[claim])
    journal.write("echo", f"It is {WORD}.", role="assistant", mark="echo", details={"uses": [turn.id]})
    steps = [{"name": "search_memory", "output": f"[M1] {SECRET}"}]
    kept = journal.write("later", "Yes, you told me.", role="assistant", details={"uses": [turn.id], "steps": steps})
    journal.reflect("later", through=kept.id, summary=f"Asked about {WORD}.")
    [vector] = [vector for hit, vector in memory.vectors() if hit.id == turn.id]
    (tmp_path / "export.jsonl").write_text("\n".join(memory.export()), encoding="utf-8")
    assert len(files_holding(home, vector.tobytes()[:64])) >= 2

    with Memory(home) as bystander:
        assert bystander.recall("vault")[0].id == turn.id
        chosen = {"id": {"id": turn.id}, "fact": {"id": fact.id}, "session": {"session": "secret"}}
        memory.forget(**chosen.get(how, {"matching": WORD.upper()}))
        assert files_holding(home, WORD[3:]) == []
        assert files_holding(home, vector.tobytes()[:64]) == []
        assert turn.id not in [hit.id for hit in bystander.recall("vault")]

    for file in (history, tmp_path / "export.jsonl"):
        receipt = memory.import_file(file)
        assert (receipt.turns, receipt.forgotten > 0) == (0, True)
    assert files_holding(home, WORD[3:]) == []
    assert len(exported_turns(memory)) == 261
    assert memory.turn(kept.id).details["steps"] == [{"name": "search_memory", "output": "[forgotten]"}]


def test_a_dry_run_shows_what_would_go_and_changes_nothing(memory):
    turn = memory.add(SECRET)
    assert memory.forget(matching="vault  WORD", dry_run=True).turns == [turn]
    assert memory.turns("notes") == [turn]


def test_a_reply_that_repeats_the_turn_goes_and_the_users_other_words_stay(memory):
    journal = Journal(memory)
    told = journal.write("s", "My locker PIN is 48213.", role="user")
    journal.write("s", "Got it: 48213.", role="assistant", details={"uses": [told.id]})
    asked = journal.write("s", "How do lockers rust?", role="user")
    journal.write("s", "Damp air.", role="assistant", details={"uses": [told.id, asked.id]})
    memory.forget(told.id)
    assert [turn.text for turn in memory.turns("s")] == ["How do lockers rust?", "Damp air."]


def test_a_session_takes_along_the_sources_that_only_it_read(memory):
    journal = Journal(memory)
    own, shared = (journal.keep_source(f"https://example.org/{n}", "", [Page(f"Page {n}.")], role="web") for n in "ab")
    journal.write("gone", "Read both.", role="assistant", details={"read": [own, shared]})
    journal.write("stays", "Read one.", role="assistant", details={"read": [shared]})
    memory.forget(session="gone")
    assert {session.id for session in memory.sessions(kind=None)} == {"stays", shared}


def test_a_summary_being_written_during_a_forget_is_dropped(memory, home):
    secret, last, journal = memory.add(SECRET, session="s"), memory.add("Thanks.", session="s"), Journal(memory)
    journal.fresh_turns("s")
    memory.forget(secret.id)
    journal.reflect("s", through=last.id, summary=SECRET)
    assert files_holding(home, WORD) == []


@pytest.mark.sqlite_only
def test_an_interrupted_forget_is_finished_at_the_next_opening(memory, home, monkeypatch):
    memory.add(SECRET)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(SqliteFile, "scrub", lambda *_: 1 / 0)
        memory.forget(matching=WORD)
    assert files_holding(home, WORD)
    Memory(home).close()
    assert files_holding(home, WORD) == []


@pytest.mark.parametrize(
    "arguments", [{}, {"id": "nope"}, {"session": "nope"}, {"matching": " "}, {"id": "a", "matching": "vault"}]
)
def test_a_vague_or_unknown_target_erases_nothing(memory, arguments):
    memory.add(SECRET)
    with pytest.raises(MemorandaError):
        memory.forget(**arguments)
    assert len(exported_turns(memory)) == 1
