"""`research` and `tabulate`, and the notebook that does both, against a model on loopback."""

import os
import re
import signal
from pathlib import Path

import docx
import nbformat
import pexpect
import pytest
from nbclient import NotebookClient

from memoranda.assistant.context.layers import prompt
from memoranda.assistant.frontends.cli.console.steering import amended
from memoranda.assistant.models.protocol import Message, Request
from memoranda.errors import InputError, ModelError
from support.commands import on_terminal
from support.researcher import COLUMNS, TRIALS, Researcher, add_trial, extract, fail_on
from support.review import Review
from support.scripted import asks_for_verdicts, judging, text_of
from support.servers import OpenAIServer

NOTEBOOK = Path(__file__).parents[3] / "notebooks" / "4_from_papers_to_a_report.ipynb"


class Served(OpenAIServer):
    """Answers with `script(request)`."""

    script = None

    def __init__(self):
        super().__init__(default=self._scripted)

    def _scripted(self, request):
        system, *messages = request.body["messages"]
        if system["content"] == prompt("reflect"):
            return {"summary": "A research."}
        asked = Request(system["content"], [Message("user", str(each["content"])) for each in messages])
        try:
            reply = (judging() if asks_for_verdicts(asked) else self.script)(asked)
        except ModelError as error:
            return self.error(402, str(error))
        return reply


@pytest.fixture
def served(monkeypatch):
    with Served() as server:
        monkeypatch.setenv("MEMORANDA_MODEL", "openai:any")
        monkeypatch.setenv("OPENAI_BASE_URL", server.settings["openai_base_url"])
        monkeypatch.setenv("MEMORANDA_ALLOW_HOSTS", "127.0.0.1")
        monkeypatch.setenv("MEMORANDA_SANDBOX", "monty")
        yield server


@pytest.fixture
def researcher(served, site):
    served.script = Researcher(site)
    return served.script


def test_a_quota_leaves_a_report_and_the_same_command_finishes_it(cli, researcher, tmp_path):
    command = ["research", researcher.topic, "-o", "report.docx", "--bibtex", "report.bib", "--depth", "quick"]

    def written():
        return "\n".join(paragraph.text for paragraph in docx.Document(tmp_path / "report.docx").paragraphs)

    researcher.before = fail_on("heat", "write")
    stopped = cli(*command)
    assert (stopped.code, stopped.out) == (1, "")
    assert all(part in stopped.err for part in ("1. heat?", "At most 10 model calls", "run the same command again"))
    assert all(part in written() for part in ("Not answered: heat?", "Iron turns it green."))

    researcher.before = fail_on()
    result = cli(*command, "--json").json
    assert (result["report"]["complete"], len(result["sources"])) == (True, 2)
    assert "Not answered" not in written()
    assert (tmp_path / "report.bib").read_text(encoding="utf-8").count("@") == 2

    researcher.before = fail_on("heat", "colour")
    assert (cli(*command).code, "Not answered" in written()) == (1, False)


def test_on_a_terminal_the_plan_is_amended_and_ctrl_c_leaves_a_report(served, researcher, tmp_path):
    with on_terminal("research", researcher.topic, "-o", "report.html") as terminal:
        researcher.before = lambda name: name == "gaps" and (terminal.sendintr(), served.closing.wait(60))
        for line in ("-1", "cost?", ""):
            terminal.expect_exact("[Y/n]")
            terminal.sendline(line)
        terminal.expect(pexpect.EOF)
    assert (terminal.exitstatus, sorted(researcher.started)) == (130, ["colour", "cost"])
    assert "Feldspar is cheap." in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_sigterm_leaves_a_report_too(cli, served, researcher):
    def terminate(name):
        if name == "gaps":
            assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL  # or it would end the tests
            os.kill(os.getpid(), signal.SIGTERM)
            served.closing.wait(60)

    researcher.before = terminate
    stopped = cli("research", researcher.topic)
    assert (stopped.code, "Iron turns it green." in stopped.out) == (130, True)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_typed_line_amends_the_questions():
    lines = {"-1, 3": ["b"], "2: x?": ["a", "x?", "c"], "3 kilns?": ["a", "b", "c", "3 kilns?"]}
    assert {line: amended(["a", "b", "c"], line) for line in lines} == lines
    for wrong in ("-4", "0: x", "2"):
        with pytest.raises(InputError):
            amended(["a", "b", "c"], wrong)


