"""A service helper that checks a worker process, and restarts it only after you approve.

    python examples/service.py "Is the worker up? Restart it if not."

The worker is an idle child process. It is down at the start, and ends with this script.
"""

import subprocess
import sys
from contextlib import closing
from typing import Any

from memoranda import Assistant, tool


class Worker:
    process: subprocess.Popen[bytes] | None = None

    def check_status(self) -> str:
        """Check whether the worker is running."""
        return "running" if self.process and self.process.poll() is None else "down"

    def restart(self) -> str:
        """Restart the worker."""
        self.close()
        self.process = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(3600)"])
        return f"Restarted as process {self.process.pid}."

    def close(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()


def ask_the_user(name: str, args: dict[str, Any]) -> bool:
    try:
        return input(f"Allow {name} with {args}? [y/N] ").strip().lower() == "y"
    except EOFError:  # nobody to ask
        return False


def main(question: str) -> None:
    with closing(Worker()) as worker:
        tools = [tool(worker.check_status), tool(worker.restart, confirm=True)]
        with Assistant(tools=tools, approve=ask_the_user, project="service") as assistant:
            print(assistant.ask(question).answer)
        print(f"The worker is {worker.check_status()}.")


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]) or "Is the worker up? Restart it if not.")
