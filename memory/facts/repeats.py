"""Which sentences of an answer only repeat memory. They are no new evidence; the others are its findings."""

import re
from collections.abc import Iterable, Iterator

from memoranda.evidence.claim import without_failed
from memoranda.memory.types import Turn
from memoranda.text.statements import Statement, statement
from memoranda.text.words import sentences

Span = list[int]  # a start and a stop

_OWN_WORDS = 1 / 3  # the share of a repeat that may be rewording
_INFERENCE = re.compile(
    r"\b(?:so|therefore|thus|hence|because|means|implies|suggests|should|daher|deshalb|donc|por (?:lo )?tanto"
    r"|portanto|поэтому|значит)\b|因此|所以|说明|したがって",
    re.IGNORECASE,
)


def repeats(answer: str, question: str, shown: Iterable[str]) -> tuple[list[Span], bool]:
    """Where `answer` repeats a sentence of `shown`, and whether it does nothing else."""
    known = [statement(sentence) for text in shown for sentence in sentences(text) if sentence[-1] not in "?？"]
    asked, spans, has_news = statement(question).terms, [], False
    for span, sentence in _placed(answer):
        said, infers = statement(sentence), bool(_INFERENCE.search(sentence))
        near = [old for old in known if not said.terms.isdisjoint(old.terms)]
        if any(said.negated == old.negated and said.terms <= old.terms for old in near) or (
            not infers and any(_rewords(said, old, asked) and not _joins(said, old, near) for old in near)
        ):
            spans.append(span)
        else:
            has_news |= len(said.terms) > 1 or bool(said.figures)  # "Sure!" is neither
    return spans, bool(spans) and not has_news


def own_words(turn: Turn) -> str:
    """The turn without its repeats, and without the claims that failed their check."""
    parts, start = [], 0
    for span in turn.checked.get("repeats", []):
        if len(span) == 2 and start <= span[0] <= span[1]:
            parts.append(turn.text[start : span[0]])
            start = span[1]
    own = without_failed("[…]".join([*parts, turn.text[start:]]), turn.details.get("claims"))
    return re.sub(r"(?:\[…\]\s*)+", "[…] ", own).strip() if own != turn.text else own


def _rewords(new: Statement, old: Statement, asked: frozenset[str]) -> bool:
    if new.negated != old.negated or not new.figures <= old.figures | asked:
        return False
    recalled, own = new.terms & old.terms, new.terms - old.terms - asked
    mostly_recalled = 2 * len(recalled) > len(new.terms) or bool(old.values & recalled - asked)
    return mostly_recalled and bool(recalled - asked) and len(own) <= _OWN_WORDS * len(new.terms)


def _joins(new: Statement, old: Statement, others: list[Statement]) -> bool:
    """Whether it adds to `old` something from another memory, which makes it a conclusion from the two."""
    added = new.terms - old.terms
    return any(len(added & other.terms) > 1 or added & other.values for other in others)


def _placed(text: str) -> Iterator[tuple[Span, str]]:
    stop = 0
    for sentence in sentences(text):
        start = text.index(sentence, stop)
        stop = start + len(sentence)
        yield [start, stop], sentence
