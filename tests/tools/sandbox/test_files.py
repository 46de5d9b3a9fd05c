"""What code writes is kept, and only that, whichever interpreter runs it."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import count

import numpy
import pandas
import psutil
import pytest

from memoranda.errors import ToolError
from memoranda.files import file
from memoranda.settings import load_settings
from memoranda.tools.sandbox import bubblewrap
from memoranda.tools.sandbox.decode import from_json
from memoranda.tools.sandbox.encode import as_json
from memoranda.tools.sandbox.sandbox import open_sandbox
from memoranda.tools.workspace.attached import Attached

KINDS = ["monty", "bubblewrap", "unconfined"]
_numbers = count()


@pytest.fixture(scope="module", params=KINDS)
def opened(request, tmp_path_factory):
    if request.param == "bubblewrap" and bubblewrap.problem():
        pytest.skip(bubblewrap.problem())
    with closing(open_sandbox(load_settings(home=tmp_path_factory.mktemp("home"), sandbox=request.param))) as opened:
        yield opened


@pytest.fixture
def sandbox(opened, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.getbasetemp()))
    for each in opened.workspace.files():
        opened.workspace.remove(each)
    opened.workspace.begin(f"t{next(_numbers)}")
    return opened


@pytest.fixture
def kernel(sandbox):
    if sandbox.name == "monty":
        pytest.skip("Monty has no such modules")
    return sandbox


def kept(sandbox):
    return {each.name: each.path.read_bytes() for each in sandbox.workspace.files()}


def put(name, text, mode="w"):
    return f"with open({name!r}, {mode!r}) as f:\n    f.write({text})\n"


def test_files_are_kept_changed_moved_and_deleted(sandbox):
    made = sandbox.run("from pathlib import Path\nPath('out').mkdir(exist_ok=True)\n" + put("out/土.csv", "'45'"))
    assert "[Saved in the workspace: out/土.csv (2 bytes).]" in made.text
    sandbox.run(put("out/土.csv", "'60'"))
    assert kept(sandbox) == {"out/土.csv": b"60"}
    assert "Saved" not in sandbox.run("open('out/土.csv').read()").text
    sandbox.run("Path('out/土.csv').rename('soil.csv')")
    assert kept(sandbox) == {"soil.csv": b"60"}


def test_code_and_write_file_see_one_workspace(sandbox):
    sandbox.run("1")
    sandbox.workspace.save("notes/a.txt", b"45")
    sandbox.run(put("notes/a.txt", "' cm'", "a"))
    assert kept(sandbox) == {"notes/a.txt": b"45 cm"}
    sandbox.workspace.remove(*sandbox.workspace.files())
    with pytest.raises(ToolError, match="FileNotFoundError"):
        sandbox.run("open('notes/a.txt')")


def test_a_table_is_written_a_row_at_a_time(sandbox):
    rows = "with open('t.csv', 'w', newline='') as f:\n    csv.writer(f).writerows([n, 'é'] for n in range(3000))\n"
    assert sandbox.run(f"import csv\n{rows}len(open('t.csv').read().splitlines())").text.startswith("3000")
    assert kept(sandbox)["t.csv"].decode() == "".join(f"{n},é\r\n" for n in range(3000))


def test_a_file_outlasts_an_error(sandbox):
    with pytest.raises(ToolError, match=r"(?s)Saved in the workspace: a\.txt.*ZeroDivisionError"):
        sandbox.run(put("a.txt", "'45'") + "1 / 0")
    assert kept(sandbox) == {"a.txt": b"45"}


def test_the_quota_refuses_a_file_and_keeps_its_last_version(sandbox, monkeypatch):
    monkeypatch.setattr(file, "QUOTA_BYTES", 1000)
    monkeypatch.setattr(file, "QUOTA_FILES", 2)
    sandbox.run(put("a.txt", "'45'"))
    with pytest.raises(ToolError, match=r"a\.txt was not saved.*quota of 1 kB"):
        sandbox.run(put("a.txt", "'x' * 1001") + put("b.txt", "'60'"))
    with pytest.raises(ToolError, match="quota is 2 files"):
        sandbox.run(put("c.txt", "'75'"))
    assert kept(sandbox) == {"a.txt": b"45", "b.txt": b"60"}
    assert sandbox.run("open('a.txt').read()").text == "'45'"


def test_attachments_and_hidden_files_are_not_kept(sandbox, tmp_path):
    (tmp_path / "given.csv").write_text("45")
    sandbox.add([tmp_path / "given.csv"])
    sandbox.run(put(".env", "'KEY=1'") + put("copy.csv", "open('given.csv').read()"))
    sandbox.workspace.attached = Attached()
    assert kept(sandbox) == {"copy.csv": b"45"}


def test_links_and_pipes_are_not_followed(kernel, tmp_path):
    (tmp_path / "diary.txt").write_text("private")
    links = f"os.symlink('{tmp_path}/diary.txt', 'link.txt'); os.symlink('{tmp_path}', 'folder'); os.mkfifo('pipe')"
    with pytest.raises(ToolError, match=r"link\.txt was not saved: only regular files"):
        kernel.run(f"import os\n{links}")
    assert kept(kernel) == {}
    kernel.workspace.save("link.txt", b"45")
    kernel.workspace.save("folder/diary.txt", b"45")
    assert "folder/diary.txt could not be copied in" in kernel.run("1").text
    assert (tmp_path / "diary.txt").read_text() == "private"
    assert set(kept(kernel)) == {"link.txt", "folder/diary.txt"}


def test_a_sparse_file_is_refused_unread(kernel):
    with pytest.raises(ToolError, match="it has 1000 GB"):
        kernel.run("open('hollow', 'w').truncate(10**12)")


def test_a_variable_is_handed_back_as_data(sandbox):
    sandbox.run("from datetime import date\nfound = {'cm': [45, 60.5], (1, 2): date(2026, 3, 2)}\ndef made(): pass")
    assert sandbox.fetch("found") == {"cm": [45, 60.5], (1, 2): date(2026, 3, 2)}
    for name in ("absent", "made", "1 + 1"):
        with pytest.raises(ToolError, match="Can't hand back"):
            sandbox.fetch(name)


def test_an_object_that_would_run_code_when_unpickled_stays_inside(kernel, tmp_path):
    kernel.run(f"class Trap:\n    def __reduce__(self): return open, ('{tmp_path}/sprung', 'w')\ntrap = [Trap()]")
    with pytest.raises(ToolError, match="not a Trap"):
        kernel.fetch("trap")
    assert not (tmp_path / "sprung").exists()


def test_a_file_outlasts_a_crash(kernel):
    with pytest.raises(ToolError, match="starts afresh"):
        kernel.run(put("a.txt", "'45'") + "import os\nos._exit(1)")
    assert kept(kernel) == {"a.txt": b"45"}


def test_a_table_comes_back_with_its_types():
    days = pandas.date_range("2026-03-02", periods=3)
    table = pandas.DataFrame(
        {
            "plot": ["007", None, "=1"],
            "cm": numpy.array([45, 60, 75], "int16"),
            "wet": [0.1 + 0.2, float("nan"), float("inf")],
            "count": pandas.array([1, None, 2**62], "Int64"),
            "at": days.tz_localize("Europe/Madrid").insert(0, pandas.NaT)[:3],
            "since": days - days[0],
            "month": days.to_period("M"),
            "band": pandas.cut([45, 60, 75], [0, 50, 100]),
            "soil": pandas.Categorical(["clay", "loam", None], ["loam", "clay"], ordered=True),
            "ok": [True, False, True],
        }
    )
    grouped = table.groupby(["ok", "band"], observed=True)[["cm", "wet"]].agg(["min", "max"])
    for each in (table, grouped, table.set_index("at"), table[[]], table[:0], table[["cm", "cm"]]):
        pandas.testing.assert_frame_equal(from_json(as_json(each)), each, check_exact=True)
    pandas.testing.assert_series_equal(from_json(as_json(table.cm)), table.cm)


def test_other_values_come_back():
    values = [None, b"\0", {1}, Decimal("0.10"), 1j, timedelta(1, 2, 3), datetime.now(UTC), ["frame"], 10**30]
    assert from_json(as_json(values)) == values
    array = numpy.arange(6, dtype="float32").reshape(2, 3)
    numpy.testing.assert_array_equal(from_json(as_json(array)), array, strict=True)


@pytest.mark.parametrize("text", ["", '["eval", "1"]', '["array", "int8", [1000000000000], []]', "[" * 10**5])
def test_a_malformed_value_is_refused(text):
    with pytest.raises(ToolError, match="malformed"):
        from_json(text)


HOLD = """
import sys, time
from pathlib import Path
from memoranda.settings import load_settings
from memoranda.tools.sandbox.sandbox import open_sandbox
sandbox = open_sandbox(load_settings(sandbox=sys.argv[1]), [Path("a.txt")])
print(sandbox.run("open('a.txt').read()").text, flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize("kind", KINDS)
def test_a_killed_process_leaves_no_copy_of_an_attachment(kind, tmp_path):
    if kind == "bubblewrap" and bubblewrap.problem():
        pytest.skip(bubblewrap.problem())
    (tmp_path / "a.txt").write_text("zebra4471")
    with tempfile.TemporaryDirectory() as temporary:  # a socket's path must be short
        environment = os.environ | {"TMPDIR": temporary}
        with subprocess.Popen([sys.executable, "-c", HOLD, kind], env=environment, stdout=subprocess.PIPE) as holder:
            said = holder.stdout.readline()
            sweepers = [child for child in psutil.Process(holder.pid).children() if "-S" in child.cmdline()]
            holder.send_signal(signal.SIGKILL)
        assert b"zebra4471" in said
        for _ in range(600):
            if not sweepers or not os.listdir(temporary):  # noqa: PTH208
                break
            psutil.wait_procs(sweepers, timeout=0.1)
        assert not next(os.scandir(temporary), None)
