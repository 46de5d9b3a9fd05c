"""What only a database server brings: several machines, lost connections and a password. Needs --postgres."""

import socket
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from memoranda import MemorandaError, Memory
from memoranda.memory.journal import Journal
from memoranda.memory.record.turns import draft
from memoranda.memory.types import Entry
from support.chroma import chroma_server
from support.histories import exported_turns, files_holding, unreachable_by_meaning, write_filler
from support.postgres import PASSWORD
from support.servers import closed_url
from support.serving import eventually

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture
def machine(postgres, record_in_postgres, tmp_path):
    """Opens the test's database from a home of its own."""

    def open_memory(name, **settings):
        return Memory(tmp_path / name, **{"database_url": postgres.url(record_in_postgres)} | settings)

    return open_memory


def say(memory, text):
    return Journal(memory).write("s", text, role="user")


def test_machines_that_start_together_migrate_once(machine):
    with ThreadPoolExecutor(4) as pool:
        memories = list(pool.map(machine, "abcd"))
    for number, memory in enumerate(memories):
        say(memory, f"From {number}.")
        memory.close()
    assert len(memories[0].turns("s")) == 4


def test_a_newer_format_is_refused(machine, postgres, record_in_postgres):
    machine("a").close()
    postgres.execute("UPDATE memoranda_format SET version = 99", record_in_postgres)
    with pytest.raises(MemorandaError, match="newer memoranda"):
        machine("a")


def test_a_slow_writer_is_not_overtaken(machine):
    """Otherwise a reader's cursor would pass a key that is yet to be committed."""
    with machine("a") as slow, machine("b") as quick, ThreadPoolExecutor(1) as pool:
        first = quick.add("The kiln is cracked.")
        with slow.record.write() as tx:
            tx.turns.append(tx.sessions.open("s", "chat"), [draft(Entry("My physician prescribed tablets."))])
            later = pool.submit(quick.add, "The violin needs new strings.")
            assert [hit.id for hit in quick.recall("medicine")] == [first.id] and not later.done()
        later.result()
        assert "physician" in quick.recall("medicine")[0].text


def test_forgetting_reaches_another_machine_at_its_next_recall(machine, tmp_path):
    with machine("a") as one, machine("b") as other:
        turn = one.add("The gate code is zebra4471.")
        one.import_file(write_filler(tmp_path / "filler.jsonl", range(260)))
        other.catch_up()
        [vector] = [vector.tobytes()[:64] for hit, vector in other.vectors() if hit.id == turn.id]
        assert other.recall("gate code")[0].id == turn.id and files_holding(tmp_path / "b", vector)
        one.forget(turn.id)
        assert turn.id not in [hit.id for hit in other.recall("gate code")]
        assert files_holding(tmp_path / "b", vector) == []


def test_forgotten_text_is_not_kept_for_the_servers_own_analysis(memory, home, postgres, record_in_postgres):
    """An automatic ANALYZE, as follows any large import, holds old rows back just as a reader does."""
    turn = memory.add("The gate code is zebra4471.")
    with slow_analysis(postgres, record_in_postgres):
        assert memory.forget(turn.id).warnings == []
        assert files_holding(home, "zebra4471") == []


def test_machines_share_one_collection_on_a_chroma_server(machine, tmp_path):
    url = closed_url()
    with chroma_server(tmp_path / "chroma", url) as client:
        one, other = machine("a", chroma_url=url), machine("b", chroma_url=url)
        for number, memory in enumerate([one, other, one, other]):
            memory.import_file(write_filler(tmp_path / f"{number}.jsonl", range(20 * number, 20 * number + 20)))
            assert [collection.count() for collection in client.list_collections()] == [20 * number + 20]
        assert unreachable_by_meaning(one) == unreachable_by_meaning(other) == []
        one.forget(session="filler-0")
        other.catch_up()
        assert [collection.count() for collection in client.list_collections()] == [60]