def test_tabulate(cli, served, memory, tmp_path):
    for name, trial in TRIALS.items():
        add_trial(memory, tmp_path, name, *trial)
    served.script = lambda request: fail_on(True)("Cedar" in text_of(request)) or extract(text_of(request))
    for wrong in (["--in", "reviw"], ["--in", "review", "-o", "table.pdf"], ["--in", "review", "-o", "absent/t.csv"]):
        assert cli("tabulate", "sample size", *wrong).code == 1
    assert (cli("tabulate", "sample size").code, served.requests) == (2, [])

    assert cli("tabulate", *COLUMNS, "--in", "review", "-o", "table.csv").code == 1
    assert "alder,Alder 2019,48,We followed 48 plots.,2,True" in (tmp_path / "table.csv").read_text(encoding="utf-8")
    served.script = lambda request: extract(text_of(request))
    rows = {row["key"]: row["cells"] for row in cli("tabulate", *COLUMNS, "--in", "review", "--json").json}
    assert rows["cedar"]["sample size"] == {
        "value": "24",
        "quote": "We followed 24 plots.",
        "page": 2,
        "verified": True,
        "note": None,
        "figure": False,
        "verdict": "supported",
        "reason": "",
        "quotes": [{"quote": "We followed 24 plots.", "page": 2}],
        "number": None,
        "by": "model",
        "removed": False,
    }
    assert len(served.requests) == 4 + 3  # and the judge's


def test_a_review_is_corrected_and_revised_by_command(cli, served, memory, tmp_path):
    for name in ("Alder", "Birch"):
        add_trial(memory, tmp_path, name, *TRIALS[name])
    served.script = review = Review(memory)
    review.table(), review.research()
    [table], [report] = cli("tables", "--json").json, cli("reports", "--json").json
    assert (table["columns"], report["title"], report["version"]) == (list(COLUMNS), "Mulch and water", 1)
    for wrong in (
        ["tables", "set", table["id"], "alder", "size", "1"],
        ["tables", report["id"]],
        ["revise", table["id"], "Shorter."],
        ["revise", report["id"], "Shorter.", "--style", "vancuver"],
        ["research", "Mulch", "--style", "vancuver"],
    ):
        assert cli(*wrong).code == 1
    assert (cli("reports", "-o", "x.md").code, served.requests) == (2, [])

    assert report["id"] in cli("tables", "set", table["id"], "alder", "sample size", "-84").err
    assert cli("tables", table["id"], "--json").json[0]["cells"]["sample size"]["value"] == "-84"
    stale = cli("reports", report["id"])
    assert "out of date" in stale.out and "(Birch, 2021, p. 3)" in stale.out and "Sizes: “Alder" in stale.err

    review.replies |= {"revise_plan": {"change": ["Sizes"]}, "revise": {"remove": ["Sizes"]}}
    revised = cli("revise", report["id"], "Shorter.", "-o", "report.tex")
    assert "Removed: Sizes\n  - Alder followed 48 plots." in revised.out
    assert "{alder," in (tmp_path / "report.bib").read_text(encoding="utf-8")
    assert cli("reports", report["id"], "--changes").out == revised.out
    assert "48 plots" in cli("reports", report["id"], "--version", "1", "--json").json["answer"]


def test_the_notebook_does_a_whole_review(served, home):
    def row(text):
        found = [re.search(pattern, text) for pattern in (r"(\d+) plots of \w+", r"reduced evaporation by (\d+)%")]
        return {"cells": [{"quote": each[0], "value": each[1]} for each in found]}

    served.script = review = Review(None)
    sizes = {"heading": "Sizes", "text": "Alder had 48 plots {48 plots}."}
    review.replies |= {"tabulate": row, "write": {"summary": "Up to 31% {by 31%}.", "sections": [sizes]}}
    review.replies["revise_plan"] = {"change": ["Sizes"]}
    review.replies["revise"] = {"sections": [sizes | {"text": "Alder had 46 {: 46}, and Cedar 24 {24 plots}."}]}
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": NOTEBOOK.parent}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
    expected = ["| Birch 2021 | 120 ✓ | 18 ✓ |", "was corrected to 46", "<Figure", "+ Alder had 46, and Cedar 24."]
    expected += ["{alder2019straw,", "'Mulch trials', 2"]
    assert [text for text in expected if text not in shown] == []
    assert not home.exists()
