"""The magics for the library and for research, in a shell in this process."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import lxml.html
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from memoranda import Assistant
from memoranda.assistant.frontends.notebook import connection
from memoranda.assistant.frontends.notebook.connection import MagicError
from memoranda.assistant.frontends.notebook.syntax import read_text, read_words
from memoranda.errors import InputError
from support.researcher import TRIALS, Researcher, add_trial, extract, fail_on
from support.review import Review
from support.scripted import ScriptedModel, answer, judging, text_of


@pytest.fixture
def model(monkeypatch):
    model = ScriptedModel()
    monkeypatch.setattr(connection, "Assistant", partial(Assistant, model=model))
    return model


@pytest.fixture
def shell(model, site, tmp_path, monkeypatch):
    for name, value in site.settings.items():
        monkeypatch.setenv(f"MEMORANDA_{name.upper()}", ",".join(value) if isinstance(value, list | tuple) else value)
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "memoranda")
    yield shell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


@pytest.fixture
def trials(memory, tmp_path):
    return [add_trial(memory, tmp_path, name, *facts) for name, facts in TRIALS.items()]


def run(shell, source):
    outcome = shell.run_cell(source)
    outcome.raise_error()
    return outcome.result


def page(shell, value):
    return lxml.html.fromstring(shell.display_formatter.format(value)[0]["text/html"])


def test_the_library_is_listed_searched_and_cited(shell, model, memory, trials, capsys):
    memory.documents.edit("cedar", title="<script>$x$</script>")
    assert [paper.key for paper in run(shell, "%library birch")] == ["birch"]
    shown = page(shell, run(shell, "%library"))
    assert "<script>$x$</script>" in shown.text_content() and len(shown.xpath("//tr")) == 4

    capsys.readouterr()
    run(shell, "%recall --in birch How many plots?")
    recalled = capsys.readouterr().out
    assert "Birch 2021, p. 2" in recalled and "Alder" not in recalled
    model.replies += [answer("120 [M1].", ("M1", "We followed 120 plots."))]
    run(shell, "%ask --in birch How many plots were followed?")
    assert "[M1] Birch 2021, p. 2" in capsys.readouterr().out and "48 plots" not in text_of(model.requests[0])


def test_a_table_is_returned_and_saved(shell, model, trials):
    model.otherwise = lambda request: extract(text_of(request))
    run(shell, 'table = %tabulate "sample size" --in review -o table.csv')
    assert sorted(shell.user_ns["table"].to_pandas()["sample size"]) == [24, 48, 120]
    assert "We followed 48 plots." in Path("table.csv").read_text()
    assert "31%" in page(shell, run(shell, "%%tabulate --in alder\nsample size\nmain result")).text_content()


def test_a_table_with_no_value_replaces_no_file(shell, model, trials):
    model.otherwise = lambda request: "Not JSON."
    Path("table.csv").write_text("mine")
    with suppress(MagicError):
        run(shell, '%tabulate "sample size" --in review -o table.csv')
    assert model.requests and Path("table.csv").read_text() == "mine"


def test_a_research_that_fails_shows_its_report_resumes_and_is_rechecked(shell, model, site, capsys):
    model.otherwise = researcher = Researcher(site)
    researcher.stages["write"]["summary"] += " $\\href{javascript:1}{x}$"
    researcher.before, line = fail_on("write"), f"%research -o report.html {researcher.topic}"
    with pytest.raises(MagicError, match="Out of quota"):
        run(shell, line)
    assert "1280 degrees" in capsys.readouterr().out

    researcher.before = fail_on()
    report = run(shell, line)
    assert report.complete and "How celadon gets its colour" in Path("report.html").read_text()
    assert sorted(researcher.started) == ["colour", "cost", "heat"]
    assert "mathjax_ignore" in page(shell, report).classes

    site.page("/heat", "Heat", "It has been withdrawn.")
    assert sorted(each.status for each in run(shell, "%recheck")) == ["changed", "present", "present"]


def test_a_plan_can_be_amended_or_called_off(shell, model, site, monkeypatch):
    model.otherwise = researcher = Researcher(site)
    replies = ["no", "cost?"]
    monkeypatch.setattr("builtins.input", lambda _: replies.pop(0))
    assert run(shell, f"%research --steer {researcher.topic}") is None
    run(shell, f"%research --steer --restart --depth quick {researcher.topic}")
    assert researcher.started == ["cost"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("%tabulate size --in absent", "absent"),
        ("%tabulate size", "which papers"),
        ("%tabulate size --in review -o table.pdf", ".xlsx"),
        ("%research --depth vast Why?", "vast"),
        ("%research -o absent/report.md Why?", "absent"),
        ("%recheck", "id of a session"),
    ],
)
def test_a_wrong_line_is_refused_before_any_call(shell, model, source, cause):
    with pytest.raises(MagicError, match=cause):
        run(shell, source)
    assert not model.requests


def test_options_may_follow_a_topic_or_columns():
    given = read_text("research", '--depth quick "What\'s new?" --in a --in "my tag" -o r.md')
    assert (given.text, given.depth, given.within, given.output) == (
        "What's new?",
        "quick",
        ["a", "my tag"],
        Path("r.md"),
    )
    assert read_text("research", "-- What does --force do?").text == "What does --force do?"
    assert read_words("tabulate", '"sample size" n --in a "main result"')[0] == ["sample size", "n", "main result"]
    with pytest.raises(InputError, match="no option --dept"):
        read_text("research", "Why? --dept quick")


def test_a_review_is_reopened_corrected_revised_and_checked(shell, model, memory, trials, capsys):
    model.otherwise, model.judge = (review := Review(memory)), judging(contradicted=["failed"])
    table, report = review.table(), review.research().report
    assert [each.id for each in (*run(shell, "%tables"), *run(shell, "%reports"))] == [table.id, report.id]
    assert "84" in run(shell, f'%tables set {table.id} alder "sample size" 84').markdown()
    assert "out of date" in page(shell, run(shell, f"%reports {report.id} --style ieee")).text_content()

    review.replies |= {"revise_plan": {"change": ["Sizes"]}, "revise": {"remove": ["Sizes"]}}
    capsys.readouterr()
    assert run(shell, f"%revise {report.id} Can it be shorter? -o report.md").version == 2
    assert "Sizes (removed)  Alder followed 48 plots." in capsys.readouterr().out and Path("report.md").exists()
    assert "Sizes" in run(shell, f"%reports {report.id} --version 1").markdown()
    for wrong in ("%revise", "%tables set x", "%reports r00000000", "%check absent.md", "%reports r --version x"):
        with pytest.raises(MagicError):
            run(shell, wrong)

    claims = run(shell, "%%check --in review\nThey followed 120 plots [@birch]. The mulch failed there [@birch].")
    assert [claim.verdict for claim in claims] == ["supported", "contradicted"]
    assert page(shell, claims).text_content().count("✓") == 1
    assert "No new paper" in page(shell, run(shell, "%revisit")).text_content()
