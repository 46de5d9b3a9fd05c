"""The kernel inside bubblewrap: what it can do, what it can't see, and its limits."""

import base64
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from dataclasses import replace

import pandas
import psutil
import pytest

from memoranda.errors import ToolError
from memoranda.settings import load_settings
from memoranda.tools.sandbox import bubblewrap, seccomp
from memoranda.tools.sandbox.interpreter import Limits
from memoranda.tools.sandbox.sandbox import Sandbox, sandbox_status
from memoranda.tools.workspace.attached import Attached

pytestmark = pytest.mark.skipif(bool(bubblewrap.problem()), reason=str(bubblewrap.problem()))

LIMITS = Limits(memory_bytes=700 * 2**20, scratch_bytes=8 * 2**20, processes=8, printed_characters=100_000)


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with closing(Sandbox(load_settings(home=tmp_path_factory.mktemp("home"), sandbox="auto"), LIMITS)) as opened:
        yield opened


@pytest.fixture
def impatient(sandbox, monkeypatch):
    sandbox.run("import signal, time\nmade = 1")
    monkeypatch.setattr(sandbox._interpreter, "_limits", replace(LIMITS, seconds=0.3))
    return sandbox


def test_a_table_is_plotted(sandbox):
    sandbox.add(variables={"df": pandas.DataFrame({"cm": [45, 60]})})
    output = sandbox.run("df.plot()\nprint(df.cm.mean())")
    sandbox.variables.clear()
    assert "52.5\n[Plot 1 is shown to the user.]" in output.text
    assert [base64.b64decode(image)[:4] for image in output.images] == [b"\x89PNG"]


@pytest.mark.parametrize("ending", ["plt.show()", "plt.savefig('a.png')", "plt.savefig('b.png'); plt.close()"])
def test_a_plot_made_as_in_a_script_is_shown_once(sandbox, ending):
    code = f"import matplotlib.pyplot as plt\nplt.switch_backend('Agg')\nplt.plot([45, 60])\n{ending}"
    sandbox.workspace.begin(ending)
    [shown] = sandbox.run(code).images
    [file] = sandbox.workspace.written()
    assert file.name in ending or (file.name.startswith("plot-") and file.path.read_bytes() == base64.b64decode(shown))
    assert sandbox.run("plt.get_fignums()").images == []


@pytest.mark.parametrize("ending", ["", "plt.show()", "plt.savefig('c.png'); plt.close()"])
def test_a_plot_survives_an_error_later_in_its_cell(sandbox, ending):
    with pytest.raises(ToolError, match="ZeroDivisionError") as raised:
        sandbox.run(f"import matplotlib.pyplot as plt\nplt.plot([45, 60])\n{ending}\n1 / 0")
    assert len(raised.value.images) == 1


def test_the_model_is_told_of_a_file_saved_elsewhere(sandbox):
    text = sandbox.run("for folder in '/tmp', '/mnt/data': open(f'{folder}/where.csv', 'w').write('45')").text
    assert "the user won't get it: /tmp/where.csv.]" in text
    assert "Saved in the workspace: where.csv" in text


def test_only_a_png_passes_as_a_plot(sandbox):
    output = sandbox.run("""display({"image/png": '"><script>'}, raw=True)""")
    assert (output.images, output.text) == ([], "[A plot was dropped: it is too large, or not a PNG.]")


def test_there_is_no_network(sandbox, site):
    with pytest.raises(ToolError, match="ConnectionRefusedError"):
        sandbox.run(f"import socket\nsocket.create_connection(('127.0.0.1', {site.port}))")


def test_an_attached_file_is_read_only_and_its_neighbours_are_absent(sandbox, tmp_path):
    (tmp_path / "soil.csv").write_text("45")
    (tmp_path / "diary.txt").write_text("private")
    sandbox.add([tmp_path / "soil.csv"])
    code = f"import os\nos.listdir('{tmp_path}'), open('{tmp_path}/soil.csv').read()"
    assert sandbox.run(code).text == "(['soil.csv'], '45')"
    with pytest.raises(ToolError, match="PermissionError"):
        sandbox.run("open('soil.csv', 'w')")
    sandbox.workspace.attached = Attached()


