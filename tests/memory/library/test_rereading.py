"""When the reader improves, stored documents catch up by themselves."""

from dataclasses import replace
from pathlib import Path

import pytest

from memoranda import Memory
from memoranda.documents import read as reader
from memoranda.memory.library import card, contents, placing, rereading, shelving
from support.exports import write
from support.papers import make_paper

RYE = make_paper("Deep Drains Raise Rye Yields", "Drains lay at 90 cm.", "The quokka was unharmed. Yields rose.")


@pytest.fixture
def improve(monkeypatch):
    """A later reader, which spells units out."""
    read = reader.read_document

    def better(*arguments, **options):
        document = read(*arguments, **options)
        return replace(
            document, pages=[replace(page, text=page.text.replace(" cm", " centimetres")) for page in document.pages]
        )

    def improve():
        version = reader.READER_VERSION + 1
        for module in (reader, card, contents, placing, shelving):
            monkeypatch.setattr(module, "READER_VERSION", version)
        monkeypatch.setattr(reader, "read_document", better)

    return improve


def reread(memory):
    return sum("centimetres" in line for line in memory.export() if '"type"' not in line)


def without_originals(memory):
    with memory.record.write() as tx:
        tx.originals.remove([found.session for found in memory.library()])


def test_it_is_read_from_its_original_and_keeps_what_the_user_gave_it(memory, take, improve):
    take("a.pdf", RYE, tags=["x"]), Path("a.pdf").unlink()
    before, export = memory.documents.edit("soler2021deep", key="mine", year=2020), "\n".join(memory.export())
    improve()
    assert "90 centimetres" in memory.documents.read("mine").pages[0].text
    assert memory.library() == [before] and memory.documents.original("mine").data == RYE
    assert take("old.jsonl", export).turns == 0


def test_recall_reads_a_batch_and_index_reads_the_rest(memory, take, improve):
    for number in range(7):
        write(f"v/{number}.md", f"Probe {number} is at 45 cm.")
    take("v"), improve()
    memory.recall("probe")
    assert 1 <= reread(memory) <= 4
    memory.catch_up()
    assert (reread(memory), rereading.waiting(memory.record)) == (7, [])


def test_without_an_original_only_an_unchanged_file_is_read(memory, take, improve):
    for name in ("same", "changed", "gone"):
        take(f"{name}.md", f"The {name} probe is at 45 cm.")
    without_originals(memory), improve()
    write("changed.md", "The changed probe is at 60 cm."), Path("gone.md").unlink()
    assert (rereading.read_all(memory.record), reread(memory), rereading.waiting(memory.record)) == (1, 1, [])
    assert memory.documents.original("same").data == Path("same.md").read_bytes()


def test_a_path_that_an_export_names_is_never_opened(memory, take, improve, tmp_path):
    take("a.md", "At 45 cm."), without_originals(memory)
    with Memory(tmp_path / "other") as other:
        other.import_file(write("all.jsonl", "\n".join(memory.export())), embed=False)
        improve()
        assert (rereading.read_all(other.record), other.documents.original("a")) == (0, None)


def test_forgotten_text_stays_out(memory, take, texts, improve):
    take("a.pdf", RYE)
    memory.forget(matching="quokka")
    improve()
    (text,) = texts().values()
    assert "centimetres" in text and "Yields rose" in text and "quokka" not in text
    assert memory.documents.original("Soler 2021") is None
