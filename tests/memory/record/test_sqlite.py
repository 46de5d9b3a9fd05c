"""Formats, migrations, and a disk that fails."""

import json
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from memoranda import MemorandaError, Memory
from memoranda.memory import database
from memoranda.memory.parts import formats
from memoranda.memory.record.migrations import Change
from support.histories import filler
from support.writers import add_until_the_disk_is_full, back_up_to_a_full_disk, run_together

FORMATS = Path(__file__).parents[1] / "formats"
pytestmark = pytest.mark.sqlite_only


def lay_out(home, version):
    home.mkdir()
    shutil.copy(FORMATS / f"{version}.db", home / "memoranda.db")


def within(was, now):
    """A later format may add keys, at any depth."""
    if isinstance(was, dict):
        return all(name in now and within(value, now[name]) for name, value in was.items())
    if isinstance(was, list):
        return len(was) == len(now) and all(map(within, was, now))
    return was == now


@pytest.mark.parametrize("version", range(1, len(formats()) + 1))
def test_a_store_of_each_format_opens_whole(home, version):
    lay_out(home, version)
    expected = [json.loads(line) for line in (FORMATS / f"{version}.jsonl").read_text("utf-8").splitlines()]
    with Memory(home) as memory:
        for line, was in zip(map(json.loads, memory.export()), expected, strict=True):
            assert within(was, line), line
        assert "keywords" in memory.recall("探针")[0].why
        assert [fact.text for fact in memory.facts()] == ["The probe depth is 60 cm."]
        assert memory.check() == []


def test_a_format_is_not_edited_once_it_has_a_sample(home, tmp_path):
    def schema(folder):
        Memory(folder).close()
        with closing(sqlite3.connect(folder / "memoranda.db")) as db:
            return {" ".join(sql.split()) for (sql,) in db.execute("SELECT sql FROM sqlite_master WHERE sql != ''")}

    lay_out(home, len(formats()))
    assert schema(home) == schema(tmp_path / "new")


def test_a_migration_keeps_a_backup_until_it_has_succeeded(home, monkeypatch):
    lay_out(home, 1)
    backup, released = home / "memoranda.db.before-migration", formats()
    monkeypatch.setattr(
        database, "formats", lambda: [*released, [Change("DELETE FROM facts; SELECT no_such_column FROM turns;")]]
    )
    with pytest.raises(sqlite3.OperationalError):
        Memory(home)
    with closing(sqlite3.connect(backup)) as copy:
        assert copy.execute("SELECT count(*) FROM facts").fetchone() == (2,)

    monkeypatch.setattr(database, "formats", lambda: [*released, [Change("ALTER TABLE turns ADD COLUMN mood TEXT;")]])
    with Memory(home) as memory:
        assert len(memory.facts(history=True)) == 2
    assert not backup.exists()


def test_a_newer_store_is_refused_untouched(home):
    lay_out(home, 1)
    with closing(sqlite3.connect(home / "memoranda.db")) as db:
        db.execute("PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in home.iterdir()}
    with pytest.raises(MemorandaError, match="newer memoranda"):
        Memory(home)
    assert {path: path.read_bytes() for path in home.iterdir()} == before


def test_the_home_is_its_owners_alone(memory, home):
    assert stat.S_IMODE(home.stat().st_mode) == 0o700


def test_an_unusable_home_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(MemorandaError, match="MEMORANDA_HOME"):
        Memory(tmp_path / "file" / "home")


def test_a_file_that_is_no_store_is_left_alone(home):
    home.mkdir()
    (home / "memoranda.db").write_text("not a database " * 100)
    with pytest.raises(MemorandaError, match="backup"):
        Memory(home)
    assert (home / "memoranda.db").read_text() == "not a database " * 100


def test_an_emptied_store_is_not_made_anew(home):
    Memory(home).close()
    (home / "memoranda.db").write_bytes(b"")
    with pytest.raises(MemorandaError, match="0 bytes"):
        Memory(home)
    assert (home / "memoranda.db").read_bytes() == b""


@pytest.mark.parametrize("table", ["turns", "turns_by_session", "vectors"])
def test_a_damaged_store_gives_no_backup(home, tmp_path, table):
    lay_out(home, 1)
    Memory(home).close()
    with closing(sqlite3.connect(home / "memoranda.db")) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    with (home / "memoranda.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xaa" * 4096)
    with pytest.raises(MemorandaError, match=r"memoranda\.db.*(damaged|malformed)"), Memory(home) as memory:
        memory.backup(tmp_path / "copy.db")
    assert list(tmp_path.glob("copy*")) == []


def test_a_full_disk_under_a_backup_is_not_blamed_on_the_store(home, tmp_path):
    lay_out(home, 1)
    run_together(back_up_to_a_full_disk, (home, tmp_path / "copy.db", tmp_path / "error"))
    assert (tmp_path / "error").read_text().startswith(f"Can't write {tmp_path / 'copy.db'}")
    assert list(tmp_path.glob("copy*")) == []


def test_placeholder_dates_of_format_1_become_unknown(home):
    lay_out(home, 1)
    with closing(sqlite3.connect(home / "memoranda.db")) as db, db:
        db.execute("UPDATE turns SET at = '0001-01-01T00:00:00+00:00', time = -62135596800")
        db.execute("UPDATE sessions SET started = -62135596800, ended = -62135596800")
    with Memory(home) as memory:
        assert {(found.started, memory.turns(found.id)[0].at) for found in memory.sessions()} == {(None, None)}


def test_a_backup_never_overwrites(memory, home):
    with pytest.raises(MemorandaError, match="already exists"):
        memory.backup(home / "memoranda.db")


def test_a_full_disk_is_explained_and_leaves_the_store_whole(home, tmp_path):
    run_together(add_until_the_disk_is_full, (home, tmp_path / "outcome.json"))
    outcome = json.loads((tmp_path / "outcome.json").read_text())
    assert "full" in outcome["error"]
    with Memory(home) as memory:
        assert [turn.text for turn in memory.turns("notes")] == [filler(n) for n in range(outcome["added"])]
        memory.add("There is room again.")
        assert memory.check() == []


def test_a_chat_goes_by_its_first_words_until_it_is_summarised(memory):
    memory.add("How deep\nis the probe?", session="field")
    memory.add("At 45 cm.", role="assistant", session="field")
    assert memory.sessions()[0].title == "How deep is the probe?"
