"""Doubts leave the sentences, and become comments on them."""

from dataclasses import replace

from memoranda.assistant.writers.blocks import Line, Span, between, commented, text_of
from memoranda.evidence.claim import claims_in


def with_comments(line: Line) -> Line:
    """A flag in brackets stands after the sentence that it is about."""
    kept: Line = []
    doubts: list[tuple[int, str]] = []
    for span in line:
        if span.style == "flag" and span.text.startswith("[") and (before := text_of(kept).rstrip()):
            kept = list(between(kept, 0, len(before)))
            doubts.append((len(before), f"{span.text[1:2].upper()}{span.text[2:].removesuffix(']')}"))
        else:
            kept.append(span)
    starts = [claim.start for claim in claims_in("".join(map(_masked, kept)), ())] if doubts else []
    for stop, doubt in doubts:
        kept = commented(kept, max((start for start in starts if start < stop), default=0), stop, doubt)
    return kept


def without_doubts(line: Line) -> Line:
    return [replace(span, comment="") for span in with_comments(line)]


def _masked(span: Span) -> str:
    """So that no sentence ends inside a citation or a formula."""
    mask = {"citation": " ", "math": "X", "code": "X"}.get(span.style)
    return mask * len(span.text) if mask else span.text
