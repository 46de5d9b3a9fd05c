"""Which words on a title page are people's names."""

import re
from collections.abc import Iterator

from memoranda.documents.pdf.marks import SUPERSCRIPTS
from memoranda.documents.reference import PARTICLES, Author, folded
from memoranda.text.words import STOP_WORDS

_MARKS = rf"[\d{SUPERSCRIPTS}*∗⋆†‡§¶✉♠♣♦♥♢♡#^]"
_BETWEEN = re.compile(rf"[,;&·•|\t]|\s(?:and|AND|et|und)\s|^and\s|{_MARKS}+|\([^()]*\)")
_BY = re.compile(r"^(?:(?:written |prepared )?by|authors?:)\s+", re.I)
_HONOURS = re.compile(
    r"\b(?:(?:Dr|Prof)\.?|Ph\.?D\.?|M\.?D\.?(?= *(?:,|$))|[BMD]Sc|MPH|"
    r"MBBS|MBChB|DPhil|PharmD|DrPH|FRC[A-Z]\w*|(?<=, )(?:RN|MS|MA|BS|BA|MBA|DO|DVM|DDS)(?= *(?:[,;]|$))|"
    r"(?:\w+ )?(?:Member|Fellow), IEEE)(?!\w)"
)
_NAME_PART = re.compile(r"(?:[^\W\d_]+[-.'’]{0,2})+")
_ORGANISATION = re.compile(
    r"\b(?:univ|institu|depart|dept|labora|facult|academ|hospital|cent(?:er|re|ro)\b|school|college|ecole|research|"
    r"labs?\b|inc\b|ltd|gmbh|corp|company|group|team|division|society|association|foundation|council|ministry|office|"
    r"agency|press\b|journal|scien|technolog|engineer|systems?\b|services?\b|committee|consortium|museum)"
)
# Words of subtitles, forms and addresses, which are capitalised as names are.
_NO_NAME = re.compile(
    r"\b(?:study|report|review|survey|guide|notes?|"
    r"draft|version|edition|volume|chapter|paper|article|thesis|manual|results?|data|models?|methods?|evidence|"
    r"anonymous|authors?|user|admin\w*|owner|unknown|editors?|street|road|usa|united|january|february|july|"
    r"september|october|november|december)\b"
)
_ABSTRACT_NOUN = re.compile(r"\b(?:\w{3,}(?:tions?|ments?|ology|ical|ysis|ities|ness|ships?)|\w{5,}ing)\b")
_ORCID = re.compile(r"(?<=[a-z]) ?(?:ID|iD)\b|(?:https?://)?orcid\.org/\S+|[\ue000-\uf8ff]")  # its icon, or its link
_ALSO_NAMES = {"he", "she", "an", "do", "so", "will", "can", "don", "my", "no", "to", "you", "her", "than", "more", "i"}


def names_in(text: str, *, listed: bool = False) -> Iterator[Author]:
    """The names that `text` starts with. With `listed`, as in metadata, they may be written "Lee, Ann; Wu, Bo"."""
    if listed and all(name.count(",") == 1 for name in text.split(";")):
        turned = [Author.parse(name) for name in text.split(";")]
        if (";" in text or " " not in turned[0].family) and all(_is_name(str(author)) for author in turned):
            yield from turned
            return
    pieces = _BETWEEN.split(_ORCID.sub("", _HONOURS.sub("", _BY.sub("", text))))
    # Among people, Ann Browning and Bo Clements are people too.
    among = sum(_is_name(piece.strip()) for piece in pieces) > 1
    for piece in pieces:
        parts = piece.split()
        while parts and len(parts[-1]) == 1 and parts[-1].islower():  # the letter of an affiliation
            parts.pop()
        name = " ".join(parts)
        if _is_name(name, among=among):
            name = name.title() if name.isupper() else name
            yield Author(parts[-1], " ".join(parts[:-1])) if len(parts[-1]) == 1 else Author.parse(name)
        elif len(name) > 3 and (not among or is_affiliation(name) or len(parts) > 3):
            return


def shows_people(text: str) -> bool:
    """Whether more than its capitals says that a line names people: initials, marks, or several names."""
    names = list(names_in(text))
    signs = _BY.match(text) or re.search(rf"\b[A-Z]\.|[^\W\d_] ?(?![0-9]){_MARKS}|\t[a-z]\b", text)
    return len(names) > 1 or bool(names and signs)


def is_affiliation(text: str) -> bool:
    return "@" in text or _ORGANISATION.search(folded(text)) is not None


def _is_name(text: str, *, among: bool = False) -> bool:
    parts = text.split()
    if not 2 <= len(parts) <= 5 or is_affiliation(text) or _NO_NAME.search(folded(text)):
        return False
    if _ABSTRACT_NOUN.search(folded(text)) and not among:
        return False
    if parts[0] in ("A", "The") or not parts[-1][0].isupper():
        return False
    return all(
        _NAME_PART.fullmatch(part)
        and (part in PARTICLES or part[0].isupper() or part[1:2] in ("'", "’"))
        and (len(part) == 1 or part.lower() not in STOP_WORDS - _ALSO_NAMES)
        for part in parts
    )
