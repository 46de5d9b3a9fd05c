"""Processes and threads on one home, and processes that die."""

from concurrent.futures import ThreadPoolExecutor

from memoranda import Memory
from support.histories import exported_turns, filler, unreachable_by_meaning, write_filler
from support.writers import add_each, import_each, lost_to_kills, run_together


def test_processes_taking_turns_and_at_once_lose_no_vector(memory, home, tmp_path):
    files = [write_filler(tmp_path / f"{n}.jsonl", range(300 * n, 300 * n + 300)) for n in range(11)]
    # This process keeps its client open throughout, which is what plain Chroma doesn't survive.
    for mine, theirs in zip(files[0:4:2], files[1:4:2], strict=True):
        memory.import_file(mine)
        run_together(import_each, (home, [theirs]))
        memory.recall("kiln")
    run_together(import_each, (home, files[4:7]), (home, files[7:10]))
    memory.import_file(files[10])
    run_together(add_each, (home, range(5000, 5020)), (home, range(6000, 6020)))

    assert len(exported_turns(memory)) == 3340
    assert memory.vector_store.unindexed() < 256
    assert unreachable_by_meaning(memory) == []


def test_another_memorys_write_is_seen_at_the_next_recall(memory, home):
    memory.add(filler(1))
    memory.recall("anything")
    with Memory(home) as other:
        other.add("My physician prescribed tablets for hypertension.")
    assert "physician" in memory.recall("blood pressure medicine")[0].text


def test_threads_share_one_memory(memory):
    def add_and_find(number):
        memory.add(filler(number), session=f"thread-{number % 8}")
        return filler(number) in [hit.text for hit in memory.recall(filler(number))]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(add_and_find, range(280)))
    assert len(exported_turns(memory)) == 280


def test_a_backup_is_whole_while_others_write(memory, tmp_path):
    memory.add(filler(0), session="s")
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [memory.add(filler(n), session="s") for n in range(1, 60)])
        for copy in range(5):
            (tmp_path / f"copy-{copy}").mkdir()
            memory.backup(tmp_path / f"copy-{copy}" / "memoranda.db")
        writing.result()
    for copy in range(5):
        with Memory(tmp_path / f"copy-{copy}") as restored:
            said = [turn.text for turn in restored.turns("s")]
            assert said == [filler(n) for n in range(len(said))]
            restored.catch_up()  # the copy may have come between a text and its vector
            assert restored.check() == []


def test_kill_9_loses_no_acknowledged_write(home):
    acknowledged, lost = lost_to_kills(home, kills=50, seed=1)
    assert acknowledged >= 40
    assert lost == []
    with Memory(home) as memory:
        memory.catch_up()
        assert memory.check() == []
        assert unreachable_by_meaning(memory) == []


def test_threads_embed_each_passage_once(memory, monkeypatch):
    memory.add("The first text has the embedder measured, on texts of its own.")
    embedder, embedded = memory.vector_store.embedder, []

    def embed(texts, real=embedder.embed, **options):
        embedded.extend(texts)
        return real(texts, **options)

    monkeypatch.setattr(embedder, "embed", embed)
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(memory.add, map(filler, range(48))))
    assert sorted(embedded) == sorted(map(filler, range(48)))
