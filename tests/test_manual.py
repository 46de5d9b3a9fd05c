"""Programs that follow the manual keep working: its Python examples run, and its commands and flags exist."""

import re
from pathlib import Path

import pytest
import typer

from memoranda import Assistant, Memory
from memoranda.assistant.frontends.cli.app import app
from support.papers import make_paper
from support.scripted import answer
from support.servers import OpenAIServer

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# Magics need a kernel. The example notebooks run them.
EXAMPLES = {
    name: examples
    for name, text in PAGES.items()
    if (examples := [code for code in re.findall(r"```python\n(.*?)```", text, re.S) if not re.search(r"%\w", code)])
}


def reply_to(request):
    """The least that fits whatever is asked for."""
    asked = str(request.body["response_format"])
    if "'cells'" in asked:
        return {"cells": [{"column": name, "value": "not stated"} for name in ("sample size", "main result")]}
    if "'sections'" in asked:
        return {"title": "Mulch", "summary": "Nothing was found.", "sections": [], "limits": []}
    return answer("Sixty centimetres.") | {"plan": ["Does it?"], "summary": "A talk."}


@pytest.fixture
def reader(monkeypatch):
    """What the examples take for granted: a model, a folder of papers, and open objects."""
    Path("papers").mkdir()
    pages = [f"Cuckoos visited {count} nest boxes." for count in (3, 5, 8, 13)]
    Path("papers/cuckoos.pdf").write_bytes(make_paper("Great spotted cuckoos and their hosts", *pages, year=2014))
    with OpenAIServer(default=reply_to) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("MEMORANDA_SANDBOX", "monty")
        with Memory() as memory, Assistant(memory) as assistant:  # a memory reads the settings when it opens
            memory.import_file("papers", tags=["review"], embed=False)
            yield {"memory": memory, "assistant": assistant}


@pytest.mark.parametrize("page", EXAMPLES)
def test_a_pages_python_examples_run(page, reader):
    for code in EXAMPLES[page]:
        exec(compile(code, page, "exec"), dict(reader))


def commands(command, name=""):
    yield name.strip(), {flag for parameter in command.params for flag in parameter.opts + parameter.secondary_opts}
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def shown_commands():
    for text in PAGES.values():
        for script in re.findall(r"```sh\n(.*?)```", text, re.S):
            yield from re.findall(r"(?:^|bin/)memoranda ([a-z][^#|>&\n]*)", script, re.M)
        yield from re.findall(r"`memoranda ([a-z][^`]*)`", text)
    for row in re.findall(r"^\| (`[a-z].*?`) \| ", PAGES["commands.md"], re.M):
        yield from re.findall(r"`([a-z][^`]*)`", row)


def test_the_commands_and_flags_that_it_shows_exist():
    flags = dict(commands(typer.main.get_command(app)))
    shown = list(shown_commands())
    assert len(shown) > 40
    for line in shown:
        words = line.split()
        name = " ".join(words[:2]) if " ".join(words[:2]) in flags else words[0]
        assert name in flags, line
        known = flags[name] | flags.get(f"{name} list", set())
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", re.sub(r'".*?"', "", line))) <= known, line


def test_every_command_is_in_it():
    listed = [line.split() for line in shown_commands()]
    names = [name.split() for name, _ in commands(typer.main.get_command(app)) if name and not name.endswith(" list")]
    assert [name for name in names if not any(words[: len(name)] == name for words in listed)] == []


def test_its_links_lead_somewhere():
    def anchors(text):
        return {
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.+)", text, re.M)
        }

    broken = []
    for name, text in PAGES.items():
        page = ROOT / name if name == "README.md" else ROOT / "docs" / name
        for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", text):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8"))):
                broken.append(f"{name}: {path}#{anchor}")
    assert broken == []
