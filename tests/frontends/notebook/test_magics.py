"""The magics in a real kernel, with the real OpenAI client against a loopback model."""

import re
import subprocess
import sys
import threading
from collections import deque
from pathlib import Path

import lxml.html
import pytest

from memoranda import Memory
from memoranda.assistant.context.layers import prompt
from memoranda.assistant.events import Result, Step, Usage
from memoranda.assistant.frontends.notebook.cards import hits_card, result_card
from memoranda.assistant.frontends.notebook.syntax import Given, read_ask
from memoranda.errors import InputError
from memoranda.memory.types import Hit, Hits
from support.kernel import Kernel
from support.scripted import act, answer, call
from support.servers import OpenAIServer, Response

HOSTILE = "<script>alert(1)</script> ![x](http://127.0.0.1:9/x.png) $\\href{javascript:1}{x}$ \x1b[2J\x1b]0;t\x07"


class Model(OpenAIServer):
    """Reflection takes nothing from the script."""

    def __init__(self):
        super().__init__(default=self._next)
        self.script, self.prompts = deque(), []

    def _next(self, request):
        messages = request.body["messages"]
        if prompt("reflect") in messages[0]["content"]:
            return {"summary": "A short conversation."}
        self.prompts.append("\n".join(str(message["content"]) for message in messages))
        return self.script.popleft() if self.script else answer("Noted.")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Model() as model, Kernel(tmp_path_factory.mktemp("kernel"), **model.environment) as kernel:
        yield model, kernel


@pytest.fixture
def model(running):
    running[0].script.clear()
    running[0].prompts.clear()
    return running[0]


@pytest.fixture
def kernel(running, model, home):
    assert running[1].run(f"%load_ext memoranda\n%env MEMORANDA_HOME={home}").error is None
    return running[1]


def said(memory, role="user"):
    sessions = reversed(memory.sessions(kind=None))
    return [turn.text for session in sessions for turn in memory.turns(session.id) if turn.role == role]


def test_questions_arrive_as_typed(kernel, memory):
    lines = ["What is pi?", "Is $x, or {x}, or ${x} it??", "What's \"this (thing?", "-5 # squared = %d?", "Say '''?"]
    body = ">>> x = 1\n... what's {x} in $x?"
    kernel.run("x = 'expanded'")
    cells = [*(f"%ask {line}" for line in lines), f"%%ask\n{body}\n", "if x:\n    %ask Indented?"]
    assert [kernel.run(cell).error for cell in cells] == [None] * len(cells)
    assert said(memory) == [*lines, body, "Indented?"]
    assert len(memory.sessions()) == 1


def test_other_python_is_left_alone(kernel):
    assert kernel.run('print("""\n%ask Why?\n""")').printed == "\n%ask Why?\n\n"
    assert "pinfo" in kernel.run("get_ipython().transform_cell('len?')").text


def test_a_note_is_recalled_with_no_model(kernel, model, memory):
    kernel.run("%remember The probe's depth is {45} cm, isn't it?")
    assert said(memory) == ["The probe's depth is {45} cm, isn't it?"]
    cell = kernel.run("%recall How deep is the probe?")
    assert "{45} cm" in cell.text and "{45} cm" in cell.html
    assert not model.prompts


def test_recall_finds_this_conversation_but_it_is_not_last_time(kernel):
    kernel.run("%ask Do swifts sleep?")
    kernel.run("%ask --new Do bats sleep?")
    assert "Do bats sleep?" in kernel.run("%recall bats").text
    last_time = kernel.run("%recall last time").text
    assert "Do swifts sleep?" in last_time and "bats" not in last_time


def test_a_plot_is_shown_outside_the_folds():
    step = Step(1, "", "execute_python_code", {"code": "plot()"}, "", ok=True, seconds=0, images=["cG5n"])
    page = lxml.html.fromstring(result_card(Result("Drawn.", "s", [], [step], [], [], Usage())))
    assert page.xpath("//img[not(ancestor::details)]/@src") == ["data:image/png;base64,cG5n"]


def test_all_but_the_best_hits_are_folded():
    hits = Hits(Hit(str(rank), f"Probe {rank}", "user", "user", "s", None, None) for rank in range(7))
    page = lxml.html.fromstring(hits_card(hits))
    assert re.findall(r"Probe (\d)", page.text_content()) == list("0123456")
    assert re.findall(r"Probe (\d)", page.find("details").text_content()) == ["5", "6"]
    assert "date unknown" in page.text_content()


