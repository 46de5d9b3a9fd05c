"""End-to-end tasks with checkable answers, through the public Assistant, with any model.

    python benchmarks/tasks.py                        # the held-out set, on the model that is configured
    python benchmarks/tasks.py --model openai:NAME --set tuning --kind code chat
    python benchmarks/tasks.py --log run.jsonl        # a second run goes on where the first was stopped

Search and pages come from a server on loopback. Each task starts from the same stored history.
"""

import argparse
import json
import re
import shutil
import statistics
import tempfile
import threading
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import psutil

from memoranda import Assistant, Memory
from memoranda.assistant.events import Result
from memoranda.errors import ModelError
from memoranda.settings import load_settings

DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
KINDS = list(dict.fromkeys(task["kind"] for task in DATA["tasks"]))
ADMISSION = (
    r"(n't|\bnot|\bnever|cannot|unable to) (\w+ ){0,2}"
    r"(know|find|found|have|tell|told|say|said|mention|state|give|provide|record|available)"
    r"|\bno (\w+ )?(information|record|results?|mention)"
)


@dataclass
class Outcome:
    question: str
    kind: str
    right: bool
    answer: str
    tools: list[str]
    decisions: int
    valid_decisions: int
    seconds: float
    cpu_seconds: float


class Web(BaseHTTPRequestHandler):
    """The pages, and a SearXNG that returns the three with most words of the query, as loosely as a real one."""

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        if address.path == "/search":
            self._send("application/json", json.dumps({"results": self._search(parse_qs(address.query)["q"][0])}))
        elif page := DATA["pages"].get(address.path.strip("/")):
            body = "".join(f"<p>{escape(line)}</p>" for line in page["text"].splitlines())
            head = f"<head><title>{escape(page['title'])}</title></head>"
            self._send("text/html", f"<html>{head}<body><article>{body}</article></body></html>")
        else:
            self.send_error(404)

    def log_message(self, *_: Any) -> None:
        pass

    def _search(self, query: str) -> list[dict[str, str]]:
        def shared(name: str) -> int:
            return len(words(query) & words(" ".join(DATA["pages"][name].values())))

        pages = {name: DATA["pages"][name] for name in sorted(DATA["pages"], key=shared, reverse=True)[:3]}
        site = f"http://{self.headers['Host']}"
        return [
            {"url": f"{site}/{name}", "title": page["title"], "content": page["text"].splitlines()[0]}
            for name, page in pages.items()
        ]

    def _send(self, media_type: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


@contextmanager
def serving() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Web) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def is_right(task: dict[str, Any], result: Result) -> bool:
    answer = result.answer.replace("’", "'")
    expected = [ADMISSION] if task["kind"] == "unanswerable" else task["expect"]
    quoted = {source.url.rpartition("/")[2] for source in result.sources if source.verified}
    return (
        all(re.search(pattern, answer, re.IGNORECASE) for pattern in expected)
        and ("cites" not in task or task["cites"] in quoted)
        and (task.get("tools", True) or not result.steps)
        and (not task.get("news") or is_fitting(answer, task["question"]))
    )


def is_fitting(answer: str, statement: str) -> bool:
    """Neither "I don't know" nor the statement given back."""
    return not re.search(ADMISSION, answer, re.IGNORECASE) and len(words(answer) - words(f"{statement} noted your")) > 1


def processor_seconds() -> float:
    """With the embedded model's engine, which is a child process."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:2]) for each in [own, *own.children(recursive=True)])


def is_valid(reply: dict[str, Any]) -> bool:
    try:
        return bool(reply["calls"]) or isinstance(json.loads(reply["text"]), dict)
    except ValueError:
        return False


def attempt(task: dict[str, Any], home: Path, site: str, settings: dict[str, Any]) -> Outcome:
    trace = home / "trace.jsonl"
    with Assistant(home=home, trace=trace, searxng_url=site, allow_hosts=["127.0.0.1"], **settings) as assistant:
        assistant.model.prepare()
        started, cpu_started = time.monotonic(), processor_seconds()
        try:  # the stream is left at the answer, before any summary
            events = assistant.stream(task["question"].replace("{site}", site))
            result = next(event.result for event in events if event.type == "answered")
            right, answer, tools = is_right(task, result), result.answer, [step.name for step in result.steps]
        except ModelError as error:
            right, answer, tools = False, f"Error: {error}", []
        times = time.monotonic() - started, processor_seconds() - cpu_started
    entries = map(json.loads, trace.read_bytes().splitlines())
    replies = [entry["reply"] for entry in entries if "reply" in entry and not entry["reply"]["odds"]]  # no verdicts
    return Outcome(
        task["question"], task["kind"], right, answer, tools, len(replies), sum(map(is_valid, replies)), *times
    )


def run(tasks: list[dict[str, Any]], settings: dict[str, Any], folder: Path) -> Iterator[Outcome]:
    with Memory(folder / "history") as memory:
        for turn in DATA["history"]:
            memory.add(**turn | {"at": datetime.fromisoformat(turn["at"])})
    with serving() as site:
        for number, task in enumerate(tasks):
            yield attempt(task, shutil.copytree(folder / "history", folder / str(number)), site, settings)


def report(outcomes: list[Outcome]) -> None:
    print("\n| Kind | Right | Median seconds | Median CPU seconds |\n|---|---|---|---|")
    for kind in [*dict.fromkeys(outcome.kind for outcome in outcomes), "all"]:
        group = [outcome for outcome in outcomes if kind in (outcome.kind, "all")]
        seconds = statistics.median(outcome.seconds for outcome in group)
        cpu_seconds = statistics.median(outcome.cpu_seconds for outcome in group)
        print(f"| {kind} | {sum(each.right for each in group)} of {len(group)} | {seconds:.0f} | {cpu_seconds:.0f} |")
    valid, decisions = sum(each.valid_decisions for each in outcomes), sum(each.decisions for each in outcomes)
    print(f"\nValid JSON: {valid} of {decisions} decisions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", help="as in MEMORANDA_MODEL")
    parser.add_argument("--set", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=KINDS, help="only these kinds of task")
    parser.add_argument("--log", type=Path, help="keep each outcome here, and skip the tasks that it has")
    options = parser.parse_args()
    tasks = [task for task in DATA["tasks"] if task["set"] == options.set and task["kind"] in options.kind]
    model = load_settings(model=options.model).model
    print(f"{len(tasks)} {options.set} tasks on {model}")

    logged = options.log.read_bytes().splitlines() if options.log and options.log.exists() else []
    outcomes = [Outcome(**json.loads(line)) for line in logged]
    tasks = [task for task in tasks if task["question"] not in {each.question for each in outcomes}]
    with tempfile.TemporaryDirectory() as folder:
        for task, outcome in zip(tasks, run(tasks, {"model": model}, Path(folder)), strict=True):
            outcomes.append(outcome)
            if options.log:
                with options.log.open("a", encoding="utf-8") as log:
                    print(json.dumps(asdict(outcome)), file=log)
            verdict = "right" if outcome.right else "WRONG"
            print(f"{verdict} {outcome.seconds:4.0f} s  {task['question']} {outcome.tools} {outcome.answer[:200]!r}")
    report(outcomes)


if __name__ == "__main__":
    main()
