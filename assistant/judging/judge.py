"""Verdicts on claims, and on whether two facts can both be true, from whichever model is the judge."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial

from memoranda.assistant.decision import MistakeError
from memoranda.assistant.events import Event, Notice, Value
from memoranda.assistant.judging import embedded, hosted
from memoranda.assistant.judging.case import Case, Ruling, bearing_sources
from memoranda.assistant.models.protocol import Model, Reply, Request
from memoranda.errors import ModelError
from memoranda.evidence.citation import FROM_A_FIGURE, Citation
from memoranda.evidence.claim import Claim

Ask = Callable[[Request], Generator[Event, None, Reply]]

_REASONS = {"contradicted": "its evidence says otherwise", "unsupported": "its evidence doesn't say so"}
_HOSTED_EVIDENCE = 2_500  # characters
_EMBEDDED_QUOTES, _HOSTED_QUOTES = 2, 5


class Judge:
    """It is asked nothing twice, and nothing more once it has failed: what is left is then unchecked."""

    def __init__(self, model: Model, ask: Ask) -> None:
        self.name, self.one_at_a_time = model.name, model.profile.gives_odds
        self.failure = ""  # why it can't be asked
        self._model, self._ask = model, ask
        self._prepared = False
        self._rulings: dict[Case, Ruling] = {}

    @property
    def evidence_characters(self) -> int:
        """How much to look up for a claim that brings no quote."""
        return embedded.EVIDENCE_CHARACTERS if self.one_at_a_time else _HOSTED_EVIDENCE

    def calls_for(self, claims: int) -> int:
        """For one answer, row or report. The embedded model's short second question on a claim isn't counted."""
        return claims if self.one_at_a_time else min(claims, 1)

    def judged(self, claims: Sequence[Claim]) -> Generator[Event, None, list[Claim]]:
        """Each with its verdict and reason. Call `check` on them first: one that has a verdict keeps it."""
        cases = [self._case(claim) for claim in claims if _by_code(claim) is None]
        due = [case for case in dict.fromkeys(cases) if case not in self._rulings]
        if self.one_at_a_time:
            for case in due:
                if odds := (yield from self._odds(case)):
                    opposite = embedded.turned(case, odds)
                    self._rulings[case] = embedded.ruling(odds, (yield from self._odds(opposite)) if opposite else None)
        else:
            for batch in hosted.batches(due):
                read = partial(hosted.rulings, count=len(batch))
                if rulings := (yield from self._asked(hosted.claims_request(batch), read)):
                    self._rulings.update(zip(batch, rulings, strict=True))
        return [self._ruled(claim) for claim in claims]

    def clashing(self, pairs: Sequence[tuple[str, str]]) -> Generator[Event, None, list[bool | None]]:
        """For each earlier and later statement, whether they can't both be true. None where it couldn't be asked."""
        if pairs and not self.one_at_a_time:
            found = yield from self._asked(hosted.pairs_request(pairs), partial(hosted.clashes, count=len(pairs)))
            return found or [None] * len(pairs)
        clashes = []
        for pair in pairs:
            clashes.append((yield from self._asked(embedded.pair_request(*pair), embedded.clash)))
        return clashes

    def _odds(self, case: Case) -> Generator[Event, None, embedded.Odds | None]:
        return self._asked(embedded.claim_request(case), embedded.odds_in)

    def _asked(self, request: Request, read: Callable[[Reply], Value]) -> Generator[Event, None, Value | None]:
        if self.failure:
            return None
        try:
            if not self._prepared:
                yield from map(Notice, filter(None, [self._model.preparation()]))
                self._model.prepare()
                self._prepared = True
            return read((yield from self._ask(request)))
        except ModelError as error:
            self.failure = f"the judge couldn't be asked: {str(error).rstrip('.')}"
        except MistakeError:
            self.failure = f"the reply of the judge, {self.name}, can't be used"
        return None

    def _quoted(self, claim: Claim) -> list[Citation]:
        return bearing_sources(claim, _EMBEDDED_QUOTES if self.one_at_a_time else _HOSTED_QUOTES)

    def _case(self, claim: Claim) -> Case:
        return Case.of(replace(claim, sources=self._quoted(claim)))

    def _ruled(self, claim: Claim) -> Claim:
        """The source that settles it comes first."""
        ruling = _by_code(claim) or self._rulings.get(self._case(claim), Ruling("unchecked", self.failure))
        (verdict, reason, decisive), sources, quoted = ruling, list(claim.sources), self._quoted(claim)
        if 0 <= decisive < len(quoted):
            sources.insert(0, sources.pop(sources.index(quoted[decisive])))
        reason = "" if verdict == "supported" else reason or _REASONS.get(verdict, "")
        return replace(claim, sources=sources, verdict=verdict, reason=reason)


def _by_code(claim: Claim) -> Ruling | None:
    """For a claim that a judge has nothing to add to."""
    if claim.verdict != "unchecked":
        return Ruling(claim.verdict, claim.reason)
    if claim.from_a_figure:
        return Ruling("unchecked", f"it was {FROM_A_FIGURE}")
    if not any(exhibit.text for exhibit in Case.of(claim).evidence):
        return Ruling("unsupported", "it cites no checked quote" if claim.sources else "it cites nothing")
    return None