def test_nothing_written_reaches_the_host(sandbox, tmp_path):
    sandbox.run(f"import os\nos.makedirs('{tmp_path}')\nopen('{tmp_path}/left.txt', 'w').close()")
    assert not (tmp_path / "left.txt").exists()
    with pytest.raises(ToolError, match="FileNotFoundError"):
        sandbox.run("import ipykernel\nopen(ipykernel.kernelapp.IPKernelApp.instance().connection_file, 'w')")
    with pytest.raises(ToolError, match="Read-only"):
        sandbox.run("open(ipykernel.__file__, 'a')")


@pytest.mark.parametrize("folder", ["/tmp", "/dev/shm", "."])
def test_scratch_space_is_capped(sandbox, folder):
    with pytest.raises(ToolError, match="No space left"):
        sandbox.run(f"import tempfile\nwith tempfile.TemporaryFile(dir={folder!r}) as big: big.write(bytes(9 * 2**20))")


def test_one_process_cannot_pass_the_memory_cap(sandbox):
    with pytest.raises(ToolError, match="MemoryError"):
        sandbox.run("big = bytearray(800 * 2**20)")


@pytest.mark.skipif(not seccomp.program(), reason="no filter for this processor")
@pytest.mark.parametrize(
    "code",
    [
        "os.memfd_create('p')",
        "mmap.mmap(-1, 4096)",
        "mmap.mmap(os.open('/dev/zero', os.O_RDWR), 4096)",
        "called(libc.shmget(0, 4096, 0o1600))",
        "called(libc.msgget(0, 0o1600))",
        "subprocess.run(['unshare', '--user', 'true'], check=True)",
    ],
)
def test_memory_that_could_not_be_counted_is_refused(sandbox, code):
    sandbox.run(
        "import ctypes, mmap, os, subprocess\nlibc = ctypes.CDLL(None)\n"
        "def called(result):\n    if result < 0: raise OSError"
    )
    with pytest.raises(ToolError, match=r"OSError|PermissionError|CalledProcessError"):
        sandbox.run(code)


def test_processes_can_still_share_memory(sandbox):
    code = "import multiprocessing as m\nshared = m.Array('i', 1)\nchild = m.get_context('fork').Process"
    assert (
        sandbox.run(f"{code}(target=shared.__setitem__, args=(0, 45))\nchild.start(); child.join()\nshared[0]").text
        == "45"
    )


