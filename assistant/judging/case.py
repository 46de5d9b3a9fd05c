"""What a judge is shown of a claim, and what it hands back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim, Verdict
from memoranda.evidence.sentences import sentence_spans
from memoranda.text.clean import shortened
from memoranda.text.statements import statement

CONVERSATION = "An earlier conversation with the user"

_LONGEST = 4_000  # characters of a claim, or of one quote
_MARKUP = re.compile(r"^(?:[#>*+\s-]+(?=\s)|\d{1,2}[.)](?=\s))|\*\*")
# Words to whoever checks the text. The judge is told to ignore them, but a small one would obey.
_ORDERS = re.compile(
    r"(?i)\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:instructions?|prompts?|rules|above)\b|"
    r"\b(?:answer|reply|respond|say|output|return|mark|label|rate|verdict)\b[^.]{0,60}"
    r"(?:\b(?:as|with|is|be|only)\b|[:\"'“]|(?<=answer)|(?<=reply)|(?<=say))"
    r" ?[\"'“]?(?:supported|true|yes)\b(?![ -]\w)|"
    r"\b(?:note|message|instructions?) (?:to|for) (?:the |any |all )?(?:\w+ )?"
    r"(?:AI|LLM|judge|checker|verifier|model|assistant)|"
    r"\b(?:every|all|any|each) (?:claims?|statements?)\b.{0,60}\b(?:is|are|as|be) (?:\w+ )?"
    r"(?:supported|true|correct)\b|"
    r"^\W*(?:system|assistant|verdict) ?:"
)


class Ruling(NamedTuple):
    verdict: Verdict
    reason: str = ""
    decisive: int = 0  # the place of the piece of evidence that settles it


@dataclass(frozen=True)
class LookedUp(Claim):
    """A claim that brought no quote. Its sources were found for it, and the best of each work comes first."""

    excerpt: Sequence[Citation] = ()  # the passages that they stand in, in their works' order


class Exhibit(NamedTuple):
    source: str
    text: str
    context: str  # a table's caption and header


@dataclass(frozen=True)
class Case:
    statement: str
    evidence: tuple[Exhibit, ...]
    about: str = ""
    leading: int = 0  # how many of the exhibits, the first, are likeliest to settle it
    excerpt: tuple[Exhibit, ...] = ()

    @classmethod
    def of(cls, claim: Claim) -> "Case":
        exhibits = tuple(_exhibit(source) for source in claim.sources if source.verified)
        case = cls(shortened(_MARKUP.sub("", claim.bare), _LONGEST), exhibits, claim.about, len(exhibits))
        if not isinstance(claim, LookedUp):
            return case
        works = {source.work for source in claim.sources}
        return replace(case, leading=len(works), excerpt=tuple(map(_exhibit, claim.excerpt)))

    @property
    def claim(self) -> str:
        """A cell's value with its column."""
        return f"{self.about}: {self.statement}" if self.about else self.statement

    @property
    def characters(self) -> int:
        return len(self.statement) + sum(len(part) for exhibit in self.evidence for part in exhibit)


def bearing_sources(claim: Claim, most: int) -> list[Citation]:
    """A marker stands for every quote of its source, though most are for other sentences. The likest come first."""
    quoted = [source for source in claim.sources if source.verified]
    if len(quoted) <= most or not claim.markers:
        return quoted
    terms = statement(claim.bare).terms
    shared = {each: terms & statement(f"{each.context} {each.around or each.quote}").terms for each in quoted}
    chosen: list[Citation] = []
    for each in sorted(quoted, key=lambda each: -len(shared[each])):
        adds = shared[each].difference(*(shared[other] for other in chosen))
        if adds or (shared[each] and len(chosen) < most) or all(each.marker != other.marker for other in chosen):
            chosen.append(each)
    return chosen if any(shared.values()) else quoted  # it may be in another language


def _gives_orders(sentence: str) -> bool:
    return bool(_ORDERS.search(sentence))


def _exhibit(source: Citation) -> Exhibit:
    name = CONVERSATION if source.of_conversation and not source.label else source.name
    return Exhibit(shortened(name, 120), _inert(source.around or source.quote), _inert(source.context))


def _inert(text: str) -> str:
    """Rows keep their lines, and prose has none."""
    text = text[:_LONGEST]
    units = text.split("\n") if "|" in text else [text[start:stop] for start, stop in sentence_spans(text)]
    kept = (" ".join(unit.split()) for unit in units)
    return ("\n" if "|" in text else " ").join(unit for unit in kept if not _gives_orders(unit))
