"""Puts each group of citations into its sentence, where and how the style wants it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from memoranda.assistant.writers.blocks import Line, Span, Style, text_of
from memoranda.assistant.writers.citing.processor import Processor
from memoranda.documents.reference import Reference

_STOP = re.compile(r"[.,;:!?。，]+")
_PROSE = ("", "bold", "italic")


def with_citations(line: Line, processor: Processor, works: Mapping[int, Reference]) -> Line:
    """Each span with `cites` gets its `parts`. A raised number or a note's mark follows the punctuation."""
    done: Line = []
    for span in line:
        if span.cites:
            done = _with_group(done, span, processor, works)
        elif done and _is_mark(done[-1]) and span.style in _PROSE and (stop := _STOP.match(span.text)):
            done[-1:] = [replace(span, text=stop[0]), done[-1], replace(span, text=span.text[stop.end() :])]
        else:
            done.append(span)
    return [span for span in done if span.text]


def _with_group(done: Line, span: Span, processor: Processor, works: Mapping[int, Reference]) -> Line:
    before = done.pop() if done and done[-1].style in _PROSE else Span("", comment=span.comment)
    text, cites = before.text.rstrip(), span.cites
    if len(cites) == 1 and not (processor.numeric or processor.in_notes):
        named = _with_authors(text, works[cites[0].number])
        if named and processor.short(cites[0].number)[1]:
            text, cites = named, (replace(cites[0], named=True),)
    parts, cites = processor.cite(cites)
    style: Style = "footnote" if processor.in_notes else "citation"
    span = replace(span, text=text_of(parts), style=style, parts=tuple(parts), cites=cites)
    space = " " * bool((text or done) and not _is_mark(span) and not text.endswith(("(", "[")))
    return [*done, replace(before, text=text + space), span]


def _with_authors(text: str, work: Reference) -> str | None:
    """If it ends by naming the work, as "Soler et al. (2014)" and "Soler 2014" do, then up to "Soler et al."."""
    if not work.authors:
        return None
    first, *others = (author.family for author in work.authors)
    rest = f" and {others[0]}" if len(others) == 1 else " et al." * bool(others)
    names, year = (
        rf"(?: (?:and|&) {re.escape(others[0])}| et al\.?)" if others else "",
        rf"(?:,? {work.year}| \({work.year}\))",
    )
    found = re.search(rf"(?<![\w-]){re.escape(first)}(?:{names}{year}?|{year})$", text)
    return found and f"{text[: found.start()]}{first}{rest}"


def _is_mark(span: Span) -> bool:
    return span.style == "footnote" or (bool(span.parts) and all(part.style == "raised" for part in span.parts))
