"""The commands that run the assistant."""

import json
import threading

import pexpect
import pytest

from support.commands import in_new_process, on_terminal
from support.papers import make_paper
from support.scripted import act, answer, call
from support.servers import KEY, GeminiServer, closed_url
from support.serving import add_fact, install_guarded_tool

FACTORIAL = call("execute_python_code", code="import math\nprint(math.factorial(15))")
HOSTILE = "\x1b]0;title\x07\x1b[2J[bold red]loud[/] &#27;[2J"


@pytest.fixture(autouse=True)
def configured(monkeypatch, model, site):
    loopback = {"MEMORANDA_SEARXNG_URL": site.url, "MEMORANDA_ALLOW_HOSTS": "127.0.0.1", "MEMORANDA_SANDBOX": "monty"}
    for name, value in (model.environment | loopback).items():
        monkeypatch.setenv(name, value)


def test_the_main_job_and_then_a_look_back_in_a_new_process_with_no_model(cli, model, monkeypatch):
    model.reply(act(FACTORIAL, call("get_current_time")), answer("It is **1307674368000**."))
    first = cli("ask", "What is 15 factorial, and what time is it?")
    assert (first.code, first.out) == (0, "It is **1307674368000**.\n")
    assert all(part in first.err for part in ("execute_python_code", "1307674368000", "60 tokens in, 24 out"))

    monkeypatch.delenv("MEMORANDA_MODEL")
    second = in_new_process("ask", "--json", "What did we discuss last time?").json
    assert set(second) == {"answer", "session", "recalled", "steps", "sources", "warnings", "usage", "files", "claims"}
    assert "15 factorial" in second["answer"]
    assert second["usage"]["requests"] == 0


def test_a_question_starts_a_session_unless_it_continues_one(cli):
    first, second = (cli("ask", "--json", "Hello").json["session"] for _ in range(2))
    assert first != second
    assert cli("ask", "--json", "-c", "Again").json["session"] == second
    assert cli("ask", "--json", "--session", first, "Again").json["session"] == first


def test_no_memory_leaves_no_home(cli, home):
    assert cli("ask", "--no-memory", "Hello").out == "Noted.\n"
    assert not home.exists()


def test_piped_input_is_attached(cli, model):
    cli("ask", "Sum this up", piped="\ufeffThe café probe is at 45 cm.".encode())
    assert "The café probe is at 45 cm." in model.questions[0]


