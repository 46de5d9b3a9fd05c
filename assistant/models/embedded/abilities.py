"""What a local model is trusted with, by its size."""

import re
from dataclasses import replace
from pathlib import Path

from memoranda.assistant.models.protocol import SMALL, Profile

_BYTES_A_WEIGHT = 0.6  # in the usual 4-bit files
_STATED = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])", re.IGNORECASE)  # not the A3B of "30B-A3B"

_TINY = replace(SMALL, extracts_facts=False)
_LARGE = replace(
    SMALL,
    follows_rules=True,
    many_tools=True,
    looks_back=True,
    long_reports=True,
    summarises=True,
    context_tokens=12_000,  # it could take more, but each token costs memory and time
    paper_tokens=None,
    seconds=1_800,
    advice=None,
)


def profile_for(source: str) -> Profile:
    """An empty `source` is the default model, and one of unknown size is taken to be like it."""
    weights = _weights(source)
    return SMALL if weights is None else _TINY if weights < 2e9 else SMALL if weights < 7e9 else _LARGE


def _weights(source: str) -> float | None:
    """As its name states them, or else by its file. Nothing is downloaded."""
    path = Path(source).expanduser()
    if stated := next(filter(None, map(_STATED.search, reversed(path.parts[-2:]))), None):
        return float(stated[1]) * (1e9 if stated[2] in "bB" else 1e6)
    return path.stat().st_size / _BYTES_A_WEIGHT if path.is_file() else None
