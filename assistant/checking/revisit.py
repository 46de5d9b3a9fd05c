"""The stored findings, weighed against the papers that have come in since the last time."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

from memoranda.assistant.checking.kept import KeptVerdicts, is_due
from memoranda.assistant.checking.works import found_in, looked_up, searched
from memoranda.assistant.events import Answered, Event, Notice, Result
from memoranda.assistant.judging.findings import finding_claim, finding_verdict
from memoranda.assistant.judging.judge import Judge
from memoranda.assistant.run.conversation import StoredConversation
from memoranda.assistant.run.setup import Setup
from memoranda.errors import InputError
from memoranda.evidence.citation import standing
from memoranda.evidence.claim import FAILED, SIGNS, Claim, Verdict
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory
from memoranda.memory.types import Fact
from memoranda.memory.verdicts.due import weighed
from memoranda.text.markdown import literal


@dataclass(frozen=True)
class Revisited:
    finding: str
    verdict: Verdict  # of the paper: it contradicts the finding, or supports it
    key: str
    page: int | None
    quote: str
    label: str
    reason: str
    id: str  # of the finding


@dataclass(frozen=True)
class RevisitResult(Result):
    revisited: list[Revisited]


def revisit(setup: Setup) -> Generator[Event, None, None]:
    if not isinstance(conversation := setup.conversation, StoredConversation):
        raise InputError("There is nothing to revisit without memory.")
    memory, journal = conversation.memory, conversation.journal
    findings, papers = journal.to_revisit()
    spending = setup.spending(len(findings) * (len(papers) + 1) + 1)
    judge = setup.judge(spending)
    kept, weighings = KeptVerdicts(judge, journal), []
    for paper in papers:
        spending.check()
        facts, claims = _against(paper, findings, memory, judge)
        weighings.append((facts, kept.recalled(claims, [fact.id for fact in facts])))
    unjudged = [(fact, memory.turn(fact.turn)) for fact in findings if fact.verdict == "unchecked" and fact.sources]
    own = kept.recalled([finding_claim(fact.text, fact.quote, turn) for fact, turn in unjudged])

    calls = sum(judge.calls_for(sum(map(is_due, claims))) for claims in [own, *(claims for _, claims in weighings)])
    counted = f"{_count(len(papers), 'new paper')} against {_count(len(findings), 'finding')}"
    yield Notice(f"Weighing {counted} takes {_count(calls, 'call')} of the judge.")

    warnings, failed = [], set()
    for (fact, turn), claim in zip(unjudged, (yield from kept.judged(own)), strict=True):
        journal.judge_finding(fact, verdict := finding_verdict(claim, fact.quote, turn))
        if verdict in FAILED:
            failed.add(fact.id)
            warnings.append(f"An earlier finding fails against its own source. {claim.warning}")

    found, done = list[Revisited](), list[LibraryEntry]()
    for number, (paper, (facts, claims)) in enumerate(zip(papers, weighings, strict=True), 1):
        if claims and not judge.failure:
            yield Notice(f"{number:,}/{len(papers):,} {paper.label}")
        judged, size = list[Claim](), 1 if judge.one_at_a_time else max(len(claims), 1)
        for at in range(0, len(claims), size):
            judged += yield from kept.judged(claims[at : at + size], [fact.id for fact in facts[at : at + size]])
        found += (_revisited(*pair, paper) for pair in zip(facts, judged, strict=True) if pair[0].id not in failed)
        done += [paper] * all(claim.verdict != "unchecked" for claim in judged)
    # Only now, so that a run that was cut short shows all that it found when it is resumed.
    journal.keep_verdicts([weighed(paper) for paper in done])
    if left := len(papers) - len(done):
        why = judge.failure or "the judge passed over a finding"
        warnings.append(f"{_count(left, 'paper')} must wait for the next time, since {why}.")
    yield from (Notice(warning, warning=True) for warning in warnings)
    found = [each for verdict in ("contradicted", "supported") for each in found if each.verdict == verdict]
    yield Answered(RevisitResult(_listing(found, bool(left)), "", [], [], [], warnings, spending.usage(), found))


def _against(
    paper: LibraryEntry, findings: Sequence[Fact], memory: Memory, judge: Judge
) -> tuple[list[Fact], list[Claim]]:
    """The findings that the paper has something on, other than those which rest on it, and each as a claim."""
    facts, claims = list[Fact](), list[Claim]()
    if others := [fact for fact in findings if all(cited.work != paper.session for cited in standing(fact.sources))]:
        text = searched(memory, paper.key)
        for fact in others:
            statement = Claim(fact.text).bare
            if text.is_on(statement) and (passages := text.bearing_on(statement, judge.evidence_characters)):
                facts.append(fact)
                claims.append(looked_up(statement, [found_in(paper, text, statement, passages)]))
    return facts, claims


def _revisited(fact: Fact, claim: Claim, paper: LibraryEntry) -> Revisited:
    first = claim.sources[0]
    return Revisited(fact.text, claim.verdict, paper.key, first.page, first.quote, first.label, claim.reason, fact.id)


def _listing(found: Sequence[Revisited], unfinished: bool) -> str:
    lines = (
        f"- {SIGNS[each.verdict]} {literal(each.finding)}\n"
        f"  - **{each.verdict}** by {literal(f'{each.label}: “{each.quote}”')}"
        for each in found
    )
    nothing = "Nothing was found so far." if unfinished else "No new paper contradicts or supports a finding."
    return "\n".join(lines) or nothing


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