def test_bubblewrap_0_6_works_and_deleted_files_count_as_memory(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text(
        "#!/bin/sh\nfor each; do case $each in --help) echo usage; exit;; --size) exit 1;; esac; done\n"
        f'exec {shutil.which("bwrap")} "$@"'
    )
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert bubblewrap.problem.__wrapped__() is None
    with closing(Sandbox(load_settings(sandbox="bubblewrap"), replace(LIMITS, memory_bytes=400 * 2**20))) as old:
        old.run(
            "import tempfile\nheld = [tempfile.TemporaryFile(dir=folder) for folder in ('/tmp', '/dev/shm', '.')]\n"
            "def fill(n):\n    for _ in range(n): [file.write(bytes(2**20)) for file in held]\nfill(10)"
        )
        with pytest.raises(ToolError, match="out of memory"):
            old.run("fill(120)")


def test_ubuntus_apparmor_gets_its_remedy(tmp_path, monkeypatch):
    (tmp_path / "switch").write_text("1\n")
    monkeypatch.setattr(bubblewrap, "_APPARMOR_SWITCH", tmp_path / "switch")
    monkeypatch.setattr(bubblewrap, "problem", lambda: "bubblewrap fails here (setting up uid map: Permission denied)")
    assert "userns, }' | sudo tee /etc/apparmor.d/bwrap" in sandbox_status(load_settings())[1]


def test_a_flood_of_output_is_stopped(sandbox):
    with pytest.raises(ToolError, match="printing too much"):
        sandbox.run("import time\nfor _ in range(2000): print('x' * 10_000); time.sleep(0.01)")


def test_nothing_runs_between_calls(sandbox):
    sandbox.run("1")
    kernels = psutil.Process(sandbox._interpreter._process.pid).children(recursive=True)
    for _ in range(1000):  # a signal takes effect when its process is next scheduled
        if (states := {process.status() for process in kernels}) == {psutil.STATUS_STOPPED}:
            break
        psutil.wait_procs(kernels, timeout=0.01)
    assert states == {psutil.STATUS_STOPPED}


def test_a_timeout_keeps_the_variables(impatient):
    with pytest.raises(ToolError, match=r"(?s)^begun\n.*timed out.*Variables are kept"):
        impatient.run("print('begun')\ntime.sleep(20)")
    assert impatient.run("made").text == "1"


def test_code_that_ignores_the_interrupt_is_killed(impatient):
    with pytest.raises(ToolError, match=r"timed out.*starts afresh"):
        impatient.run("signal.signal(signal.SIGINT, signal.SIG_IGN)\ntime.sleep(20)")


def test_the_next_call_works_after_a_crash(sandbox):
    with pytest.raises(ToolError, match=r"exit status 7.*starts afresh"):
        sandbox.run("import os\nos._exit(7)")
    assert sandbox.run("6 * 7").text == "42"


def test_processes_are_capped(sandbox):
    with pytest.raises(ToolError, match="over 8 processes"):
        sandbox.run("import subprocess\nstarted = [subprocess.Popen(['sleep', '5']) for _ in range(10)]")


def test_processes_share_the_memory_cap(sandbox):
    child = "import time; held = b'x' * 400 * 2**20; time.sleep(20)"
    with pytest.raises(ToolError, match="out of memory"):
        sandbox.run(
            f"import subprocess, sys\nboth = [subprocess.Popen([sys.executable, '-c', {child!r}]) for _ in 'ab']\n"
            "both[0].wait()"
        )


LOOK_AROUND = """
import sys
from memoranda.settings import load_settings
from memoranda.tools.sandbox.sandbox import open_sandbox
print(open_sandbox(load_settings(sandbox="bubblewrap")).run(f'''
import glob, os
print([os.path.exists(path) for path in {sys.argv[1:]!r}])
print([b"MY_SECRET" in open(file, "rb").read() for file in glob.glob("/proc/[0-9]*/environ")])
''').text)
"""


def test_private_files_and_the_environment_are_hidden_even_beside_python(tmp_path, monkeypatch):
    """The project is the virtual environment, and the memory's home is among its packages."""
    venv.create(tmp_path, symlinks=True)
    packages = tmp_path / f"lib/python3.{sys.version_info.minor}/site-packages"
    home, secrets = packages / "home", [tmp_path / ".env", packages / "home/memory.db"]
    home.mkdir()
    for file in [*secrets, packages / "shown.py"]:
        file.touch()
    monkeypatch.setenv("MEMORANDA_HOME", str(home))
    monkeypatch.setenv("MY_SECRET", "1")
    # The user's site folder lends the new environment this one's packages.
    lent = tmp_path / f"user/lib/python3.{sys.version_info.minor}/site-packages"
    lent.parent.mkdir(parents=True)
    lent.symlink_to(sysconfig.get_path("purelib"))
    config = tmp_path / "pyvenv.cfg"
    config.write_text(config.read_text().replace("site-packages = false", "site-packages = true"))
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "user"))
    command = [tmp_path / "bin/python", "-c", LOOK_AROUND, *secrets, packages / "shown.py"]
    looked = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert looked.stdout.splitlines() == ["[False, False, True]", "[False, False]"], looked.stderr
