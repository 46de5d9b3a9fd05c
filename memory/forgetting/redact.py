"""A turn that stays, with the text taken out of all but its words."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from memoranda.documents.reference import FIELDS
from memoranda.evidence.citation import Citation
from memoranda.memory.record.editions import kind_of
from memoranda.memory.record.tombstones import summary_id
from memoranda.memory.types import Turn, TurnDetails

Holds = Callable[[str], bool]

GONE = "[forgotten]"
# Keys whose values are ids or data, not prose.
_NAMES = {"uses", "read", "opened", "stored", "work", "turn", "sha256", "images", "origin"}
_OF_A_CLAIM = {"text", "verdict", "reason"}
_VERDICTS = ("supported", "contradicted", "unsupported", "unchecked")
_OF_A_STEP = {"number", "thought", "name", "args", "output", "ok", "seconds"}
_OF_A_CITATION = {*Citation.__dataclass_fields__, *FIELDS}
_OF_A_REPORT = {"id", "kind", "style", "spans", "rows", "quotes", "blocks", "columns", "column", "value", "complete"}
# Without these words of ours, a table or report couldn't be read back.
_SHAPES = """title heading paragraph note bullet numbered code table bold italic math citation flag
    request cell correction topic revision plan gaps finding report""".split()  # noqa: SIM905
_OF_USAGE = {"input_tokens", "output_tokens", "requests"}
_OUR_KEYS = {*TurnDetails.__annotations__, *_NAMES, *_OF_A_CLAIM, *_OF_A_STEP, *_OF_A_CITATION, *_OF_USAGE}
_OUR_KEYS |= _OF_A_REPORT


def stand_in(name: str) -> str:
    return f"session-{summary_id(name)[1:]}"


def speaker_id(name: str) -> str:
    return f"speaker-{summary_id(name)[1:]}"


def without_pictures(turn: Turn) -> Turn:
    steps = [step | {"images": []} if step.get("images") else step for step in turn.checked.get("steps", [])]
    return replace(turn, details={**turn.details, "steps": steps}) if steps else turn


def redacted(turn: Turn, holds: Holds, in_name: Holds | None = None) -> Turn:
    """Without `in_name`, ids are left alone."""

    def without(value: Any, key: str) -> Any:
        if (key in ("kind", "style", "table", "research") and value in _SHAPES) or (
            key == "id" and kind_of(str(value))
        ):
            return value
        if isinstance(value, dict):
            kept = {}
            for place, (name, item) in enumerate(value.items(), 1):
                stays = name in _OUR_KEYS or name.startswith(GONE) or not holds(name)
                kept[name if stays else f"{GONE} {place}"] = without(item, name)
            return kept | {"images": []} if "images" in kept and kept != value else kept  # a plot can show the text
        if isinstance(value, list):
            return [without(item, key) for item in value]
        if key == "verdict" and value in _VERDICTS:  # forgetting "supported" must not unmark a failed claim
            return value
        if isinstance(value, str) and key in _NAMES:
            return stand_in(value) if in_name and in_name(value) else value
        is_text = isinstance(value, str) or (type(value) in (int, float) and key not in _OUR_KEYS)
        return GONE if is_text and value != GONE and holds(str(value)) else value

    turn = replace(turn, details=without(turn.details, ""), caveat=without(turn.caveat, ""))
    if in_name and turn.ref and in_name(turn.ref):
        turn = replace(turn, ref=None)
    return turn
