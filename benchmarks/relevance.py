"""How well `relevant_only` tells a question's evidence from a history that has nothing to do with it."""

import argparse
import statistics
import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sets import conversations, verdict

from memoranda import Memory

# Each set's histories are also asked the questions of a set on other subjects.
STRANGERS = {"locomo": "languages", "languages": "locomo", "beam": "languages"}
EVERYTHING = 100_000  # tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds locomo/, beam/ and languages/")
    parser.add_argument("--stores", type=Path, help="keep the stores here, as recall.py does")
    options = parser.parse_args()
    met = []
    with TemporaryDirectory() as scratch:
        for name, other in STRANGERS.items():
            strange = [case["question"] for case in conversations(options.data / other)[0].questions[:40]]
            kept, intruding = [], []
            for conversation in conversations(options.data / name):
                with Memory((options.stores or Path(scratch)) / name / conversation.name) as memory:
                    memory.import_file(conversation.history)
                    for case in conversation.questions:
                        now = datetime.fromisoformat(case["now"])
                        hits = memory.recall(case["question"], EVERYTHING, now, relevant_only=True, limit=100)
                        kept.append(any(hit.ref in case["evidence"] for hit in hits))
                    intruding += [len(memory.recall(question, relevant_only=True)) for question in strange]
            met += [
                verdict(f"{name}: own questions that keep some evidence, %", 100 * statistics.mean(kept), least=94),
                verdict(f"{name}: other questions with a hit, %", 100 * statistics.mean(map(bool, intruding)), most=10),
            ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
