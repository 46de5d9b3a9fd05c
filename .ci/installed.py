"""Runs the main job through an installed memoranda, in a folder that has its own tools.py and memory.py."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY / "tests"))
from support.servers import GeminiServer  # noqa: E402

QUESTION = "What is 15 factorial, and what time is it?"
ACTIONS = [
    {"name": "execute_python_code", "args": {"code": "import math\nprint(math.factorial(15))"}},
    {"name": "get_current_time", "args": {}},
]


def check_files() -> None:
    installed = Path(find_spec("memoranda").origin).parent
    assert not installed.is_relative_to(REPOSITORY), f"{installed} is the source, not an installed copy"
    tracked = subprocess.check_output(["git", "ls-files", "assistant", "memory", "tools"], cwd=REPOSITORY, text=True)
    missing = [name for name in tracked.splitlines() if not (installed / name).is_file()]
    assert not missing, f"Not installed: {missing}"


def ask(question: str, folder: Path, model: dict[str, str]) -> dict:
    own = ("MEMORANDA_", "GEMINI_", "GOOGLE_", "OPENAI_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    environment |= model | {"MEMORANDA_HOME": str(folder / "home")}
    # With -m, the current folder comes first on the import path, as it does in a notebook.
    launcher = [sys.executable, "-m", "memoranda"] if model else [Path(sys.executable).with_name("memoranda")]
    command = [*launcher, "ask", "--json", question]
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL))


def check_main_job(folder: Path) -> None:
    for name in ("tools", "memory"):
        (folder / f"{name}.py").write_text("raise SystemExit('The user’s own module was imported')", encoding="utf-8")
    replies = {"thought": "Compute it.", "actions": ACTIONS}, {"thought": "Done.", "final_answer": "See above."}
    with GeminiServer(*replies) as server:
        first = ask(QUESTION, folder, server.environment)
    assert "1307674368000" in json.dumps(first["steps"]), first
    second = ask("What did we discuss last time?", folder, {})  # with no model, memory answers
    assert "15 factorial" in second["answer"], second


if __name__ == "__main__":
    check_files()
    with TemporaryDirectory() as temporary:
        check_main_job(Path(temporary))
    print("The installed package runs the main job.")
