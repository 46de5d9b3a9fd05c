"""The public recall sets. Each is a folder of N.history.jsonl and N.questions.jsonl, as in docs/benchmarks.md."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Conversation:
    name: str
    history: Path
    turns: list[dict[str, Any]]
    questions: list[dict[str, Any]]


def conversations(folder: Path) -> list[Conversation]:
    found = []
    for history in sorted(folder.glob("*.history.jsonl")):
        name = history.name.removesuffix(".history.jsonl")
        found.append(Conversation(name, history, _lines(history), _lines(folder / f"{name}.questions.jsonl")))
    if not found:
        raise SystemExit(f"{folder} has no *.history.jsonl file.")
    return found


def verdict(name: str, value: float, *, most: float | None = None, least: float | None = None) -> bool:
    """Print a figure beside its target, and say whether it holds."""
    holds = (most is None or value <= most) and (least is None or value >= least)
    target = f"at most {most:g}" if most is not None else f"at least {least:g}"
    print(f"{name}: {value:.3g} ({target}){'' if holds else '  MISSED'}", flush=True)
    return holds


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line]
