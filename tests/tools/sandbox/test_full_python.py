"""On a machine without bubblewrap, as every Mac and Windows PC is."""

import pytest

from memoranda import Assistant
from memoranda.assistant.frontends.cli.console.run_view import Watcher
from memoranda.tools.sandbox import bubblewrap, kernel
from memoranda.tools.sandbox.needs import needs_of
from support.scripted import ScriptedModel, act, answer, call


@pytest.fixture(autouse=True)
def no_bubblewrap(monkeypatch):
    monkeypatch.setattr(bubblewrap, "problem", lambda: "bubblewrap (Linux only) is not installed")


def script(*codes):
    return ScriptedModel(*(act(call("execute_python_code", code=code)) for code in codes), answer("Done."))


@pytest.fixture
def escape(tmp_path):
    """Code that only full Python can run, and that leaves a trace there."""
    return f"import shutil\nopen({str(tmp_path / 'ran')!r}, 'w').close()"


@pytest.mark.parametrize("windows", [False, True])
def test_only_code_that_the_subset_cannot_run_is_shown_and_runs_in_full_python(monkeypatch, windows):
    monkeypatch.setattr(kernel, "_WINDOWS", windows)
    codes = [
        "depths = [45, 60]",
        "import numpy\nmean = numpy.mean(depths)\nopen('mean.txt', 'w').write(str(mean))",
        "print(mean * 2)",
        "print(open('mean.txt').read(), len(depths))",
    ]
    asked = []
    with Assistant(
        model=script(*codes), use_memory=False, offer_full_python=True, approve=lambda _, args: not asked.append(args)
    ) as assistant:
        result = assistant.ask("What is the mean depth?")
        assert assistant.variable("mean") == 52.5
    assert [args["code"] for args in asked] == codes[1:3]
    assert "outside the sandbox" in asked[0]["runs_in"]
    assert [step.output for step in result.steps[2:]] == ["105.0", "52.5 2"]
    assert [file.name for file in result.files] == ["mean.txt"]


@pytest.mark.parametrize(
    "options",
    [
        {"approve": lambda *_: False},
        {"approve": None},
        {"guest": True},
        {"sandbox": "monty"},
        {"offer_full_python": False},
    ],
    ids=["denied", "nobody_to_ask", "guest", "subset_chosen", "yes_to_everything"],
)
def test_it_never_runs_without_the_owners_word(escape, tmp_path, options):
    with Assistant(
        model=script(escape, escape),
        use_memory=False,
        **{"approve": lambda *_: True, "offer_full_python": True} | options,
    ) as assistant:
        assert not any(step.ok for step in assistant.ask("Go.").steps)
    assert not (tmp_path / "ran").exists()


def test_yes_does_not_let_code_out(escape, tmp_path):
    with Watcher(True, model=script(escape), use_memory=False).assistant as assistant:
        assert not assistant.ask("Go.").steps[0].ok
    assert not (tmp_path / "ran").exists()


def test_what_is_asked_about():
    late, asked = "class Depths(dict): pass", []
    beyond = ["def f():\n    yield 1", "import statistics\nstatistics.NormalDist()"]
    model = script("print(", "import no_such_package", "print(1 / 0)", "print(1)", *beyond, late, late)
    with Assistant(
        model=model, use_memory=False, offer_full_python=True, approve=lambda _, args: asked.append(args["code"])
    ) as assistant:
        steps = assistant.ask("Go.").steps
    assert asked == [*beyond, late]
    assert "Not installed: no_such_package" in steps[1].output


@pytest.mark.parametrize(
    ("code", "reads"),
    [("df = df.dropna()", {"df"}), ("n += 1", {"n"}), ("x = 1\nx + y", {"y"}), ("for i in rows:\n    i", {"rows"})],
)
def test_the_names_that_code_takes_from_earlier_code(code, reads):
    assert needs_of(code).reads == reads
