"""The command that runs this Python inside bubblewrap, and whether that works on this machine."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from memoranda.tools.sandbox import seccomp
from memoranda.tools.sandbox.interpreter import WORKSPACE, Limits

WRITABLE = ("/", WORKSPACE, "/dev/shm")

_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_SYSTEM = [
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime"),
]
_THREADS_PER_PROCESS = 4
_SET_LIMITS = """\
import resource
for kind, most in (resource.RLIMIT_DATA, {memory}), (resource.RLIMIT_NPROC, {threads}), (resource.RLIMIT_CORE, 0):
    if not 0 <= resource.getrlimit(kind)[1] < most:
        resource.setrlimit(kind, (most, most))
"""
_PROBE = "import importlib.util, threading; threading.Thread().start(); assert importlib.util.find_spec('ipykernel')"


@cache
def problem() -> str | None:
    """Why bubblewrap can't be used. Some systems install it and yet forbid it, so this runs it."""
    if not shutil.which("bwrap"):
        return "bubblewrap (Linux only) is not installed"
    try:
        with filtered() as (options, descriptors):
            probe = _run(command(_PROBE, Limits(), options), pass_fds=descriptors)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap doesn't start here ({type(error).__name__})"
    last_line = probe.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"bubblewrap fails here ({last_line or f'exit status {probe.returncode}'})" if probe.returncode else None


def remedy() -> str:
    """What to do about `problem`."""
    if sys.platform != "linux":
        return "To run all code that way, set sandbox to unconfined."
    if not (bwrap := shutil.which("bwrap")):
        return "Install it, as with `sudo apt install bubblewrap`."
    if _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
        profile = f"abi <abi/4.0>, profile bwrap {Path(bwrap).resolve()} flags=(unconfined) {{ userns, }}"
        return (
            "AppArmor restricts user namespaces here, as on Ubuntu 24.04. Allow them for bubblewrap alone: "
            f"`echo '{profile}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`."
        )
    return "It needs unprivileged user namespaces, which a container or `sysctl user.max_user_namespaces` may forbid."


@contextmanager
def filtered() -> Iterator[tuple[list[str], list[int]]]:
    """The options that apply the system call filter, and the descriptors that they name."""
    if not (program := seccomp.program()):
        yield [], []
        return
    reading, writing = os.pipe()
    os.write(writing, program)
    os.close(writing)
    try:
        yield ["--seccomp", str(reading)], [reading]
    finally:
        os.close(reading)


def command(code: str, limits: Limits, options: Sequence[str] = (), private: Sequence[Path] = ()) -> list[str]:
    """Start it with an empty environment: the sandbox can read that of bubblewrap's own first process."""
    variables = {
        "HOME": "/tmp",
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "PYTHONUSERBASE": site.getuserbase(),
        "OMP_NUM_THREADS": "2",  # NumPy would start a thread for each core, and each counts against the limits
    }
    set_limits = _SET_LIMITS.format(memory=limits.memory_bytes, threads=limits.processes * _THREADS_PER_PROCESS)
    bwrap = shutil.which("bwrap") or "bwrap"
    sized = ["--size", str(limits.scratch_bytes)] if _takes_sizes(bwrap) else []
    return [
        bwrap,
        *("--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--clearenv"),
        *(part for name, value in variables.items() for part in ("--setenv", name, value)),
        # All that can be written is in memory, and counts towards that limit.
        *(*sized, "--tmpfs", "/", "--dir", "/tmp", *sized, "--tmpfs", WORKSPACE, "--chdir", WORKSPACE),
        # /dev/full reads as zeros too, but can't be mapped as shared memory.
        *("--dev", "/dev", "--dev-bind", "/dev/full", "/dev/zero"),
        *(*sized, "--tmpfs", "/dev/shm", "--remount-ro", "/dev"),
        *("--proc", "/proc", "--remount-ro", "/proc"),
        *_mounts(private),
        *options,
        *(sys.executable, "-c", set_limits + code),
    ]


@cache
def _takes_sizes(bwrap: str) -> bool:
    """Ubuntu 22.04 has 0.6.1, which doesn't."""
    usage = _run([bwrap, "--help"])
    return b"--size" in usage.stdout + usage.stderr


def _run(command: list[str], pass_fds: Sequence[int] = ()) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=20, pass_fds=pass_fds)


def _mounts(private: Sequence[Path]) -> Iterator[str]:
    """The system's and Python's libraries. Not Python's whole prefix, which may be the user's project or home."""
    python = Path(sys.executable)
    own = [Path(sys.base_prefix, name) for name in ("lib", sys.platlibdir)] + [Path(sys.prefix, "pyvenv.cfg")]
    own += [Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages()) if folder in sys.path]
    wanted = {*map(Path, _SYSTEM), *own, *(path.resolve() for path in own), python.resolve()}
    shown = {path for path in wanted if path.exists()}
    # A private folder inside a shown one is covered with an empty one, by every path that leads to it.
    covered = {
        path / folder.relative_to(path.resolve())
        for folder in (each.resolve() for each in private if each.is_dir())
        for path in shown
        if path.resolve() in folder.parents
    } - shown
    for path in sorted(shown | covered):  # parents first
        if path in covered:
            yield from ("--tmpfs", str(path))
        elif not shown.intersection(path.parents) or covered.intersection(path.parents):
            yield from ("--ro-bind", str(path), str(path))
    if python not in shown and (not shown.intersection(python.parents) or covered.intersection(python.parents)):
        yield from ("--symlink", str(python.resolve()), str(python))
    for path in sorted(covered):
        yield from ("--remount-ro", str(path))
