"""A claim: one sentence, or one cell of a table, and the citations that it rests on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from memoranda.evidence.citation import Citation
from memoranda.text.clean import shortened
from memoranda.text.markers import Group, marker_groups
from memoranda.text.words import sentences, words

Verdict = Literal["supported", "contradicted", "unsupported", "unchecked"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
FAILED = ("contradicted", "unsupported")
SIGNS: dict[Verdict, str] = {"supported": "✓", "contradicted": "✗", "unsupported": "✗", "unchecked": "?"}

_SHOWN_CHARACTERS = 120
_ABBREVIATION = re.compile(r"\b(?:et al|vs|cf|e\.g|i\.e|Figs?|Eqs?|Dr|St|pp?|[A-Z])\.$")


@dataclass(frozen=True)
class Claim:
    text: str  # with its markers
    sources: Sequence[Citation] = ()
    start: int = 0  # in the text that holds it
    faults: Sequence[str] = ()  # what `check` found
    verdict: Verdict = "unchecked"
    reason: str = ""  # why it isn't supported, as a clause
    about: str = ""  # what it gives the value of, such as a cell's column

    @property
    def failed(self) -> bool:
        return self.verdict in FAILED

    @property
    def status(self) -> str:
        return verdict_in_words(self.verdict, self.reason)

    @property
    def stop(self) -> int:
        return self.start + len(self.text)

    @property
    def markers(self) -> list[str]:
        return [marker for group in marker_groups(self.text) for marker in group.markers]

    @property
    def bare(self) -> str:
        """Without its markers."""
        text = self.text
        for start, stop, _ in reversed(joined_groups(text)):
            text = text[:start].removesuffix(" ") + text[stop:]
        return text

    @property
    def warning(self) -> str:
        said = f"{self.verdict.capitalize()}: “{shortened(self.bare, _SHOWN_CHARACTERS)}”"
        return f"{said} ({self.reason})." if self.reason else said

    @property
    def from_a_figure(self) -> bool:
        return any(source.figure for source in self.sources)


def verdict_in_words(verdict: Verdict, reason: str = "") -> str:
    """For every front end and export: "contradicted: 0.26 is in ng/ml in its quotes, not mmol/L"."""
    return f"{verdict}: {reason}" if reason else verdict


def stored_claims(claims: Sequence[Claim]) -> list[dict[str, Any]]:
    """For the details of the turn that holds their text. Its citations are stored once, beside them."""
    return [{"text": claim.text, "verdict": claim.verdict, "reason": claim.reason} for claim in claims]


def read_claims(stored: object, citations: Sequence[Citation] = ()) -> list[Claim]:
    """From `stored_claims`. An imported file can hold anything."""
    claims = []
    for each in stored if isinstance(stored, list) else ():
        if isinstance(each, dict) and isinstance(text := each.get("text"), str) and each.get("verdict") in VERDICTS:
            sources = [citation for citation in citations if citation.marker in Claim(text).markers]
            claims.append(Claim(text, sources, verdict=each["verdict"], reason=str(each.get("reason") or "")))
    return claims


def failed_claims(stored: object) -> list[Claim]:
    return [claim for claim in read_claims(stored) if claim.failed]


def failure_caveat(stored: object) -> str | None:
    """What whoever recalls a text must know of these, its claims."""
    return (
        " ".join(f"Failed its check, so not to be believed. {claim.warning}" for claim in failed_claims(stored)) or None
    )


def without_failed(text: str, stored: object, gap: str = "[…]") -> str:
    for claim in failed_claims(stored):
        text = text.replace(claim.text, gap) if claim.text else text
    return text


def markers_behind(quote: str, claims: Sequence[Claim]) -> list[str]:
    """Those of the claims that `quote` is from."""
    said = words(Claim(quote).bare.casefold())
    wanted = f" {' '.join(said)} "
    texts = ((f" {' '.join(words(claim.bare.casefold()))} ", claim) for claim in claims if said)
    return [marker for text, claim in texts if wanted in text or text in wanted for marker in claim.markers]


def claims_in(text: str, citations: Sequence[Citation]) -> list[Claim]:
    """Each sentence, with those of `citations` whose markers it has."""
    claims = []
    for start, stop in _sentences(text):
        markers = Claim(text[start:stop]).markers
        claims.append(Claim(text[start:stop], [each for each in citations if each.marker in markers], start))
    return claims


def joined_groups(text: str) -> list[Group]:
    """[1][2] and [1], [2] are one group."""
    groups: list[Group] = []
    for group in marker_groups(text):
        if groups and not text[groups[-1].stop : group.start].strip(", "):
            groups[-1] = Group(groups[-1].start, group.stop, [*groups[-1].markers, *group.markers])
        else:
            groups.append(group)
    return groups


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    """Markers after a sentence's full stop are still its own."""
    closing = {start: stop for start, stop, _ in joined_groups(text)}
    start = stop = 0
    for sentence in sentences(text):
        stop = text.index(sentence, stop) + len(sentence)
        following = _after_space(text, stop)
        end = closing.get(following, stop)
        goes_on = _ABBREVIATION.search(sentence[-10:]) and following < len(text) and "\n" not in text[stop:following]
        if end > start and not goes_on:
            yield start, end
            start = _after_space(text, end)


def _after_space(text: str, place: int) -> int:
    while text[place : place + 1].isspace():
        place += 1
    return place
