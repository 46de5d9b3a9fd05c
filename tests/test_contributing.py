"""The examples of CONTRIBUTING.md work when they are listed as it says."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from memoranda import Assistant, Memory
from memoranda.assistant import models
from memoranda.memory.importers import detect
from memoranda.memory.vectors import loading


@pytest.fixture
def examples(monkeypatch):
    guide = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text("utf-8")
    module = ModuleType("examples")
    exec("\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), vars(module))
    monkeypatch.setitem(sys.modules, "examples", module)
    return module


def test_a_tool(examples):
    assert examples.count_words.run({"text": "one two three"}).text == "3"


def test_a_model(examples, monkeypatch):
    monkeypatch.setitem(models.PROVIDERS, "parrot", "examples:ParrotModel")
    with Assistant(model="parrot:grey", use_memory=False, sandbox="monty") as assistant:
        assert assistant.ask("Hello there").answer == "Hello there"


def test_an_embedder(examples, monkeypatch):
    monkeypatch.setitem(loading._PROVIDERS, "letters", examples.LetterEmbedder)
    with Memory(embedder="letters:a-z") as memory:
        memory.add("silent")
        memory.add("buzzword")
        assert memory.recall("listen")[0].text == "silent"


def test_an_importer(examples, monkeypatch, memory, tmp_path):
    monkeypatch.setattr(detect, "_READERS", [examples, *detect._READERS])
    (tmp_path / "days.jsonl").write_text('{"diary": "Sowed the beans."}\n')
    memory.import_file(tmp_path / "days.jsonl", embed=False)
    assert [turn.text for turn in memory.turns("diary")] == ["Sowed the beans."]
