import sys

import pytest

from memoranda import Memory
from memoranda.assistant.frontends.cli import main
from support.commands import Finished
from support.serving import ChatModel, serving


@pytest.fixture
def model():
    with ChatModel() as model:
        yield model


@pytest.fixture
def server(home, model, site):
    with Memory(home, **model.settings, **site.settings) as memory, serving(memory) as server:
        yield server
        model.answering.set()  # or a test that failed would keep the server waiting
        model.reflecting.set()


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path_factory):
    """Runs a command in this process, with `piped` as its standard input."""

    def run(*arguments, piped=b""):
        source = tmp_path_factory.mktemp("stdin") / "piped"
        source.write_bytes(piped)
        with source.open(encoding="utf-8") as stdin, monkeypatch.context() as patched:
            patched.setattr(sys, "stdin", stdin)
            code = main([str(argument) for argument in arguments])
        return Finished(code, *capsys.readouterr())

    return run
