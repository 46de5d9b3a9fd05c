"""A report's list of references. It is made from the citations, and made again whenever a stored report is opened."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from memoranda.assistant.research.evidence import Origin, origins_of
from memoranda.assistant.research.report import Cited, Report
from memoranda.assistant.writers.blocks import Block, Line, Span, block
from memoranda.documents.reference import citation_key
from memoranda.evidence.citation import FROM_A_FIGURE, REMOVED, Citation

_HEADING = block("heading", "References")
_CHECKED = "Code found each quote in its source. That doesn't show that the source is right, or supports the claim."


def references_of(citations: Sequence[Citation]) -> tuple[list[Cited], list[Block]]:
    """A citation's marker is the number of its reference."""
    by_number: dict[int, list[Citation]] = {}
    for citation in citations:
        if citation.marker.isdecimal():
            by_number.setdefault(int(citation.marker), []).append(citation)
    taken = {citation.key for citation in citations if citation.key}
    cited, blocks = [], []
    for number, quotes in sorted(by_number.items()):
        origin = origins_of(quotes, one=True)[0]
        reference, key = replace(origin.work.cited(), title=origin.work.title or origin.url), origin.key
        if not key and (reference.link or origin.removed or Path(origin.url).is_absolute()):
            taken.add(key := citation_key(reference, taken))
        cited.append(Cited(number, key, reference, pages_of(quotes), origin.work.retracted, origin.removed))
        blocks += [
            Block("reference", _entry(cited[-1], origin), number=number, label=f"[{number}]"),
            *map(_quoted, quotes),
        ]
    return cited, [_HEADING, *blocks, Block("paragraph", [Span(_CHECKED, "italic")])] if blocks else []


def with_references(report: Report, citations: Sequence[Citation]) -> Report:
    """`report` with the references of these citations in place of its own."""
    first = next((at for at, each in enumerate(report.blocks) if each.kind == "reference"), None)
    cited, blocks = references_of(citations)
    if not first or [each.number for each in cited] != [each.number for each in report.references]:
        return report
    return replace(report, references=cited, blocks=[*report.blocks[: first - 1], *blocks])


def pages_of(citations: Iterable[Citation]) -> list[int]:
    return sorted({citation.page for citation in citations if citation.page})


def paged(pages: Sequence[int]) -> str:
    return f"{'p.' if len(pages) == 1 else 'pp.'} {', '.join(map(str, pages))}"


def _entry(cited: Cited, origin: Origin) -> Line:
    reference = cited.reference
    line = [Span("Retracted. ", "flag")] * cited.retracted + [Span(f"{REMOVED.capitalize()}. ", "flag")] * cited.removed
    if origin.url.startswith("memory:") and not cited.key:
        line.append(Span("From memory: "))
    line.append(Span(replace(reference, doi=None, arxiv=None, url=None).formatted()))
    if cited.pages:
        line.append(Span(f" Cited at {paged(cited.pages)}."))
    if reference.link:
        line += [Span(" "), Span(reference.link, "link")]
    elif Path(origin.url).is_absolute():  # the name alone, since a report is handed to others
        line.append(Span(f" File: {Path(origin.url).name}"))
    return line


def _quoted(citation: Citation) -> Block:
    words, page = " ".join(citation.quote.split()), f" (p. {citation.page})" if citation.page else ""
    if citation.figure:
        return block("quote", f"{FROM_A_FIGURE.capitalize()}, and not checked{': ' * bool(words)}{words}{page}")
    return block("quote", f"“{words}”{page}")
