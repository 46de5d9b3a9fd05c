"""Marked blocks become a manuscript: only the quotes that it cites are kept, and each checked sentence is a claim."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.references import Works
from memoranda.assistant.research.sentences import ReportSentence, parts_of, plain_text, sentences_in
from memoranda.assistant.writers.blocks import Block, Line
from memoranda.assistant.writers.markdown import as_markdown
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim

SUMMARY = "Summary"


def assembled(
    manuscript: Manuscript,
    blocks: Sequence[Block],
    quotes: Sequence[Citation],
    rulings: Mapping[str, Claim],
    kept: int = 0,
) -> Manuscript:
    """The first `kept` quotes stay in their order, so that a revision leaves the works their numbers."""
    places = sorted(cited_places(blocks), key=lambda place: min(place, kept))
    blocks = renumbered(blocks, {old: new for new, old in enumerate(places)})
    manuscript = replace(manuscript, blocks=blocks, sources=[quotes[place] for place in places])
    works = Works(manuscript)
    numbers = {replace(each, marker=""): each.marker for group in works.quotes.values() for each in group}
    sources = [replace(each, marker=numbers[replace(each, marker="")]) for each in manuscript.sources]
    summary = next((part.blocks[1:] for part in parts_of(blocks) if part.name == SUMMARY), [])
    gist = " ".join(filter(None, (plain_text(each.spans) for each in summary)))
    return with_claims(replace(manuscript, title=plain_text(blocks[0].spans), summary=gist, sources=sources), rulings)


def with_claims(manuscript: Manuscript, rulings: Mapping[str, Claim]) -> Manuscript:
    """`rulings` go by the keys of sentences. A claim's text is as it stands in the report's Markdown."""
    works, claims, keys, flags = Works(manuscript), [], [], []
    for sentence, ruling in ruled(manuscript, rulings):
        sources = [manuscript.sources[int(each.marker) - 1] for each in sentence.claim.sources]
        text = as_markdown([Block("paragraph", works.groups(sentence.spans))])
        claims.append(Claim(text, sources, verdict=ruling.verdict, reason=ruling.reason, about=sentence.claim.about))
        keys.append(sentence.key)
        flags += [replace(ruling, text=sentence.text).warning] * ruling.failed
    return replace(manuscript, claims=claims, sentences=keys, flags=flags or ([] if rulings else manuscript.flags))


def ruled(manuscript: Manuscript, rulings: Mapping[str, Claim]) -> Iterator[tuple[ReportSentence, Claim]]:
    sentences = (each for block in manuscript.blocks for each in sentences_in(block, manuscript.sources))
    return ((each, rulings[each.key]) for each in sentences if each.key in rulings)


def cited_places(blocks: Sequence[Block]) -> list[int]:
    """As they are first cited."""
    return list(dict.fromkeys(at for each in blocks for line in each.lines for span in line for at in span.quotes))


def renumbered(blocks: Sequence[Block], places: Mapping[int, int]) -> list[Block]:
    def moved(line: Line) -> Line:
        return [
            replace(span, text="", quotes=tuple(places[at] for at in span.quotes if at in places))
            if span.style == "citation"
            else span
            for span in line
        ]

    return [each.with_lines(moved) for each in blocks]
