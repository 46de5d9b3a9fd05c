"""Raised text on the line: 10⁶, x^(1/2)."""

import re
from collections.abc import Iterable
from itertools import groupby

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_RAISABLE = re.compile(r"[-+−–]?[0-9]++(?:(?:, ?|[-–])[0-9]++)*+[-+−]?|[-+−–]")  # a power, a charge or citations
_READS_WELL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|o|TM|\[.*\]|\(.*\)|[\W_]*")
_ONE_TERM = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]|[∞′*]|\([^()]*\)")


def raised(text: str) -> str:
    """Superscript in prose, so that 10⁶ is never read as 106."""
    core = text.strip()
    if _READS_WELL.fullmatch(core) and not _RAISABLE.fullmatch(core):
        return text
    return text.replace(core, power(core), 1)


def with_raised(pieces: Iterable[tuple[str, bool]]) -> str:
    """Each piece comes with whether it is raised. An editor may have split one exponent into several."""
    runs = ((up, "".join(text for text, _ in run)) for up, run in groupby(pieces, lambda piece: piece[1]))
    return "".join(raised(text) if up else text for up, text in runs)


def power(text: str) -> str:
    if re.fullmatch(r"[′″'*†]+", text):
        return text
    return text.translate(_RAISED) if _RAISABLE.fullmatch(text) else f"^{term(text)}"


def term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
