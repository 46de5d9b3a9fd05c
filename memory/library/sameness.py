"""Whether two descriptions, or two texts, are of one work. A wrong yes loses a work, so doubt is a no."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from memoranda.documents.reference import PARTICLES, Reference, folded
from memoranda.text.words import STOP_WORDS, words

# A book's DOI and title are often given to each of its volumes and chapters.
_OF_A_BOOK = ("book", "chapter", "entry-encyclopedia", "entry-dictionary")
_NUMBERING = re.compile(r"\d+|\b(?:[ivx]+|part|vol|volume|chapter|appendix|supplement\w*|one|two|three)\b")
_SUBTITLE = re.compile(r"[:.?!]\s|\s[-–—]\s|—")
_FIRST_PAGE = re.compile(r"(\d+)\s*[-–]+\s*\d+")
_TELLING_TITLE_WORDS = 4
_COMPARED_CHARACTERS = 400_000


def same_work(one: Reference, other: Reference) -> bool:
    """For two entries of reference files, whose every field can be believed."""
    if ids_differ(one, other) or parts_differ(one, other):
        return False
    if not one.identifiers & other.identifiers:
        return same_by_title(one, other) and not _outlets_differ(one, other)
    if not (one.title and other.title) or titles_agree(one, other):
        return True
    # Databases spell Greek letters and markup in their own ways.
    return not (of_a_book(one) or of_a_book(other)) and same_first_author(one, other) and _likeness(one, other) >= 0.9


def is_text_of(read: Reference, listed: Reference, opening: str = "") -> bool:
    """Whether a document that reads as `read`, perhaps wrongly, is the work that is listed. `opening` is its start."""
    if ids_differ(read, listed):
        return False
    if not read.identifiers & listed.identifiers:
        return same_by_title(read, listed) and not parts_differ(read, listed)
    if not (read.title and listed.title) or titles_agree(read, listed):
        return not (of_a_book(listed) and parts_differ(read, listed))
    if listed.type != "book" and squeezed(listed.title) in squeezed(opening):
        return True
    return not of_a_book(listed) and (same_first_author(read, listed) or not (read.authors and listed.authors))


def is_correction(old: Reference, new: Reference) -> bool:
    """Whether an entry that has the key of one that its file had before is that entry, edited."""
    if not (old.title and new.title) or titles_agree(old, new):
        return True
    if old.identifiers & new.identifiers and not of_a_book(new):
        return True
    return not ids_differ(old, new) and same_first_author(old, new) and _likeness(old, new) >= 0.85


def same_by_title(one: Reference, other: Reference) -> bool:
    if not one.title or squeezed(one.title) != squeezed(other.title) or ids_differ(one, other):
        return False
    if one.year and other.year and abs(one.year - other.year) > bool(one.arxiv or other.arxiv):
        return False
    if one.authors and other.authors:
        return same_first_author(one, other)
    return len(words(one.title)) >= _TELLING_TITLE_WORDS


def titles_agree(one: Reference, other: Reference) -> bool:
    """One may lack the other's subtitle, unless that numbers a part."""
    short, long = sorted((one.title, other.title), key=lambda title: len(squeezed(title)))
    cuts = [len(long), *(found.start() for found in _SUBTITLE.finditer(long))]
    return bool(short) and any(
        squeezed(long[:at]) == squeezed(short) and not _NUMBERING.match(folded(long[at:])) for at in cuts
    )


def ids_differ(one: Reference, other: Reference) -> bool:
    """A preprint and its published version have different kinds of id."""
    alike = (one.arxiv and other.arxiv) or (one.doi and other.doi and not (one.arxiv or other.arxiv))
    return bool(alike) and not one.identifiers & other.identifiers


def parts_differ(one: Reference, other: Reference) -> bool:
    """Whether they are different volumes, issues, chapters, editions or pages, or a book and a part of it."""
    if {one.type, other.type} == {"book", "chapter"}:
        return True
    return any(ours and theirs and ours != theirs for ours, theirs in zip(_part(one), _part(other), strict=True))


def of_a_book(reference: Reference) -> bool:
    return reference.type in _OF_A_BOOK


def same_first_author(one: Reference, other: Reference) -> bool:
    """Sources disagree on where a family name starts, and on which given names they spell out."""
    if not (one.authors and other.authors):
        return False
    first, second = one.authors[0], other.authors[0]
    families = [{*folded(author.family).split()} for author in (first, second)]
    initials = [{name[0] for name in folded(author.given or "").split()} for author in (first, second)]
    named_alike = families[0] == families[1] or bool((families[0] & families[1]) - PARTICLES)
    return named_alike and not (all(initials) and initials[0].isdisjoint(initials[1]))


def arxiv_version(reference: Reference) -> int:
    found = re.search(r"v(\d{1,4})$", reference.arxiv or "")
    return int(found[1]) if found else 0


def shared(one: Iterable[str], other: Iterable[str]) -> tuple[float, float]:
    """How much of each text is in the other, by their runs of words."""
    first, second = (words(" ".join(texts)[:_COMPARED_CHARACTERS].lower()) for texts in (one, other))
    length = 2 if min(len(first), len(second)) < 50 else 4
    ours, theirs = ({tuple(text[at : at + length]) for at in range(len(text) - length + 1)} for text in (first, second))
    both = len(ours & theirs)
    return both / (len(ours) or 1), both / (len(theirs) or 1)


def squeezed(text: str) -> str:
    return folded(text).replace(" ", "")


def _likeness(one: Reference, other: Reference) -> float:
    """Of their titles. "Part I" is nothing like "Part II"."""
    first, second = folded(one.title)[:500], folded(other.title)[:500]
    if _NUMBERING.findall(first) != _NUMBERING.findall(second):
        return 0
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def _part(reference: Reference) -> list[object]:
    pages = _FIRST_PAGE.match(reference.page_range or "")  # an article's number is no page
    stated = (reference.volume, reference.issue, reference.chapter, reference.edition, pages and pages[1])
    return [
        int(number[0]) + 1 if (number := re.search(r"\d{1,9}", text or "")) else folded(text or "") for text in stated
    ]


def _outlets_differ(one: Reference, other: Reference) -> bool:
    """A thesis, a talk and an article often share their title, author and year. A journal's name may be shortened."""
    if one.type and other.type and len({kind.split("-")[0] for kind in (one.type, other.type)} - {"document"}) > 1:
        return True
    names = ([word for word in folded(each.venue or "").split() if word not in STOP_WORDS] for each in (one, other))
    short, long = sorted(names, key=lambda name: len("".join(name)))
    letters = iter("".join(long))
    return not all(letter in letters for letter in "".join(short))