def test_steps_show_before_the_answer_and_recall_is_folded(kernel, model):
    kernel.run("%remember The probe is at 45 cm.")
    model.script += [act(call("get_current_time")), answer("At **45 cm** [M1].", ("M1", "at 45 cm"))]
    cell = kernel.run("%ask How deep is the probe?")
    early = [frame["text/plain"] for frame in cell.frames if "**45 cm**" not in frame["text/plain"]]
    assert any("get_current_time()…" in text for text in early)
    assert any("✓ get_current_time()" in text for text in early)
    page = lxml.html.fromstring(cell.html)
    assert page.xpath("//strong/text()") == ["45 cm"]
    assert "The probe is at 45 cm." in page.xpath("//details[not(@open)]")[0].text_content()
    assert "verified: “at 45 cm”" in cell.text and "✓ verified" not in cell.text


def test_the_answer_shows_while_the_model_is_still_writing(kernel, model):
    shown = threading.Event()
    pieces = '{"thought": "", "final_answer": "Swifts ', "sleep ", "aloft ", lambda: shown.wait(60), 'at night."}'
    model.script += [model.streamed(*pieces)]
    cell = kernel.run("%ask Do swifts sleep?", on_frame=lambda frame: "aloft" in frame["text/plain"] and shown.set())
    assert "at night" not in next(frame["text/plain"] for frame in cell.frames if "aloft" in frame["text/plain"])
    assert cell.text.count("Swifts sleep aloft at night.") == 1


def test_text_stays_text(kernel, model):
    kernel.run(f"%remember probe {HOSTILE}")
    model.script += [act(call(HOSTILE, query=HOSTILE)) | {"plan": [HOSTILE]}, answer(f"{HOSTILE} [1]", (1, HOSTILE))]
    model.script += [model.script[-1]]
    frames = [*kernel.run("%ask What of the probe script?").frames[1:], *kernel.run("%recall probe").frames]
    for frame in frames:
        assert not re.search("[\x1b\x07]", "".join(frame.values()))
        assert "$" not in frame["text/html"]
        assert not lxml.html.fromstring(frame["text/html"]).xpath("//script | //img")
    assert all("<script>alert(1)</script>" in lxml.html.fromstring(f["text/html"]).text_content() for f in frames[-2:])


def test_code_gets_a_copy_and_is_offered_unrun(kernel, model, memory):
    kernel.run("import pandas as pd; df = pd.DataFrame({'depth': range(50_000)}); seen = [1]")
    code = "seen.append(2); made = 1; print(len(df))"
    model.script += [act(call("execute_python_code", code=code)), answer("Counted.")]
    cell = kernel.run("%%ask --with df seen --code\nHow many rows?")
    assert "50,000 rows" in model.prompts[0] and "49999" not in model.prompts[0]
    assert "50000" in model.prompts[1]
    assert cell.offered[0].endswith(f"\n{code}")
    assert kernel.run("seen, 'made' in globals()").text == "([1], False)"
    assert said(memory) == ["How many rows?"]


def test_a_variable_is_handed_back_and_a_file_is_listed_and_copied(kernel, model, tmp_path):
    kernel.run("depths = [45, 60]; total = 'mine'")
    code = "total = sum(depths); open('<b>.txt', 'w').write(str(total))"
    model.script += [act(call("execute_python_code", code=code)), answer("Summed.")]
    cell = kernel.run(f"%%ask --with depths --get total --out {tmp_path}/out\nSum them.")
    assert "leaves the result in: total" in model.prompts[0] and "total is now an int" in cell.printed
    assert kernel.run("total").text == (tmp_path / "out/<b>.txt").read_text() == "105"
    for shown in (cell, kernel.run("%files")):
        assert "<b>.txt" in lxml.html.fromstring(shown.html).text_content() and "3 bytes" in shown.text

    kernel.run("total = 'mine'")
    assert "Can't hand back absent" in kernel.run("%ask --get total,absent Again.").error[0]
    assert kernel.run("total").text == "'mine'"


def test_code_in_the_answer_is_offered(kernel, model):
    model.script += [answer("Try:\n```python\nprint(1)\n```\nor\n```sh\nls\n```")]
    assert kernel.run("%ask --code How?").offered[0].splitlines()[1:] == ["print(1)"]


