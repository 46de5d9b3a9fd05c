"""What a Markdown file says of itself: its front matter and its headings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from memoranda.documents.bibliography.listed import stated
from memoranda.documents.document import Heading
from memoranda.documents.reference import Author, Reference

_FRONT_MATTER = re.compile(r"\s*--- *\n((?:.*\n){1,200}?)(?:---|\.\.\.) *(?:\n|\Z)")
_HEADING_OR_FENCE = re.compile(r"^(?:(#{1,6}) +(\S.*)|```|~~~)", re.M)
_TITLE = re.compile(r"\s*# +(.+)")
_INLINE_FILE = re.compile(
    r"data:([\w.+-]{1,40}/[\w.+-]{1,80})(?:;[\w=.-]{1,40})*;base64,"
    r"[\w+/=%-]{40,}+(?:\n[\w+/=%-]{60,}+)*+(?:\n[\w+/=%-]++(?=[)>\"']))?",  # it may be wrapped over lines
    re.ASCII,
)
_MOST_CHARACTERS = 20_000
_NAMES = {
    "title": ("title",),
    "authors": ("authors", "author"),
    "date": ("year", "date", "published"),
    "venue": ("journal", "venue", "booktitle", "container-title", "conference", "publication"),
    "page_range": ("pages", "page"),
    **{name: (name,) for name in ("doi", "arxiv", "url", "volume", "issue", "publisher", "edition")},
}


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The fields of the YAML block that may open a file, and the text after it. Every single value is a string."""
    match = _FRONT_MATTER.match(text[:_MOST_CHARACTERS])
    if not match:
        return {}, text
    import yaml

    try:
        fields = yaml.load(match[1], yaml.BaseLoader)  # it builds nothing but strings, lists and dicts
    except (yaml.YAMLError, RecursionError):  # most often a title with a colon and no quotes
        lines = (line.partition(":") for line in match[1].splitlines())
        fields = {key: value.strip().strip("\"'") for key, _, value in lines}
    return {key.lower(): fields[key] for key in fields} if isinstance(fields, dict) else {}, text[match.end() :]


def reference_of(text: str) -> Reference:
    fields, body = front_matter(text)
    heading = _TITLE.match(body)
    reference = _stated({field: fields[name] for field, name in _bibliographic(fields).items()})
    abstract = stated(abstract=fields.get("abstract")).abstract
    return replace(reference, title=reference.title or stated(title=heading and heading[1]).title, abstract=abstract)


def without_reference(text: str) -> str:
    """Less the front matter that is in its reference. The rest, such as tags, stays as it was written, to be found."""
    fields, body = front_matter(text)
    match = _FRONT_MATTER.match(text[:_MOST_CHARACTERS])
    if not match or not fields:  # the dashes may be rules around prose
        return text
    taken = {name for name in _bibliographic(fields).values() if not _says_more(fields[name])}
    entries = re.split(r"^(?=[^\s-])", match[1], flags=re.M)
    kept = [
        entry
        for entry in entries
        if (name := entry.partition(":")[0].strip("\"' ").lower()) not in taken and fields.get(name) not in ("", [])
    ]
    rest = "\n\n".join(filter(None, ["".join(kept).strip(), body.lstrip("\n")]))
    return rest if rest.strip() else reference_of(text).formatted()


def headings(text: str, page: int | None = None) -> Iterator[Heading]:
    in_code = False
    for found in _HEADING_OR_FENCE.finditer(text):
        if not found[1]:
            in_code = not in_code
        elif not in_code:
            yield Heading(found[2].rstrip(" #"), len(found[1]), page)


def without_inline_files(text: str) -> str:
    """An image that is written into the text is thousands of meaningless characters."""
    return _INLINE_FILE.sub(r"data:\1", text)


def _bibliographic(fields: dict[str, Any]) -> dict[str, str]:
    """For each field of a reference, the name under which the front matter has a value that fits it."""
    fitting = (
        (field, name)
        for field, names in _NAMES.items()
        for name in reversed(names)
        if name in fields and _stated({field: fields[name]}).known()
    )
    return dict(fitting)


def _stated(values: dict[str, Any]) -> Reference:
    return stated(**values | {"authors": _authors(values.get("authors"))})


def _says_more(value: object) -> bool:
    """An author may come with an address and an affiliation."""
    return isinstance(value, list) and any(isinstance(item, dict) and item.keys() - {"name"} for item in value)


def _authors(value: object) -> Iterator[Author]:
    if isinstance(value, str):
        parts = re.split(r";| and | & ", value)
        # "Lee, Ann" is one name, and "Ann Lee, Bo Wu" is two.
        value = [name for part in parts for name in (part.split(",") if " " in part.split(",")[0].strip() else [part])]
    for name in value if isinstance(value, list) else []:
        name = name.get("name") if isinstance(name, dict) else name
        if isinstance(name, str):
            yield Author.parse(name.strip("[] "))
