"""How much of the evidence `Memory.recall` retrieves on four public sets, and what each signal adds."""

import argparse
import statistics
import sys
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from sets import conversations, verdict

from memoranda import Memory
from memoranda.memory.recall import rank, search
from memoranda.memory.recall.topic import QueryTopic
from memoranda.memory.time_phrases.reading import TimeReading
from memoranda.memory.types import Hit

TARGETS = {"locomo": 93, "beam": 87, "languages": 95, "when": 96.5}
KIND_TARGETS = {"multi-hop": 82, "cross-zh": 87}
TUNED_ON = {"locomo": ["26", "30", "41"], "beam": ["1", "3", "5", "7", "9"], "languages": ["0"]}  # histories
ROOM = 8000  # characters
LABEL = 40  # characters for a hit's date and speaker
LEAST_COST = 600  # of a hit from a long turn, so that scraps earn nothing
SIGNALS = ["meaning", "keywords", "coverage", "neighbours", "substance", "session", "speaker", "date", "likeness"]


def evidence_found(hits: list[Hit], texts: dict[str, str], evidence: set[str]) -> float:
    room, found = ROOM, set()
    for hit in hits:
        room -= LABEL + max(len(hit.text), min(len(texts[hit.ref]), LEAST_COST))
        if room >= 0 and hit.text in texts[hit.ref]:
            found.add(hit.ref)
    return len(found & evidence) / len(evidence)


def f2(hits: list[Hit], texts: dict[str, str], evidence: set[str]) -> float:
    found = {hit.ref for hit in hits if hit.text in texts[hit.ref]}
    return 5 * len(found & evidence) / (4 * len(evidence) + len(found))


def scores(folder: Path, stores: Path, most_hits: int | None = None, held_out: bool = False) -> dict[str, list[float]]:
    """Each question's score out of 100, by kind."""
    measure, budget = (f2, 1_000_000) if folder.name == "when" else (evidence_found, 4000)
    by_kind = defaultdict(list)
    for conversation in conversations(folder):
        if held_out and conversation.name in TUNED_ON.get(folder.name, ()):
            continue
        texts = {turn["id"]: turn["text"] for turn in conversation.turns}
        with Memory(stores / folder.name / conversation.name) as memory:
            memory.import_file(conversation.history)
            for case in conversation.questions:
                hits = memory.recall(case["question"], budget, datetime.fromisoformat(case["now"]))
                by_kind[case["kind"]].append(100 * measure(hits[:most_hits], texts, set(case["evidence"])))
    return by_kind


def mean(by_kind: dict[str, list[float]]) -> float:
    return statistics.mean(score for kind in by_kind.values() for score in kind)


def without(signals: list[str], folder: Path, stores: Path, most_hits: int | None = None) -> float:
    with patch.object(rank, "WEIGHTS", replace(rank.WEIGHTS, **dict.fromkeys(signals, 0.0))):
        return mean(scores(folder, stores, most_hits))


def meaning_alone(folder: Path, stores: Path) -> float:
    """A plain vector search: the whole question is embedded, and no time or name is read from it."""
    with (
        patch.object(search, "read_time", lambda question, now: TimeReading(question, "")),
        patch.object(search, "read_topic", lambda text, speakers: QueryTopic(text)),
    ):
        return without(SIGNALS[1:], folder, stores, 30 if folder.name == "when" else None)


def draw(path: Path, series: dict[str, dict[str, float]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    for place, ((label, values), colour) in enumerate(zip(series.items(), ["#b9bec7", "#2f6f62"], strict=True)):
        bars = axes.barh([row + 0.38 * place for row in range(len(values))], values.values(), 0.36, color=colour)
        bars.set_label(label)
        axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.set_yticks([row + 0.19 for row in range(len(TARGETS))], TARGETS)
    axes.set(xlim=(0, 105), xlabel="Evidence retrieved, % (for when, F2)")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds locomo/, beam/, languages/ and when/")
    parser.add_argument("--stores", type=Path, help="keep the stores here, so that another run embeds nothing")
    parser.add_argument("--ablation", action="store_true", help="also score with each signal switched off")
    parser.add_argument("--chart", type=Path, help="draw the scores beside those of a plain vector search")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        stores, totals, held = options.stores or Path(scratch), {}, []
        for name, target in TARGETS.items():
            by_kind = scores(options.data / name, stores)
            totals[name] = mean(by_kind)
            held.append(verdict(name, totals[name], least=target))
            held += [
                verdict(kind, statistics.mean(by_kind[kind]), least=least)
                for kind, least in KIND_TARGETS.items()
                if kind in by_kind
            ]
            print(*(f"  {kind} ({len(each)}): {statistics.mean(each):.1f}" for kind, each in by_kind.items()), sep="\n")
        for name in TUNED_ON:
            print(f"{name}, held out: {mean(scores(options.data / name, stores, held_out=True)):.1f}")
        for signal in SIGNALS if options.ablation else ():
            row = [f"{name} {without([signal], options.data / name, stores):.1f}" for name in ("locomo", "beam")]
            print(f"without {signal}:", *row, flush=True)
        if options.chart:
            plain = {name: meaning_alone(options.data / name, stores) for name in TARGETS}
            print("meaning alone:", *(f"{name} {score:.1f}" for name, score in plain.items()))
            draw(options.chart, {"Vector search alone": plain, "memoranda": totals})
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
