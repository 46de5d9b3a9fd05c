"""Turns the markers of a report's sentences into citations, and marks each sentence that fails its check."""

import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import replace

from memoranda.assistant.events import Event
from memoranda.assistant.judging.judge import Judge
from memoranda.assistant.research.evidence import NO_QUOTE, Evidence
from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.sentences import CODE, ReportSentence, edited, sentences_in, with_marks
from memoranda.assistant.writers.blocks import Block, Line, Span
from memoranda.evidence.check.claims import Known, check, strange_numbers
from memoranda.evidence.check.factual import states_a_fact
from memoranda.evidence.citation import FROM_A_FIGURE, Citation
from memoranda.evidence.claim import Claim, joined_groups
from memoranda.text.words import urls_in, words

# Citations as scholars write them. After a figure, or within a sentence, [2-5] may be an interval.
_RANGE = re.compile(r"(?<=[a-z”] )\[([1-9]\d?)[-–]([1-9]\d?)\](?=\.(?:\s|$)|$)")
_PAGED = re.compile(r"\[(\d{1,3}), ?pp?\. ?(\d[\d,– -]{0,20})\]")
_NAME = r"\b(?P<name>[A-ZÀ-ÖØ-Þ][^\W\d_]+(?:[-'’][^\W\d_]{2,})?)(?: et al\.?| (?:and|&) [^\W\d_]+)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)[a-z]?"
_NAMED_WORKS = re.compile(rf"{_NAME}(?:['’]s)? \({_YEAR}[,)]"), re.compile(rf"(?<=[(;]) ?{_NAME},? {_YEAR}(?=[,;)])")
_NO_VALUE = re.compile(r"(?i)\W*(?:n/a|none|unknown|not (?:stated|reported|given))?\W*")


class Marking:
    """A citation's `quotes` are places in the evidence."""

    def __init__(self, evidence: Evidence, topic: str, rulings: Mapping[str, Claim] | None = None) -> None:
        self.claims: dict[str, Claim] = {}  # by the sentence's key; without `rulings`, as code alone has checked them
        self.evidence, self._rulings, self._topic = evidence, rulings or {}, topic
        self._all = [quote.citation for quote in evidence.quotes]
        links = [link for origin in evidence.origins for link in (*origin.names, origin.work.link or "")]
        urls = {*links, *urls_in(topic), *(url for each in self._all for url in urls_in(each.quote))}
        self._known = Known((), evidence.computed, [origin.work for origin in evidence.origins], urls)

    @property
    def failed(self) -> list[Claim]:
        return [claim for claim in self.claims.values() if claim.failed]

    def block(self, block: Block, also: Sequence[str] = (), *, must_cite: bool = True) -> Block:
        """`also` is further text whose numbers the block may use."""
        if block.kind == "code":
            return block
        block, known, marks = block.with_lines(self._cited), replace(self._known, texts=also), []
        for sentence in sentences_in(block, self._all):
            if claim := self._checked(sentence, known, must_cite):
                claim = self.claims[sentence.key] = self._rulings.get(sentence.key, claim)
                marks += [(sentence, FROM_A_FIGURE)] * claim.from_a_figure + [(sentence, claim.status)] * claim.failed
        return with_marks(block, marks)

    def _checked(self, sentence: ReportSentence, known: Known, must_cite: bool) -> Claim | None:
        """None if it has nothing for a judge, and no fault."""
        found = sentence.claim
        lent = [each for each in self._all if each.verified] if sentence.is_label else []
        claim = check(replace(found, sources=found.sources or lent), known)
        if strangers := list(self._strange_works(found, known)):
            reason = "; ".join([f"{', '.join(strangers)} is not among the sources", *claim.faults])
            claim = replace(claim, verdict="unsupported", reason=reason)
        claim = replace(claim, sources=found.sources, text=re.sub(f"{CODE}+", "…", claim.text))
        if claim.failed or (claim.from_a_figure and claim.markers):
            return claim
        if sentence.is_label or _NO_VALUE.fullmatch(claim.bare):
            return None
        computed = bool(strange_numbers(claim, replace(known, computed=())))
        if claim.sources:  # the judge must see what the research's code printed too
            outputs = [Citation(title="Output of code", quote=each, verified=True) for each in known.computed]
            return replace(claim, sources=[*claim.sources, *outputs * computed])
        if must_cite and not computed and (claim.about or states_a_fact(claim.bare)):
            return replace(claim, verdict="unsupported", reason="it cites nothing")
        return None

    def _strange_works(self, claim: Claim, known: Known) -> Iterator[str]:
        """Those that it names, which are no source and which no quote of its own names."""
        quoted = set(words(" ".join([self._topic, *(source.quote for source in claim.sources)])))
        for found in (found for pattern in _NAMED_WORKS for found in pattern.finditer(claim.bare)):
            name, year = found["name"], int(found["year"])
            named = (work for work in known.works if work.year in (None, year))
            names = (text for work in named for text in (work.title, *(author.family for author in work.authors)))
            if not quoted >= {*words(name)} and not any(name.casefold() in text.casefold() for text in names):
                yield f"{name} ({year})"

    def _cited(self, line: Line) -> Line:
        line = [span if span.style in ("code", "math") else replace(span, text=self._tidy(span.text)) for span in line]
        text = "".join(CODE * len(span.text) if span.style == "code" else span.text for span in line)
        return edited(line, [(start, stop, self._group(markers)) for start, stop, markers in joined_groups(text)])

    def _tidy(self, text: str) -> str:
        """Left as they are, a range's numbers would be read as those of the references. Pages come from the quotes."""

        def listed(found: re.Match[str]) -> str:
            first, last = int(found[1]), int(found[2])
            return str([*range(first, last + 1)]) if first < last <= len(self._all) else found[0]

        def paged(found: re.Match[str]) -> str:
            quote, pages = self.evidence.quote(found[1]), [int(page) for page in re.findall(r"\d+", found[2])]
            elsewhere = quote and not min(pages) <= (quote.citation.page or 0) <= max(pages)
            return f"[{NO_QUOTE if elsewhere else found[1]}]"

        return _RANGE.sub(listed, _PAGED.sub(paged, text)).replace("[?]", f"[{NO_QUOTE}]")

    def _group(self, markers: Sequence[str]) -> Line:
        known = [int(marker) - 1 for marker in markers if self.evidence.quote(marker)]
        spans = [Span("", "citation", quotes=tuple(dict.fromkeys(known)))] * bool(known)
        spans += [Span("", "citation")] * (len(known) < len(markers))
        return [each for span in spans for each in (Span(", "), span)][1:]


def judged(
    write: Callable[[Marking], Manuscript], evidence: Evidence, topic: str, judge: Judge
) -> Generator[Event, None, tuple[Manuscript, list[Claim]]]:
    """What `write` makes once the judge has ruled on all its sentences together, and those that failed."""
    write(first := Marking(evidence, topic))
    rulings = dict(zip(first.claims, (yield from judge.judged(list(first.claims.values()))), strict=True))
    return write(marking := Marking(evidence, topic, rulings)), marking.failed
