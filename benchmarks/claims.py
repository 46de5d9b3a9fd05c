"""How many true and how many false claims `Assistant.check` passes, each as a sentence that cites its paper.

DATA holds claims/trials.jsonl, whose lines name a `paper` in trials/papers/, and claims/scifact.jsonl, whose lines have
a `title` and an `abstract`. Each has `claim` and `supported`. The judge is the one that is set. Results are added to
WORK/results.jsonl, so a run resumes. Exits with 1 if a target is missed.
"""

import argparse
import json
import statistics
import sys
import time
from itertools import zip_longest
from pathlib import Path
from typing import Any

import psutil
from sets import verdict

from memoranda import Assistant, Memory

TRUE_PASSED, FALSE_PASSED, SECONDS = 75, 10, 10
SETS = ("scifact", "trials")

Case = dict[str, Any]


def lines(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def in_turns(data: Path, name: str, every: int) -> list[Case]:
    """True and false claims take turns, so that a run that is cut short has as many of each."""
    cases = [case | {"paper": case.get("paper") or case["title"]} for case in lines(data / f"claims/{name}.jsonl")]
    kinds = ([case for case in cases if case["supported"] is each] for each in (True, False))
    return [case for pair in zip_longest(*(kind[::every] for kind in kinds)) for case in pair if case]


def key_of(case: Case, memory: Memory, data: Path, work: Path) -> str:
    path = data / "trials/papers" / case["paper"]
    if "abstract" in case:
        path = work / f"{''.join(filter(str.isalnum, case['title']))[:60]}.md"
        path.write_text(f"# {case['title']}\n\n{case['abstract']}\n", encoding="utf-8")
    return memory.import_file(path, embed=False).documents[0]


def processor_seconds() -> float:
    """With those of the embedded model's engine."""
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in (me, *me.children(recursive=True)))


def measure(cases: list[Case], data: Path, work: Path, seconds: float) -> None:
    done, until = {result["claim"] for result in lines(work / "results.jsonl")}, time.monotonic() + seconds
    with Memory(work / "store") as memory, Assistant(memory, trace=work / "trace.jsonl") as assistant:
        for case in cases:
            if case["claim"] in done or time.monotonic() > until:
                continue
            sentence = f"{case['claim'].rstrip('.')} [@{key_of(case, memory, data, work)}]."
            began, spent = time.perf_counter(), processor_seconds()
            claims = assistant.check(sentence, keep=False)
            result = {name: case[name] for name in ("kind", "claim", "supported")} | {
                "passed": bool(claims) and all(claim.verdict == "supported" for claim in claims),
                "verdicts": [claim.status for claim in claims],
                "seconds": time.perf_counter() - began,
                "processor": processor_seconds() - spent,
            }
            with (work / "results.jsonl").open("a", encoding="utf-8") as file:
                print(json.dumps(result), file=file)


def report(name: str, results: list[Case]) -> bool:
    true, false = ([result["passed"] for result in results if result["supported"] is each] for each in (True, False))
    if not (true and false):
        return False
    processor = statistics.median(result["processor"] for result in results)
    print(f"{name}: passed {sum(true)} of {len(true)} true, {sum(false)} of {len(false)} false; {processor:.1f} CPU s")
    holding = [
        verdict("  true claims passed, %", 100 * statistics.mean(true), least=TRUE_PASSED),
        verdict("  false claims passed, %", 100 * statistics.mean(false), most=FALSE_PASSED),
        verdict("  median seconds", statistics.median(result["seconds"] for result in results), most=SECONDS),
    ]
    return all(holding)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--every", type=int, default=1, help="take every Nth true claim, and every Nth false one")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    sets = [in_turns(args.data, name, args.every) for name in args.sets]
    measure([case for turn in zip_longest(*sets) for case in turn if case], args.data, args.work, args.seconds)
    results = lines(args.work / "results.jsonl")
    holding = [report(name, [result for result in results if result["kind"] == name]) for name in args.sets]
    return all(holding)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
