"""Session ids for conversations and documents that come with none."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence

from memoranda.memory.types import Entry

_GREETING_CHARACTERS = 10


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def derived_id(prefix: str, *parts: object) -> str:
    return f"{prefix}-{digest(*parts)}"


class Openings:
    """Names the conversations of one file by how they open, which neither a later export nor a new file name alters."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._seen: Counter[str] = Counter()

    def session(self, entries: Sequence[Entry]) -> str:
        opening = [(entry.role, entry.text, entry.at and entry.at.timestamp()) for entry in _opening(entries)]
        session = derived_id(self._prefix, opening)
        self._seen[session] += 1
        return session if self._seen[session] == 1 else f"{session}-{self._seen[session]}"


def _opening(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Through the first dated turn, or the first question that is more than a greeting, with its answer."""
    for end, entry in enumerate(entries, 1):
        if entry.at:
            return entries[:end]
        if entry.role == "user" and len(entry.text) >= _GREETING_CHARACTERS:
            answered = end < len(entries) and entries[end].role == "assistant"
            return entries[: end + answered]
    return entries