def test_a_write_fails_clearly_while_the_server_is_down_and_the_next_reconnects(machine, postgres):
    with machine("a") as memory, memory.session_lock("s"):
        say(memory, "Before.")
        postgres.stop()
        try:
            with pytest.raises(MemorandaError, match="Check the server"):
                say(memory, "Meanwhile.")
        finally:
            postgres.start()
        say(memory, "After.")
        assert [turn.text for turn in memory.turns("s")] == ["Before.", "After."]


@pytest.mark.parametrize("arrives", [True, False])
def test_a_commit_whose_answer_is_lost_is_looked_up(machine, postgres, record_in_postgres, arrives):
    armed = threading.Event()
    with relay(postgres.port, armed, arrives) as port:
        url = postgres.url(record_in_postgres).replace(f":{postgres.port}/", f":{port}/")
        with machine("a", database_url=url) as memory:
            armed.set()
            try:
                acknowledged = bool(say(memory, "In doubt."))
            except MemorandaError:
                acknowledged = False
            assert (armed.is_set(), acknowledged, len(exported_turns(memory))) == (False, arrives, int(arrives))


@pytest.mark.parametrize(
    "password", ["quokka-wrong", "quokka@x", "quokka/x", "x@quokka", "x/quokka", "quokka%zz", "x?quokka"]
)
def test_no_error_shows_the_password(machine, postgres, record_in_postgres, password):
    url = postgres.url(record_in_postgres).replace(PASSWORD, password)
    with pytest.raises(MemorandaError, match="MEMORANDA_DATABASE_URL") as caught:
        machine("a", database_url=url)
    assert "quokka" not in "".join(traceback.format_exception(caught.value))


def test_a_whole_memory_moves_in_by_export_and_out_by_backup(machine, tmp_path):
    for name in ("old", "restored"):
        (tmp_path / name).mkdir()
    (tmp_path / "old" / "memoranda.db").write_bytes(max(FORMATS.glob("*.db")).read_bytes())
    with Memory(tmp_path / "old") as old, machine("a") as shared:
        (tmp_path / "all.jsonl").write_text("\n".join(lines := list(old.export())), encoding="utf-8")
        assert shared.import_file(tmp_path / "all.jsonl").skipped == 0
        assert list(shared.export()) == lines
        token = shared.users.add("ann", ["default"])
        shared.backup(tmp_path / "restored" / "memoranda.db")
    with Memory(tmp_path / "restored") as restored:
        assert list(restored.export()) == lines
        assert restored.users.authenticate(token)
        assert {"keywords", "meaning"} <= restored.recall("探针")[0].why.keys()


@contextmanager
def slow_analysis(postgres, database):
    """Has the server analyse a table of 2,000 pages, with a pause after each."""
    postgres.execute(
        """CREATE TABLE imported WITH (fillfactor = 10, autovacuum_vacuum_insert_threshold = -1,
           autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1) AS SELECT generate_series(1, 44000)""",
        database,
    )
    postgres.execute("ALTER SYSTEM SET autovacuum_naptime = 1")
    postgres.execute("SELECT pg_reload_conf()")
    try:
        running = "SELECT 1 FROM pg_stat_progress_analyze WHERE relid = 'imported'::regclass"
        eventually(lambda: postgres.execute(running, database))
        yield
    finally:
        postgres.execute("ALTER SYSTEM RESET autovacuum_naptime")
        postgres.execute("SELECT pg_reload_conf()")


@contextmanager
def relay(port, armed, commit_arrives):
    """Passes connections on to the server, and once `armed`, cuts the next that commits."""

    def pump(source, sink):
        with source, sink:
            try:
                while data := source.recv(65536):
                    if cut := armed.is_set() and b"COMMIT\0" in data:
                        armed.clear()
                        source.shutdown(socket.SHUT_RDWR)
                    if commit_arrives or not cut:
                        sink.sendall(data)
                sink.shutdown(socket.SHUT_WR)
            except OSError:
                pass

    def serve():
        try:
            while True:
                client, server = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for ends in ((client, server), (server.dup(), client.dup())):
                    threading.Thread(target=pump, args=ends, daemon=True).start()
        except OSError:
            pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)
