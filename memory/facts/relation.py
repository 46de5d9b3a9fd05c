"""How a new claim stands to a known fact. The judge decides whether both can be true.

Where no judge could be asked, as on the import of an old export, their words decide. In doubt the two then stand side
by side, each with its date: a fact that is wrongly retired does more harm than one that is wrongly kept.
"""

import re
from typing import Literal

from memoranda.memory.record.facts import ProposedFact
from memoranda.memory.types import Fact
from memoranda.text.statements import statement, values_changed

Relation = Literal["repeats", "contradicts", "apart"]

_CHANGE = re.compile(
    r"\b(?:now(?:adays)?|instead|actually|no longer|any ?more|rather than|correction|(?:mov|switch|chang|postpon)ed"
    r"|jetzt|statt(?:dessen)?|maintenant|désormais|ahora|agora|теперь)\b|现在|改[为成到]|不再",
    re.IGNORECASE,
)
_ADDITION = re.compile(r"\b(?:also|as well|too|another|auch|aussi|también|também|также|тоже)\b|[也还]", re.IGNORECASE)


def relation(claim: ProposedFact, known: Fact, *, said_together: bool = False, said_before: bool = False) -> Relation:
    by_words, clash = _by_words(claim, known, said_together, said_before), claim.clashes.get(known.text)
    if clash is None:
        return by_words
    return "contradicts" if clash else "repeats" if by_words == "repeats" else "apart"


def could_clash(claim: ProposedFact, known: Fact) -> bool:
    """Whether it is worth asking the judge."""
    if "question" in (claim.kind, known.kind) or claim.text == known.text:
        return False
    return claim.replaces == known.id or claim.subject.lower() == known.subject or _on_one_matter(claim, known)


def _by_words(claim: ProposedFact, known: Fact, said_together: bool, said_before: bool) -> Relation:
    new, old = statement(claim.text), statement(known.text)
    named, same_subject = claim.replaces == known.id, claim.subject == known.subject
    if not same_subject and not _on_one_matter(claim, known):
        return "apart"
    # An answer settles a question, but a doubt retires nothing.
    if "question" in (claim.kind, known.kind) and claim.kind != known.kind:
        return "contradicts" if known.kind == "question" and (named or same_subject) else "apart"

    subject = statement(known.subject).terms - old.values if named or same_subject else frozenset()
    added, dropped = new.terms - old.terms - subject, old.terms - new.terms - subject
    alike = not (added and dropped) if same_subject else not added and not dropped
    last_word = known.quote if said_before else claim.quote
    changed, adds = bool(_CHANGE.search(last_word)), bool(_ADDITION.search(last_word))
    if new.negated != old.negated:
        return "contradicts" if alike or (named and not adds) else "apart"
    if not added and not dropped:
        return "repeats"
    if named and (changed or not adds):
        reworded = not dropped or (bool(old.values) and old.values == new.values)
        return "repeats" if reworded and not changed else "contradicts"
    if alike:
        return "repeats"
    if not same_subject or said_together or adds:
        return "apart"
    # Unprompted, it takes the user's word that something changed, or the same sentence with another figure.
    other_words = added - new.figures and dropped - old.figures
    other_figure = bool(added & new.figures) and values_changed(known.text, claim.text) == 1 and not other_words
    return "contradicts" if changed or other_figure else "apart"


def _on_one_matter(claim: ProposedFact, known: Fact) -> bool:
    """For two subjects: one names the other's matter, or the two sentences have most of their words in common."""
    new, old = (statement(text).terms - statement(text).figures for text in (claim.text, known.text))
    new_subject, old_subject = statement(claim.subject).terms, statement(known.subject).terms
    named = (new_subject and new_subject <= old | old_subject) or (old_subject and old_subject <= new | new_subject)
    return bool(named) or 2 * len(new & old) > min(len(new), len(old))
