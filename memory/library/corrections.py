"""What a user types for a field, checked and put into the field's form."""

from collections.abc import Container, Iterable
from datetime import UTC, datetime
from typing import Any

from memoranda.documents.bibliography.listed import one_line
from memoranda.documents.reference import FIELDS, Author, Reference, bare_arxiv, bare_doi
from memoranda.errors import InputError
from memoranda.memory.library.card import KEY

_EDITABLE = [name for name in FIELDS if name not in ("notes", "other")]
_MOST_CHARACTERS = 20_000
TAG_CHARACTERS = 100


def checked_field(name: str, value: Any) -> Any:
    if name not in _EDITABLE:
        raise InputError(f"A reference has no field {name!r}. It has {', '.join(_EDITABLE)}, key and tags.")
    if name == "keywords":
        return tuple(filter(None, map(one_line, value.split(";") if isinstance(value, str) else value or ())))
    if name in ("authors", "editors"):
        names = value.split(";") if isinstance(value, str) else value or ()
        return tuple(author for author in map(_author, names) if author.family)
    if len(str(value)) > _MOST_CHARACTERS:
        raise InputError(f"The {name} is over {_MOST_CHARACTERS:,} characters.")
    if not (text := one_line(value)):
        return getattr(Reference, name)
    match name:
        case "year":
            if not (text.isdecimal() and len(text) <= 4 and 0 < int(text) <= datetime.now(UTC).year + 10):
                raise InputError(f"{text[:40]!r} is not a year. Write it like 2021.")
            return int(text)
        case "doi" | "arxiv":
            if bare := (bare_doi if name == "doi" else bare_arxiv)(text):
                return bare
            example = "a DOI, such as 10.1000/xyz" if name == "doi" else "an arXiv id, such as 2101.00001"
            raise InputError(f"{text[:100]!r} is not {example}.")
        case "url" if not text.startswith(("http://", "https://")):
            raise InputError(f"{text[:100]!r} is not an http or https URL.")
    return text


def checked_key(key: object, taken: Container[str]) -> str:
    if not isinstance(key, str) or not KEY.fullmatch(key) or not key.isprintable():
        raise InputError(f"{key!r} can't be a key. Use letters, digits and - _ : . with no spaces.")
    if key.casefold() in taken:
        raise InputError(f"Another document has the key {key!r}.")
    return key


def checked_tags(tags: str | Iterable[str]) -> list[str]:
    cleaned = [one_line(tag) for tag in ([tags] if isinstance(tags, str) else tags)]
    if not all(0 < len(tag) <= TAG_CHARACTERS for tag in cleaned):
        raise InputError(f"A tag takes 1 to {TAG_CHARACTERS} characters.")
    return list(dict.fromkeys(cleaned))


def _author(name: Author | dict[str, Any] | str) -> Author:
    if isinstance(name, str):  # as in BibTeX, braces keep an organisation's name whole
        text = one_line(name)
        return Author(text[1:-1]) if text.startswith("{") and text.endswith("}") else Author.parse(text)
    parts = name if isinstance(name, dict) else vars(name)
    return Author(one_line(parts.get("family")), one_line(parts.get("given")) or None)
