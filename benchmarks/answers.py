"""How often `Assistant.ask` says which way a trial's result went, with all the papers in its library.

DATA holds trials/papers/ and trials/questions.jsonl, whose lines have a `question` and an `effect` of 1, -1 or 0. The
model is the one that is set. Results are added to WORK/results.jsonl, so a run resumes. Exits with 1 if a target is
missed.
"""

import argparse
import json
import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from claims import Case, lines
from sets import verdict

from memoranda import Assistant, Memory

RIGHT, SECONDS = 72, 60
EFFECTS = {1: "increas", -1: "decreas", 0: r"no (?:\w+ )?difference"}


def effect_in(answer: str) -> int | None:
    """The first that it names."""
    places = {effect: found.start() for effect, words in EFFECTS.items() if (found := re.search(words, answer.lower()))}
    return min(places, key=places.__getitem__, default=None)


def asked(memory: Memory, case: Case, trace: Path) -> Case:
    """Its session is forgotten, so that no answer helps the next."""
    with Assistant(memory, trace=trace) as assistant:
        began = time.perf_counter()
        result = assistant.ask(f"{case['question']} Begin with Increased, Decreased or No difference.")
        seconds = time.perf_counter() - began
    memory.forget(session=result.session)
    verdicts = [claim.verdict for claim in result.claims]
    return case | {"answer": result.answer, "verdicts": verdicts, "seconds": seconds}


def report(results: list[Case]) -> bool:
    right = [effect_in(result["answer"]) == result["effect"] for result in results]
    ticked = [result["verdicts"] and set(result["verdicts"]) == {"supported"} for result in results]
    commonest = Counter(result["effect"] for result in results).most_common(1)[0][1]
    print(f"{sum(right)} of {len(results)} right; one fixed answer gets {commonest}")
    for name, kind in ("right", True), ("wrong", False):
        count = sum(bool(tick) for tick, each in zip(ticked, right, strict=True) if each is kind)
        print(f"  {name} answers whose claims were all supported: {count}")
    holding = [
        verdict("  right, %", 100 * statistics.mean(right), least=RIGHT),
        verdict("  median seconds", statistics.median(result["seconds"] for result in results), most=SECONDS),
    ]
    return all(holding)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--every", type=int, default=8, help="take every Nth question")
    parser.add_argument("--first", type=int, default=0, help="beginning with this one, from 0")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    log = args.work / "results.jsonl"
    done = {result["question"] for result in lines(log)}
    with Memory(args.work / "store") as memory:
        memory.import_file(args.data / "trials/papers")
        for case in lines(args.data / "trials/questions.jsonl")[args.first :: args.every]:
            if case["question"] not in done:
                result = asked(memory, case, args.work / "trace.jsonl")
                with log.open("a", encoding="utf-8") as file:
                    print(json.dumps(result), file=file)
    return report(lines(log))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
