"""Whether a claim keeps to its quotes: its numbers, its quotations, its markers and its addresses."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import partial

from memoranda.documents.reference import Reference
from memoranda.evidence.check.quotations import LookUp, with_quotations
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim, Verdict
from memoranda.text.numbers import unit_clashes, unsupported_numbers
from memoranda.text.quote_match import contains_quote
from memoranda.text.words import urls_in

_INDEX = re.compile(r"(?<=[\w\]])\[\d+\]|(?<=[^\W\d]|[})$])[_^](?:\d+|\{[^{}]{1,20}\})")  # x[1], a_1, R^{2}
_ITEM_NUMBER = re.compile(r"^[#>*\s]*\d{1,2}[.)]\s")


@dataclass(frozen=True)
class Known:
    """What a claim may use beside its quotes."""

    texts: Sequence[str] = ()  # whose numbers it may repeat, such as the question
    computed: Sequence[str] = ()  # whose numbers it may also round
    works: Sequence[Reference] = ()  # that it may name
    urls: Container[str] | None = None  # that it may give. None leaves addresses unchecked
    look_up: LookUp | None = None  # for its quotations, where more is at hand than its quotes


def check(claim: Claim, known: Known) -> Claim:
    """The claim with its faults. One that has any has failed, and needs no judge."""
    sources = [source for source in claim.sources if source.stands]
    numbers = strange_numbers(claim, known)
    faults = [f"{', '.join(numbers)} not in its quotes"] if numbers else []
    clashes = [] if claim.from_a_figure else unit_clashes(claim.bare, _evidence(sources))
    faults += clashes
    if not all(each.stands for each in with_quotations(claim.text, [], known.look_up or partial(_in_quotes, sources))):
        faults.append("the quoted words are not in its quotes")
    if not {source.marker for source in sources}.issuperset(claim.markers):
        faults.append("it cites no checked quote")
    if known.urls is not None and not all(url in known.urls for url in urls_in(claim.bare)):
        faults.append("the address is not a source")
    verdict: Verdict = "contradicted" if clashes else "unsupported" if faults else "unchecked"
    return replace(claim, faults=faults, verdict=verdict, reason="; ".join(faults))


def strange_numbers(claim: Claim, known: Known) -> list[str]:
    """Those that nothing accounts for. What is read from a figure can't be checked, and is marked in place of that."""
    if claim.from_a_figure:
        return []
    sources = [source for source in claim.sources if source.verified]
    text = _ITEM_NUMBER.sub("", _INDEX.sub(" ", claim.bare))
    for url in urls_in(text):
        text = text.replace(url, " ")
    # A work is named by its title, or by its author and year.
    cited = [source.reference for source in sources if source.reference]
    named = [*cited, *(work for work in known.works if work.authors and work.authors[0].family in text)]
    for title in {*(work.title for work in (*known.works, *cited)), *(source.title for source in sources)}:
        text = text.replace(title, " ") if " " in title else text
    years = [str(work.year) for work in named if work.year]
    return unsupported_numbers(text, [*_evidence(sources), *known.texts, *years], known.computed)


def _evidence(sources: Sequence[Citation]) -> list[str]:
    return [part for source in sources for part in (source.quote, source.context)]


def _in_quotes(sources: Sequence[Citation], marker: str, words: str) -> Citation:
    cited = [source for source in sources if source.marker == marker]
    title = next((source.reference.title if source.reference else source.title for source in cited), "")
    return Citation(
        marker, "", title, words, any(each.verified and contains_quote(each.quote, words) for each in cited)
    )
