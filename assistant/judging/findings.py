"""What a reflection proposes, before it is stored: a finding is held to its sources, and a fact to those known."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from memoranda.assistant.events import Event
from memoranda.assistant.judging.judge import Judge
from memoranda.evidence.check.claims import Known, check
from memoranda.evidence.citation import standing
from memoranda.evidence.claim import Claim, Verdict, claims_in, markers_behind, read_claims, without_failed
from memoranda.memory.facts.relation import could_clash
from memoranda.memory.journal import ProposedFact
from memoranda.memory.types import Fact, Turn
from memoranda.text.quote_match import contains_quote
from memoranda.text.statements import statement
from memoranda.text.words import words

_RIVALS = 3  # that one fact is weighed against


def weighed(
    judge: Judge, proposed: Sequence[ProposedFact], turns: Sequence[Turn], known: Sequence[Fact]
) -> Generator[Event, None, list[ProposedFact]]:
    """Each with its verdict and its clashes. That takes a hosted judge at most two calls, and mostly none."""
    said = [(each, turn) for each in proposed if (turn := _witness(each, turns))]
    findings = {
        at: (each, turn) for at, (each, turn) in enumerate(said) if (each.kind, turn.role) == ("fact", "assistant")
    }
    claims = yield from judge.judged([finding_claim(each.text, each.quote, turn) for each, turn in findings.values()])
    for (at, (each, turn)), claim in zip(findings.items(), claims, strict=True):
        said[at] = replace(each, verdict=finding_verdict(claim, each.quote, turn)), turn

    said = [(each, turn) for each, turn in said if each.verdict in ("supported", "unchecked")]
    pairs = []
    for at, (each, turn) in enumerate(said):
        before = [_as_fact(*other) for other in said[:at] if other[1] is not turn]
        rivals = [fact for fact in (*known, *before) if fact.said_by == turn.said_by and could_clash(each, fact)]
        apart = {fact.text: False for fact in rivals if _of_other_papers(fact, turn)}
        rivals = [fact for fact in rivals if fact.text not in apart]
        said[at] = replace(each, clashes=apart), turn
        rivals.sort(
            key=lambda fact: (fact.id != each.replaces, -len(statement(fact.text).terms & statement(each.text).terms))
        )
        pairs += [(at, fact.text, _in_own_words(each, turn)) for fact in rivals[:_RIVALS]]
    rulings = yield from judge.clashing([(earlier, later) for _, earlier, later in pairs])
    for (at, earlier, _), clash in zip(pairs, rulings, strict=True):
        if clash is not None:
            each, turn = said[at]
            said[at] = replace(each, clashes={**each.clashes, earlier: clash}), turn
    return [each for each, _ in said]


def finding_claim(text: str, quote: str, answer: Turn) -> Claim:
    """With the citations of the sentence that it quotes, or else all of the answer's. Code has checked it."""
    cited, stored = standing(answer.details.get("sources")), answer.details.get("claims")
    markers = markers_behind(quote, claims_in(answer.text, cited))
    claim = Claim(Claim(text).bare, [each for each in cited if each.marker in markers] or cited)
    if markers and claim.sources and all(each.of_conversation and each.label for each in claim.sources):
        return replace(claim, verdict="unsupported", reason="it rests on a note on the paper, not on the paper")
    for judged in read_claims(stored):  # it may only repeat a sentence that has its verdict
        if judged.verdict != "unchecked" and words(judged.bare.casefold()) == words(claim.text.casefold()):
            return replace(claim, verdict=judged.verdict, reason=judged.reason)
    day = f"{answer.at.astimezone():%Y %m %d}" if answer.at else ""
    return check(claim, Known([without_failed(answer.text, stored), day])) if cited else claim


def finding_verdict(judged: Claim, quote: str, answer: Turn) -> Verdict:
    """What the assistant worked out, and cited nothing for, isn't false because no source says so."""
    cites = bool(markers_behind(quote, claims_in(answer.text, ())))
    return (
        "unchecked"
        if judged.verdict == "unsupported" and not ((cites and judged.sources) or judged.faults)
        else judged.verdict
    )


def _witness(proposed: ProposedFact, turns: Sequence[Turn]) -> Turn | None:
    """The turn that it will rest on: the user's if there is one."""
    holding = (turn for turn in reversed(turns) if not turn.mark and contains_quote(turn.text, proposed.quote))
    return max(holding, key=lambda turn: (turn.role == "user", turn.role == "assistant"), default=None)


def _of_other_papers(known: Fact, turn: Turn) -> bool:
    """What one paper found doesn't retire what another did."""
    old, new = (
        {each.work for each in standing(cited)} - {None} for cited in (known.sources, turn.details.get("sources"))
    )
    return turn.role == "assistant" and bool(old and new) and old.isdisjoint(new)


def _as_fact(proposed: ProposedFact, turn: Turn) -> Fact:
    about = (proposed.kind, proposed.subject.lower(), proposed.text.strip(), proposed.quote)
    return Fact("", *about, turn.id, turn.session, turn.at, said_by=turn.said_by)


def _in_own_words(proposed: ProposedFact, turn: Turn) -> str:
    """That someone has switched to R says more than that they use it."""
    says_more = turn.role == "user" and not statement(proposed.quote).terms <= statement(proposed.text).terms
    return f"{proposed.text} (They said: “{proposed.quote}”)" if says_more else proposed.text