def test_the_last_error_is_shown_only_on_request(kernel, model):
    kernel.run("{'a': 1}['absent_key']")
    kernel.run("%ask Hello")
    kernel.run("%ask --with nothing Why?")
    kernel.run("%ask --error Why?")
    assert "absent_key" not in model.prompts[0]
    assert "KeyError: 'absent_key'" in model.prompts[1]


def test_an_interrupt_and_a_restart_lose_nothing(kernel, model, home):
    model.script += [act(call("get_current_time")), Response(delay=600)]
    cell = kernel.run("%ask When do the swifts return?", interrupt_when=lambda: len(model.prompts) == 2)
    assert len(cell.error) == 1 and cell.error[0].startswith("Interrupted.")
    assert "✓ get_current_time()" in cell.text and "Thinking" not in cell.text

    kernel.restart()
    assert kernel.run(f"%load_ext memoranda\n%env MEMORANDA_HOME={home}\n%ask -c Go on.").error is None
    with Memory(home) as memory:
        [session] = memory.sessions()
        turns = memory.turns(session.id)
        assert [turn.text for turn in turns] == ["When do the swifts return?", "Go on.", "Noted."]
        assert turns[0].details["steps"][0]["name"] == "get_current_time"
        kernel.run("%ask --new Another matter.")
        kernel.run(f"%ask --session {session.id} Back again.")
        assert [each.turns for each in memory.sessions()] == [5, 2]


@pytest.mark.parametrize(("typing", "allowed"), [("y", True), ("", False), (None, False)])
def test_approval_is_asked_of_whoever_is_there(kernel, model, home, typing, allowed):
    (home / "tools").mkdir(parents=True)
    (home / "tools" / "touch.py").write_text(
        "from pathlib import Path\nfrom memoranda import tool\n"
        "@tool(confirm=True)\ndef touch(path: str) -> None:\n    'Make a file.'\n    Path(path).touch()\n"
    )
    model.script += [act(call("touch", path=str(home / "made")))]
    cell = kernel.run("%ask Make it.", typing=typing)
    assert cell.error is None and str(home / "made") in cell.printed
    assert (home / "made").exists() == allowed


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("%ask", "empty"),
        ("%recall", "empty"),
        ("%remember", "empty"),
        ("%ask --with absent Why?", "'absent'"),
        ("%ask --wiht df Why?", "no option --wiht"),
        ("%ask --get a.b Why?", "'a.b'"),
        ("%ask --in absent Why?", "absent"),
        ("%files absent", "absent"),
        ("%ask --attach absent.pdf Why?", "no such file"),
        ("%ask Is the key right?", "key"),
    ],
)
def test_an_expected_failure_is_one_line(kernel, model, source, cause):
    model.script += [model.error(401, "Incorrect API key.")]
    [line] = kernel.run(source).error
    assert cause in line and "\n" not in line


def test_a_terminal_gets_each_line_once(model, monkeypatch, tmp_path):
    for name, value in (model.environment | {"IPYTHONDIR": str(tmp_path / "ipython")}).items():
        monkeypatch.setenv(name, value)
    model.script += [act(call("get_current_time")), answer("Late.\x1b[2J")]
    command = [sys.executable, "-m", "IPython", "--colors=nocolor", "--ext=memoranda", "-c", "%ask What time is it?"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.count("get_current_time") == printed.count("Late.") == 1
    assert "\x1b[2J" not in printed


@pytest.mark.parametrize(
    ("line", "cell", "expected"),
    [
        ("--with a, b --with=c Is it --new?", None, Given("Is it --new?", names=["a", "b", "c"])),
        ("--with a b --code", "Why?\n", Given("Why?", names=["a", "b"], code=True)),
        ("-c --attach 'my file.csv' Sum it", None, Given("Sum it", files=[Path("my file.csv")], latest=True)),
        ("-- --force does what?", None, Given("--force does what?")),
        ("Explain:", "  indented\n", Given("Explain:\n  indented")),
    ],
)
def test_options_come_first(line, cell, expected):
    assert read_ask(line, cell) == expected


@pytest.mark.parametrize("line", ["--with", "--session --new Why?", "--new -c Why?"])
def test_wrong_options_are_refused(line):
    with pytest.raises(InputError):
        read_ask(line)
