"""Verdicts on claims, and on whether two facts can both be true, from whichever model is the judge."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from memoranda.assistant.decision import MistakeError
from memoranda.assistant.events import Event, Notice, Value
from memoranda.assistant.judging import embedded, entailment, hosted
from memoranda.assistant.judging.case import Case, Exhibit, Ruling, bearing_sources
from memoranda.assistant.judging.statistics import overstates
from memoranda.assistant.models.protocol import Model, Reply, Request
from memoranda.errors import ModelError
from memoranda.evidence.citation import FROM_A_FIGURE, Citation
from memoranda.evidence.claim import Claim, Verdict

Ask = Callable[[Model, Request], Generator[Event, None, Reply]]

REASONS = {"contradicted": "its evidence says otherwise", "unsupported": "its evidence doesn't say so"}
_EMBEDDED_EVIDENCE, _HOSTED_EVIDENCE = 850, 2_500  # characters
_EMBEDDED_QUOTES, _HOSTED_QUOTES = 2, 5


class JudgeModels(NamedTuple):
    chat: Model
    entailment: Model | None = None  # beside an embedded chat model


class Judge:
    """It is asked nothing twice, and nothing more once it has failed: what is left is then unchecked."""

    def __init__(self, models: JudgeModels, ask: Ask) -> None:
        self.one_at_a_time = models.chat.profile.gives_odds
        self.failure = ""  # why it can't be asked
        (self._chat, self._entailment), self._ask = models, ask
        self._prepared: list[Model] = []
        self._rulings: dict[Case, Ruling] = {}
        self._leanings: dict[tuple[str, Sequence[Exhibit]], entailment.Leaning | None] = {}

    @property
    def name(self) -> str:
        return " with ".join(model.name for model in (self._chat, self._entailment) if model)

    @property
    def evidence_characters(self) -> int:
        """How much to look up for a claim that brings no quote."""
        return _EMBEDDED_EVIDENCE if self.one_at_a_time else _HOSTED_EVIDENCE

    def calls_for(self, claims: int) -> int:
        """For one answer, row or report. All that the embedded models are asked on one claim counts as one."""
        return claims if self.one_at_a_time else min(claims, 1)

    def judged(self, claims: Sequence[Claim]) -> Generator[Event, None, list[Claim]]:
        """Each with its verdict and reason. Call `check` on them first: one that has a verdict keeps it."""
        cases = [self._case(claim) for claim in claims if _by_code(claim) is None]
        due = [case for case in dict.fromkeys(cases) if case not in self._rulings]
        if self.one_at_a_time:
            for case in due:
                if ruling := (yield from self._on_this_machine(case)):
                    self._rulings[case] = ruling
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

    def _on_this_machine(self, case: Case) -> Generator[Event, None, Ruling | None]:
        ruling = yield from self._read_here(case)
        if ruling and ruling.verdict == "supported" and overstates(case.statement, case.evidence[ruling.decisive].text):
            return Ruling("unsupported", "the difference in its evidence is not significant", ruling.decisive)
        return ruling

    def _read_here(self, case: Case) -> Generator[Event, None, Ruling | None]:
        readings, leanings = entailment.readings(case), []
        for evidence in readings:
            if leaning := (yield from self._leaning(case, evidence)):
                leanings.append(leaning)
                if verdict := entailment.sure_verdict(leanings, len(readings)):
                    decisive = (yield from self._decisive(case, verdict)) if evidence is case.excerpt else 0
                    return Ruling(verdict, decisive=decisive)
        likely = entailment.likely(leanings)
        if not (odds := (yield from self._odds(case))):
            return None
        opposite = embedded.turned(case, odds, likely)
        return embedded.ruling(odds, (yield from self._odds(opposite)) if opposite else None, likely)

    def _decisive(self, case: Case, verdict: Verdict) -> Generator[Event, None, int]:
        """The place of the exhibit that comes nearest to the verdict by itself."""
        odds = []
        for evidence in entailment.rivals(case):
            odds.append(getattr((yield from self._leaning(case, evidence)), verdict, 0))
        return odds.index(max(odds))

    def _leaning(self, case: Case, evidence: Sequence[Exhibit]) -> Generator[Event, None, entailment.Leaning | None]:
        """None without that model, or if the evidence is too long for it."""
        if self._entailment and (asked := (case.claim, evidence)) not in self._leanings:
            try:
                reply = yield from self._reply(self._entailment, entailment.request_for(case, evidence))
                self._leanings[asked] = entailment.leaning_in(reply)
            except ModelError as error:
                self._entailment = None
                yield Notice(f"The chat model judges alone, so slower and less well. {error}", warning=True)
        return self._leanings.get((case.claim, evidence))

    def _odds(self, case: Case) -> Generator[Event, None, embedded.Odds | None]:
        return self._asked(embedded.claim_request(case), embedded.odds_in)

    def _asked(self, request: Request, read: Callable[[Reply], Value]) -> Generator[Event, None, Value | None]:
        if self.failure:
            return None
        try:
            return read((yield from self._reply(self._chat, request)))
        except ModelError as error:
            self.failure = f"the judge couldn't be asked: {str(error).rstrip('.')}"
        except MistakeError:
            self.failure = f"the reply of the judge, {self._chat.name}, can't be used"
        return None

    def _reply(self, model: Model, request: Request) -> Generator[Event, None, Reply]:
        if model not in self._prepared:
            yield from map(Notice, filter(None, [model.preparation()]))
            model.prepare()
            self._prepared.append(model)
        return (yield from self._ask(model, request))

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
        reason = "" if verdict == "supported" else reason or REASONS.get(verdict, "")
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