def test_the_trace_has_the_exchange_but_not_the_key(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("MEMORANDA_MODEL")
    with GeminiServer(answer("Hello there."), {"summary": "A greeting."}) as gemini:
        for name, value in gemini.environment.items():
            monkeypatch.setenv(name, value)
        assert cli("ask", "--trace", "trace.jsonl", "Good morning").code == 0
    trace = (tmp_path / "trace.jsonl").read_text(encoding="utf-8")
    assert ("Good morning" in trace, "Hello there." in trace, KEY in trace) == (True, True, False)


def test_a_model_that_is_down_gives_one_line_and_the_question_is_kept(cli, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", closed_url())
    failed = cli("ask", "How deep is the probe?")
    assert (failed.code, failed.out, failed.err.count("\n")) == (1, "", 1)
    assert "How deep is the probe?" in cli("export").out


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["ask", " "], 1, "empty"),
        (["ask", "x" * 50_001], 1, "50,000 characters"),
        (["ask", "Read it", "--attach", "absent.pdf"], 1, "absent.pdf"),
        (["ask", "Hello", "--model", "gpt"], 1, "openai:NAME"),
        (["research", "Probes", "-o", "absent/report.md"], 1, "absent/report.md"),
        (["recheck", "absent"], 1, "absent"),
        (["ask"], 2, "QUESTION"),
        (["ask", "Hello", "-c", "--no-memory"], 2, "only one"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named_in_one_line(cli, arguments, code, cause):
    failed = cli(*arguments)
    assert (failed.code, failed.out, failed.err.count("\n")) == (code, "", 1)
    assert cause in failed.err


@pytest.mark.parametrize("question", ["a\x00b", "a\udc80b", "<|endoftext|>", "what's C++?"])
def test_odd_text_is_answered(cli, question):
    assert cli("ask", "--json", question).json["answer"] == "Noted."


def test_with_nobody_to_ask_only_yes_approves(cli, model, home):
    restarted = install_guarded_tool(home)
    for flags in ([], ["--yes"]):
        model.reply(act(call("restart", service="mail")), answer("Done."))
        assert cli("ask", *flags, "Restart mail").code == 0
        assert restarted.exists() == bool(flags)


def test_a_report_is_written_and_its_sources_rechecked(cli, model, site, tmp_path):
    claim = "Probes belong at 45 cm in orchards."
    url = site.page("/depth", "Depth", claim)
    model.reply(act(call("read_page", url=url)), answer("At 45 cm [1].", (1, claim)))
    result = cli("ask", "--json", f"How deep? See {url}").json
    assert [(source["url"], source["verified"]) for source in result["sources"]] == [(url, True)]
    site.page("/depth", "Depth", "Probes belong at 60 cm in orchards.")
    [checked] = cli("recheck", "--json", result["session"]).json
    assert (checked["url"], checked["quote"], checked["status"]) == (url, claim, "changed")

    claim = "Mulch halves evaporation."
    url = site.page("/mulch", "Mulch", claim)
    model.reply({"questions": ["Does mulch help?"]}, act(call("read_page", url=url)), answer("Yes [1].", (1, claim)))
    assert cli("research", f"Mulch, from {url}", "-o", "report.md", "--bibtex", "report.bib").code == 0
    assert claim in (tmp_path / "report.md").read_text(encoding="utf-8")
    assert url in (tmp_path / "report.bib").read_text(encoding="utf-8")


def test_a_chat_opens_with_last_time_and_obeys_its_commands(cli, memory):
    add_fact(memory, "mulch", "Does mulch change the lag?", kind="question")
    chat = cli("chat", "--json", piped=b"One \\\r\nand two\r\n\r\nThree\n/help\n/new\nFour\n/memory mulch\n")
    *results, hits = map(json.loads, chat.out.splitlines())
    assert all(part in chat.err for part in ("Last time", "Open questions", "Does mulch change the lag?", "/memory"))
    assert results[0]["session"] == results[1]["session"] != results[2]["session"]
    assert memory.turns(results[0]["session"])[0].text == "One \nand two"
    assert hits[0]["text"] == "Does mulch change the lag?"


def test_on_a_terminal_a_person_approves_and_no_text_acts(model, home, memory):
    restarted = install_guarded_tool(home)
    model.reply(act(call("restart", service=HOSTILE)) | {"thought": HOSTILE}, answer(f"{HOSTILE} finished"))
    with on_terminal("chat") as terminal:
        terminal.expect("›")
        terminal.send("Restart it\r")
        terminal.expect_exact("[y/N]")
        shown = terminal.before
        terminal.send("y\r")
        terminal.expect("tokens in")
        shown += terminal.before
        terminal.expect("›")

        model.answering.clear()
        terminal.send("And then?\r")
        terminal.expect("Thinking")
        terminal.sendintr()
        terminal.expect("(?s)Stopped.*›")
        terminal.sendeof()
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 0
    assert restarted.read_text() == HOSTILE
    assert "[bold red]loud[/]" in shown
    assert not any(control in shown for control in ("\x1b]0;", "\x07", "\x1b[2J"))
    assert memory.turns(memory.sessions()[0].id)[2].text == "And then?"


def test_on_a_terminal_a_wait_counts_down_and_the_answer_shows_as_it_is_written(model, tmp_path):
    (tmp_path / "note.md").write_text("Loam drained in 41 hours.")
    seen = threading.Event()
    false = json.dumps(answer("Fourteen hours, surely [1].", (1, "in 14 hours"))).partition(", surely")
    model.reply(model.rate_limit(2), model.streamed(false[0], lambda: seen.wait(60), "".join(false[1:])))
    model.reply(answer(f"It took 41 hours [1]. {HOSTILE}", (1, "in 41 hours")))
    with on_terminal("ask", "How long?", "--attach", "note.md", "--no-memory") as terminal:
        terminal.expect(r"Waiting for [^\r]*: 1 s")
        terminal.expect("Fourteen hours")
        seen.set()
        terminal.expect("Asking the model to mend it")
        assert "verified" not in terminal.before
        terminal.expect(pexpect.EOF)
    assert "41 hours" in terminal.before and "verified" in terminal.before
    assert not any(gone in terminal.before for gone in ("Fourteen", "\x1b]0;", "\x1b[2J"))


def test_a_question_is_kept_to_chosen_papers_and_cites_author_year_and_page(cli, model, memory, tmp_path):
    (tmp_path / "soil.pdf").write_bytes(make_paper("Drainage of Orchard Soils", "An opening.", "Clay took 123 hours."))
    [key] = memory.import_file(tmp_path / "soil.pdf", embed=False, tags=["review"]).documents
    page = next(page.number for page in memory.documents.read(key).pages if "Clay" in page.text)
    model.reply(act(call("read_document", key=key)), answer("123 hours [1].", (1, "Clay took 123 hours")))
    assert f"verified  Soler 2021, p. {page}" in cli("ask", "How long does clay take?", "--in", "review").out
    for command in ["ask", "Why?"], ["chat"]:
        refused = cli(*command, "--in", "reviews")
        assert refused.code == 1 and "Did you mean review?" in refused.err


def test_files_are_listed_and_copied_out_even_if_the_model_then_fails(cli, model, tmp_path):
    model.reply(act(call("write_file", path="notes.md", text="One")), answer("Saved."))
    assert "File: notes.md  3 bytes" in cli("ask", "Save it", "--out", "out").out
    model.reply(act(call("write_file", path="notes.md", text="Two")), model.error(401))
    failed = cli("ask", "Save another", "--out", "out")
    assert failed.code == 1 and "File: notes.md" in failed.err
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {
        "notes.md": "One",
        "notes-2.md": "Two",
    }
    assert cli("ask", "Save it", "--out", "out/notes.md").code == 1
