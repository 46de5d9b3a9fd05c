"""The least that `forget` takes out of a document: a sentence, a table's row, or a line that stands alone."""

import re
from collections.abc import Iterable, Iterator

from memoranda.evidence.sentences import sentence_spans, trimmed
from memoranda.text.words import STOP_WORDS, UNSPACED_RUN

Span = tuple[int, int]

_PARAGRAPH = re.compile(r"(?:^[^\S\n]*+\S.*+\n?)++", re.M)
_LINE = re.compile(r".+")
_OPENS_A_BLOCK = re.compile(r"\s*(?:[-*+•] |\d{1,3}[.)] |#{1,6} |\||```)")
_IS_A_BLOCK = re.compile(r"\s*(?:#{1,6} |\||```)")
_CELLS = re.compile(r"\S[,;]\S|\S\t|\s\|\s")
_STOP = re.compile(r"[.!?…][\"')\]”’»]*(?:\s|$)|[。！？]")
_CLOSED = re.compile(r"(?:\w{4}[.!?]|[。！？])[\"')\]”’»」]*\s*$")
_RULE = re.compile(r"\n\|[-|: ]*-[-|: ]*(?:\n|$)")
_EMPTY_TABLE = re.compile(r"(?:\A|(?<=\n\n))(?:\|[-|: ]*+(?:\n|\Z)){2,}+(?:\n|\Z)")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_WRAPPED_AT = 50  # characters; prose is seldom wrapped narrower


def units(text: str) -> Iterator[Span]:
    """In order. Together they hold every letter and digit."""
    for paragraph in _PARAGRAPH.finditer(text):
        lines = list(_LINE.finditer(text, *paragraph.span()))
        delimited = len(lines) > 1 and sum(bool(_CELLS.search(line[0])) for line in lines) >= 0.8 * len(lines)
        width = max(len(line[0]) for line in lines)
        last_stop = max((stop.start() for stop in _STOP.finditer(text, *paragraph.span())), default=-1)
        start = paragraph.start()
        for line, following in zip(lines, [*lines[1:], None], strict=True):
            is_row = delimited or line[0].lstrip().startswith("|")
            if is_row or not following or not _is_wrapped(line[0], following[0], width, last_stop > line.end()):
                spans = trimmed(text, start, line.end()) if is_row else sentence_spans(text, start, line.end())
                yield from (span for span in spans if _ALPHANUMERIC.search(text, *span))
                start = line.end()


def runs_on(unit: str, following: str) -> bool:
    """Whether the last unit of a page and the first of the next are one sentence."""
    return following[0].islower() and not _IS_A_BLOCK.match(unit) and not _STOP.search(unit[-3:])


def without(text: str, spans: Iterable[Span]) -> str:
    """The rest keeps its paragraphs, and a table its shape. Nothing, if no letter or digit is left."""
    parts, gaps, at = list[str](), list[str](), 0
    for start, stop in [*sorted(spans), (len(text), len(text))]:
        kept = text[at:start]
        if text.startswith("|", start) and _RULE.match(text, stop):
            kept += re.sub(r"(?:\\\||[^|])+", " ", text[start:stop])
        if body := kept.strip():
            gaps.append(kept[: len(kept) - len(kept.lstrip())])
            widest = max(reversed(gaps), key=lambda gap: gap.count("\n"))
            parts += [widest if parts else "", body]
            gaps = [kept[len(kept.rstrip()) :]]
        else:
            gaps.append(kept)
        at = stop
    rest = _EMPTY_TABLE.sub("", "".join(parts)).rstrip()
    return rest if _ALPHANUMERIC.search(rest) else ""


def _is_wrapped(line: str, following: str, width: int, stop_ahead: bool) -> bool:
    """Whether the line ended only because it was full. A list or a log has no full stop to come."""
    if _OPENS_A_BLOCK.match(following) or _IS_A_BLOCK.match(line) or _CLOSED.search(line[-20:]):
        return False
    last, first = line.split()[-1], following.split()[0]
    if last[-1] in ",-" or (last in STOP_WORDS and last.islower()):
        return True
    needed = len(line) + 1 + len(first)
    if first[0].isupper():
        return stop_ahead and needed > max(width, _WRAPPED_AT) - 3
    return stop_ahead and (needed >= min(0.7 * width, _WRAPPED_AT) or bool(UNSPACED_RUN.match(first)))
