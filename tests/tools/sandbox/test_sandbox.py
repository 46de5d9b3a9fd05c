"""What every interpreter does alike, what Monty does, and which one is chosen."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pandas
import psutil
import pytest

from memoranda.errors import ToolError
from memoranda.settings import load_settings
from memoranda.tools.builtin.execute_python_code import execute_python_code
from memoranda.tools.sandbox import bubblewrap
from memoranda.tools.sandbox.interpreter import Limits
from memoranda.tools.sandbox.sandbox import Sandbox, open_sandbox, sandbox_status

SMALL = Limits(seconds=0.5, memory_bytes=50 * 2**20, printed_characters=100_000)
SPIN = "for _ in range(10**9): pass"


@pytest.fixture(scope="module", params=["monty", "bubblewrap", "unconfined"])
def sandbox(request, tmp_path_factory):
    if request.param == "bubblewrap" and bubblewrap.problem():
        pytest.skip(bubblewrap.problem())
    with closing(open_sandbox(load_settings(home=tmp_path_factory.mktemp("home"), sandbox=request.param))) as opened:
        yield opened


@pytest.fixture
def monty():
    with closing(Sandbox(load_settings(sandbox="monty"), SMALL)) as opened:
        yield opened


def test_state_outlives_the_thread_that_made_it(sandbox):
    first = threading.Thread(target=sandbox.run, args=["import math\nn = math.factorial(15)"])
    first.start()
    first.join()
    assert sandbox.run("print('15! 是', end='')\nn").text == "15! 是\n1307674368000"


def test_an_error_keeps_the_output_and_the_state(sandbox):
    with pytest.raises(ToolError, match=r"(?s)^before\n.*ZeroDivisionError") as raised:
        sandbox.run("kept = 1\nprint('before')\n1 / 0")
    assert "\x1b" not in str(raised.value)
    with pytest.raises(ToolError, match="SyntaxError"):
        sandbox.run("def (")
    assert sandbox.run("kept").text == "1"


def test_silence_is_explained(sandbox):
    assert sandbox.run("quiet = 1").text == "The code ran and printed nothing."


def test_long_output_keeps_both_ends(sandbox):
    text = sandbox.run("print('start', 'x' * 100_000, 'end')").text
    assert (text[:5], text[-3:]) == ("start", "end")
    assert "[90,011 characters left out]" in text


def test_files_and_variables_can_be_added_later_and_are_copies(sandbox, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "soil.csv").write_text(folder)
    depths = [45]
    sandbox.run("earlier = 1")
    sandbox.add([tmp_path / "a/soil.csv", tmp_path / "b/soil.csv"], {"depths": depths})
    code = "depths.append(earlier)\ndepths, open('soil.csv').read(), open('soil-2.csv').read()"
    assert sandbox.run(code).text == "([45, 1], 'a', 'b')"
    assert depths == [45]
    assert "soil.csv, soil-2.csv (which is " in execute_python_code(sandbox).description


def test_what_cannot_be_copied_is_named_and_the_rest_arrives(sandbox, tmp_path):
    sandbox.add([tmp_path / "absent.csv"], {"lock": threading.Lock(), "depth": 45})
    file, variable, value = sandbox.run("depth").text.splitlines()
    assert file.startswith("[absent.csv could not be copied in")
    assert variable.startswith("[lock could not be copied in")
    assert value == "45"


def test_only_unconfined_code_needs_approval(sandbox):
    python = execute_python_code(sandbox)
    assert python.needs_approval({"code": "1"}) == (sandbox.name == "unconfined")
    assert python.side_effects


def test_closing_ends_a_running_call_and_its_processes(sandbox):
    sandbox.run("1")
    processes = psutil.Process().children(recursive=True)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(sandbox.run, SPIN)
        while sandbox._running.acquire(blocking=False):  # until the call has begun
            sandbox._running.release()
            wait([call], timeout=0.01)
        sandbox.close()
    with pytest.raises(ToolError, match=r"crashed|ended with"):
        call.result()
    assert not all(process.is_running() for process in processes)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (SPIN, "timed out"),
        ("big = 'x' * 10**8", "out of memory"),
        ("for _ in range(10**4): print('x' * 1000)", "printing too much"),
    ],
)
def test_monty_starts_afresh_after_a_limit(monty, code, reason):
    monty.add(variables={"given": 2})
    monty.run("made = 1")
    with pytest.raises(ToolError, match=f"{reason}.*starts afresh"):
        monty.run(code)
    assert monty.run("given").text == "2"
    with pytest.raises(ToolError, match="NameError"):
        monty.run("made")


def test_monty_reaches_nothing_outside(monty, tmp_path):
    (tmp_path / "diary.txt").write_text("private")
    (tmp_path / "soil.csv").write_text("45")
    called = []
    monty.add([tmp_path / "soil.csv"], {"hooks": [lambda: called.append(1)]})
    for code in ("hooks[0]()", f"open('{tmp_path}/diary.txt').read()", "open('soil.csv', 'w')", "import socket"):
        with pytest.raises(ToolError, match=r"NameError|PermissionError|ModuleNotFoundError"):
            monty.run(code)
    assert called == []


@pytest.mark.parametrize(
    "change", ["open('a.csv', 'w')", "open('a.csv', 'a').write('0')", "a.unlink()", "a.rename('b')", "b.rename(a)"]
)
def test_monty_lists_and_reads_an_attachment_but_cannot_change_it(monty, tmp_path, change):
    (tmp_path / "a.csv").write_text("45")
    monty.add([tmp_path / "a.csv"])
    with pytest.raises(ToolError, match="read-only"):
        monty.run(f"from pathlib import Path\na, b = Path('a.csv'), Path('b')\nb.write_text('60')\n{change}")
    seen = "'a.csv' in [each.name for each in Path('.').iterdir()], a.stat().st_size, a.read_text()"
    assert monty.run(seen).text == "(True, 2, '45')"


def test_monty_is_given_a_table_as_rows_and_the_model_is_told(monty):
    monty.add(variables={"df": pandas.DataFrame({"cm": [45, 60], "at": pandas.to_datetime(["2026-03-02"] * 2)})})
    assert monty.run("[row['cm'] for row in df], df[0]['at'].year").text == "([45, 60], 2026)"
    assert "no NumPy, pandas" in execute_python_code(monty).description


def test_monty_has_the_modules_that_the_model_is_told_of(monty):
    promised = execute_python_code(monty).description.partition("Python with ")[2].partition(", but")[0]
    assert monty.run(f"import {promised.replace(' and', ',')}\nmath.isqrt(49)").text == "7"


@pytest.mark.parametrize(
    ("script", "reason"),
    [(None, "not installed"), ("#!/bin/sh\necho 'bwrap: No permissions' >&2\nexit 1", "bwrap: No permissions")],
)
def test_without_a_working_bubblewrap(tmp_path, monkeypatch, script, reason):
    if script:
        (tmp_path / "bwrap").write_text(script)
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(bubblewrap, "problem", bubblewrap.problem.__wrapped__)
    name, explanation = sandbox_status(load_settings())
    assert name == "monty"
    assert reason in explanation
    with closing(open_sandbox(load_settings(sandbox="bubblewrap"))) as insisted, pytest.raises(ToolError, match=reason):
        insisted.run("1")
