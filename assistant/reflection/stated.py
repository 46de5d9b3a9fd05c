"""Facts by a model that is too slow to summarise: it reads only the sentences in which the user tells something."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from memoranda.assistant.context.fencing import defuse, quote
from memoranda.assistant.decision import TEXT, Shape, object_of
from memoranda.assistant.dialects.examples import script
from memoranda.assistant.dialects.moods import told
from memoranda.assistant.models.protocol import Message, Request
from memoranda.memory.types import Fact, Turn
from memoranda.text.clean import shortened

_SENTENCES = 4  # in one request. Of a longer turn, which is mostly pasted, only the first count
_LONGEST = 400  # characters
_SUBJECTS = 8


class Stated(Shape):
    facts: list[Any] = Field(default_factory=list)


def statements(turns: Sequence[Turn]) -> tuple[list[str], Turn | None]:
    """Those of the first turns that fit in one request, and the last of these turns."""
    found: list[str] = []
    through = None
    for turn in turns:
        said = told(turn.text) if turn.role == "user" and not turn.mark else []
        said = [defuse(each) for each in said if len(each) <= _LONGEST][:_SENTENCES]
        if len(found) + len(said) > _SENTENCES:
            break
        found, through = found + said, turn
    return list(dict.fromkeys(found)), through


def request_for(said: Sequence[str], known: Sequence[Fact], seconds: float) -> Request:
    """`known` comes most alike first. A fact under a known subject takes the old one's place."""
    kinds = {"enum": ["fact", "preference", "decision"]}
    fact = object_of({"quote": {"enum": list(said)}, "kind": kinds, "subject": TEXT, "text": TEXT})
    schema = object_of({"facts": {"type": "array", "items": fact, "maxItems": len(said)}})
    subjects = "; ".join(list(dict.fromkeys(defuse(shortened(each.subject, 40)) for each in known))[:_SUBJECTS])
    text = f"Known subjects: {subjects}\n" * bool(subjects) + quote("\n".join(said))
    system, examples = script("compact_facts")
    return Request(system, [Message("user", text)], schema, seconds=seconds, examples=examples)
