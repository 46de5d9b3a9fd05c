"""A verdict on each claim of the user's own writing."""

from collections import Counter
from collections.abc import Generator, Sequence

from memoranda.assistant.checking.draft import Sentence, sentences_of
from memoranda.assistant.checking.evidence import DraftEvidence
from memoranda.assistant.checking.kept import KeptVerdicts, is_due
from memoranda.assistant.events import Answered, Event, Notice, Result
from memoranda.assistant.judging.case import LookedUp
from memoranda.assistant.run.conversation import StoredConversation
from memoranda.assistant.run.setup import Setup
from memoranda.errors import InputError
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import SIGNS, VERDICTS, Claim
from memoranda.text.clean import storable
from memoranda.text.markdown import literal

_BATCH = 25  # claims in one request to a hosted judge
_QUOTES = 3  # that a claim is handed out with


def check_draft(setup: Setup, text: str, keep: bool) -> Generator[Event, None, None]:
    if not isinstance(conversation := setup.conversation, StoredConversation):
        raise InputError("A draft is checked against the library, which is out of reach while memory is off.")
    if not (text := storable(text)).strip():
        raise InputError("The draft is empty.")
    sentences = sentences_of(text)
    spending = setup.spending(max(len(sentences), 1))
    judge = setup.judge(spending)
    evidence = DraftEvidence(conversation.memory, setup.within, judge, sentences)
    kept, size = KeptVerdicts(judge, conversation.journal, keep), 1 if judge.one_at_a_time else _BATCH
    yield Notice(f"Looking up the evidence for {len(sentences):,} claim{'s' * (len(sentences) != 1)}.")
    claims = []
    for sentence in sentences:
        spending.check()
        claims.append(evidence.claim_of(sentence))
    claims = kept.recalled(claims)
    due = [at for at, claim in enumerate(claims) if is_due(claim)]
    for done in range(0, len(due), size):
        places = due[done : done + size]
        if not judge.failure:
            yield Notice(f"Judging {done + len(places):,} of {len(due):,}.")
        for at, claim in zip(places, (yield from kept.judged([claims[at] for at in places])), strict=True):
            claims[at] = claim

    claims = [_as_written(*pair, text, evidence) for pair in zip(claims, sentences, strict=True)]
    warnings = [*dict.fromkeys(f"{line}." for sentence in sentences for line in evidence.cited(sentence)[1])]
    warnings += [f"Some claims are unchecked, since {judge.failure}."] * bool(judge.failure)
    yield from (Notice(warning, warning=True) for warning in warnings)
    yield Answered(Result(_listing(claims), "", [], [], [], warnings, spending.usage(), claims=claims))


def tally(claims: Sequence[Claim]) -> str:
    counts = Counter(claim.verdict for claim in claims)
    return ", ".join(f"{counts[each]:,} {each}" for each in VERDICTS if counts[each]) or "The draft makes no claim"


def _as_written(claim: Claim, sentence: Sentence, text: str, evidence: DraftEvidence) -> Claim:
    works, lacking = evidence.cited(sentence)
    if claim.verdict != "supported":
        lacking += (f"the library has only the abstract of {entry.label}" for entry in works if not entry.has_text)
    reason, written = "; ".join(filter(None, [claim.reason, *lacking])), text[sentence.start : sentence.stop]
    sources = _as_read(claim)[:_QUOTES]
    return Claim(written, sources, verdict=claim.verdict, reason=reason, faults=claim.faults, start=sentence.start)


def _as_read(claim: Claim) -> list[Citation]:
    """The first quote was judged in its setting, which may hold a part of the claim, so that comes next."""
    if not isinstance(claim, LookedUp):
        return list(claim.sources)
    first, *rest = claim.sources
    setting = (each for each in claim.excerpt if " ".join(each.quote.split()).rstrip(".") in first.around)
    return list(dict.fromkeys([first, *setting, *rest]))


def _listing(claims: Sequence[Claim]) -> str:
    lines = []
    for claim in claims:
        lines += [f"- {SIGNS[claim.verdict]} {literal(claim.text)}", f"  - **{literal(claim.status)}**"]
        lines += (f"  - {literal(f'{source.name}: “{source.quote}”')}" for source in claim.sources[:1])
    return "\n".join([f"{tally(claims)}.", "", *lines]).strip()
