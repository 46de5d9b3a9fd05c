"""A whole `memoranda recall` in a new process."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sets import conversations

RUNS = 7


def run(environment: dict[str, str], *arguments: object) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    command = [sys.executable, "-m", "memoranda", *map(str, arguments)]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds locomo/")
    conversation = conversations(parser.parse_args().data / "locomo")[0]
    with TemporaryDirectory() as folder:
        home = {"MEMORANDA_HOME": folder}
        run(home, "import", conversation.history)
        times = [run(home, "recall", case["question"]) for case in conversation.questions[:RUNS]]
    for kind, name in enumerate(["Seconds", "Processor seconds"]):
        print(f"{name}: {statistics.median(pair[kind] for pair in times):.2f}")


if __name__ == "__main__":
    main()
