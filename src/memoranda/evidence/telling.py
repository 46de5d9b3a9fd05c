"""How likely a sentence is to be the one that a question or a claim is about. Scores are roughly log odds."""

import re
from functools import lru_cache
from itertools import pairwise
from math import log

from memoranda.evidence.sections import Kind
from memoranda.text.words import content_words, index_text, term

_WORDS, _PHRASES, _LATER_PASSAGE = 5.5, 2.7, -0.7
_ENOUGH_PHRASES = 3
_QUESTION_CHARACTERS = 1_000
FINDS = re.compile(
    r"\b[pP] ?[<=>≤≥]|signifi|\bdiffer(?!ent)|\b(?:high|low|great|bett|long|short|few|larg|small)er\b|"
    r"\b(?:more|less|worse|similar|comparable|outperform\w*)\b|increase|decrease|reduc|improve"
)
TESTS = re.compile(r"\b[pP] ?(?:-?value ?)?[<=>≤≥]|signifi")
_OF_A_FINDING = {
    FINDS: 2.0,
    TESTS: 1.4,
    re.compile(r"(?i)\b(?:than|compar\w+|versus|vs|between|groups|arms|both)\b"): 0.8,
}
# An aim, how the groups stood at the start, what was done, and what others found or might be so.
_OF_NO_FINDING = {
    re.compile(
        r"(?i)\b(?:aim(?:s|ed)?|objectives?|purpose|hypothesi[sz]\w*|whether|sought|unknown|unclear|"
        r"to (?:compare|evaluate|assess|determine|investigate|examine|test))\b"
    ): -1.4,
    re.compile(r"(?i)\bat baseline\b|^(?:the )?baseline\b|^abbreviations"): -1.6,
    re.compile(
        r"(?i)\b(?:was|were) (?:\w+ )?(?:measured|assessed|used|recorded|defined|performed|analy[sz]ed|evaluated|"
        r"shown|presented)|\b(?:shows|will)\b"
    ): -1.1,
    re.compile(
        r"\[\d[\d,– -]{0,20}\]|et al|\b(?:previous|prior|other|earlier) (?:\w+ )?(?:stud|trial)|"
        r"\b(?:may|might|could|should|would)\b"
    ): -0.6,
}
# "The effect of X on Y", "what X did to Y", "how X affected Y", "what happened to Y": up to what it is compared with.
_OUTCOME = re.compile(
    r"(?i)(?:\b(?:effects?|impact|influence)\b.*? on|\b(?:do|does|did|done|happen\w*) to|\bdifferences? in|"
    r"^\W*(?:how |by how much )?(?:did|does|do) .+? (?:affect|change|influence|increase|raise|reduce|lower|improve)) "
    r"(.+?)(?:,? (?:(?:as |when )?compared|in comparison|relative to|versus|vs|against|than|between)\b.*)?\??$"
)
_ROW = -0.5  # beside that it has none of the words of a finding
_SECTIONS: dict[Kind, float] = {"title": -2, "introduction": -2, "methods": -2, "discussion": -1.5, "limitations": -1.5}


def outcome_in(question: str) -> str:
    """What a question on a result asks about, without what was compared. Empty if its words don't show that."""
    return found[1] if (found := _OUTCOME.search(" ".join(question[-_QUESTION_CHARACTERS:].split()))) else ""


def by_match(asked: str, sentence: str, share: float, rank: int) -> float:
    """It holds that `share` of the words asked, by their rarity, and `rank` passages come before its own."""
    phrases = min(len(_phrases(asked) & _phrases(sentence)) / _ENOUGH_PHRASES, 1)
    return _WORDS * share + _PHRASES * phrases + _LATER_PASSAGE * log(1 + rank)


def as_a_finding(asked: str, sentence: str, section: Kind) -> float:
    """Whether it reports a result of the paper's own. What `asked` speaks of itself doesn't count against it."""
    speaks_for = sum(odds for words, odds in _OF_A_FINDING.items() if words.search(sentence))
    against = sum(odds for words, odds in _OF_NO_FINDING.items() if words.search(sentence) and not words.search(asked))
    return speaks_for + against + _ROW * sentence.startswith("|") + _SECTIONS.get(section, 0)


@lru_cache(4096)
def _phrases(text: str) -> frozenset[tuple[str, str]]:
    """Telling words that stand side by side."""
    telling = set(map(term, content_words(text)))
    return frozenset(pair for pair in pairwise(index_text(text).split()) if telling.issuperset(pair))
