"""Zotero's items, as references and notes."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints

from memoranda.documents import markup
from memoranda.documents.bibliography.listed import one_line, without_markup
from memoranda.documents.bibliography.record import RawReference, kind_named
from memoranda.documents.document import Note
from memoranda.documents.formats import MEDIA_TYPES
from memoranda.documents.reference import Author, Reference
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.importers.parsing.timestamps import date_or_none
from memoranda.text.clean import storable

Key = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,40}$")]

_NAMES = {
    **{name: (name,) for name in ("volume", "issue", "edition", "date", "ISBN", "ISSN", "PMID", "PMCID", "language")},
    "title": ("title", "caseName", "nameOfAct", "subject"),
    "abstract": ("abstractNote",),
    "venue": (
        *("publicationTitle", "proceedingsTitle", "bookTitle", "conferenceName", "encyclopediaTitle"),
        *("dictionaryTitle", "websiteTitle", "blogTitle"),
    ),
    "publisher": ("publisher", "university", "institution", "repository"),
    "page_range": ("pages",),
    "doi": ("DOI",),
    "url": ("url",),
    "arxiv": ("archiveID", "arXiv"),
    "keywords": ("keywords",),
    "publisher-place": ("place",),
    "collection-title": ("series",),
    "title-short": ("shortTitle",),
    "container-title-short": ("journalAbbreviation",),
    "genre": ("thesisType", "reportType"),
}
_BOOKKEEPING = ("dateAdded", "dateModified", "accessDate", "libraryCatalog", "citationKey")
_IN_EXTRA = re.compile(r"^(DOI|arXiv|PMID|PMCID|Citation Key): *(\S+).*$", re.M | re.I | re.A)
_EXTRA_NAMES = {name.lower(): name for name in ("DOI", "arXiv", "PMID", "PMCID")} | {"citation key": "citationKey"}
_MAKERS = ("author", "presenter", "inventor", "programmer", "director", "artist", "cartographer", "podcaster")
_READ = {MEDIA_TYPES[suffix]: suffix for suffix in (".pdf", ".epub", ".docx")}


class Creator(BaseModel):
    creatorType: str = "author"
    lastName: str = ""
    firstName: str = ""
    name: str = ""


class Tag(BaseModel):
    tag: str
    type: int = 0  # 1 if Zotero took it from the publisher's keywords


class ZoteroCollection(BaseModel):
    """A collection."""

    key: Key
    name: str
    parentCollection: str | bool | None = None
    deleted: bool = False


class Item(BaseModel):
    model_config = ConfigDict(extra="allow")

    key: Key
    version: int = 0
    itemType: str
    parentItem: str | bool | None = None
    deleted: bool = False
    creators: list[Creator] = []
    tags: list[Tag] = []
    collections: list[Key] = []

    def field(self, name: str) -> str:
        value = (self.model_extra or {}).get(name)
        return storable(value) if isinstance(value, str) else ""

    @cached_property
    def fingerprint(self) -> str:
        return digest(json.dumps(self.model_dump(exclude={"version", "collections"}), sort_keys=True))

    @property
    def is_note(self) -> bool:
        return self.itemType in ("note", "annotation")

    @property
    def is_document(self) -> bool:
        """An attachment with a file that is read. A snapshot of the publisher's page is none."""
        return self.itemType == "attachment" and self.field("linkMode") != "linked_url" and bool(self._suffix)

    @property
    def file_name(self) -> str:
        name = re.split(r"[/\\:]", self.field("filename") or self.field("path") or self.field("title"))[-1]
        return one_line(name if name.lower().endswith(self._suffix) else f"{name or self.key}{self._suffix}")

    @property
    def _suffix(self) -> str:
        named = (self.field("filename") or self.field("path")).lower()
        return _READ.get(self.field("contentType")) or next(filter(named.endswith, _READ.values()), "")

    def listing(self) -> tuple[Reference, str | None]:
        """With its citation key, if it has one."""
        fields = [(name, self.field(name)) for name in self.model_extra or {} if name != "extra"]
        extra = self.field("extra")
        fields += [(_EXTRA_NAMES[name.lower()], value) for name, value in _IN_EXTRA.findall(extra)]
        key = next((value for name, value in fields if name == "citationKey" and value), None)
        fields = [field for field in fields if field[0] not in _BOOKKEEPING] + [("extra", _IN_EXTRA.sub("", extra))]
        record = RawReference("zotero", [*fields, *(("keywords", each.tag) for each in self.tags)])
        kind = "article-magazine" if self.itemType == "magazineArticle" else kind_named(self.itemType)
        return record.reference(_NAMES, kind, self._people(_MAKERS), self._people(("editor",))), key

    def note(self) -> Note:
        at = date_or_none(self.field("dateAdded"))
        if self.itemType == "note":
            return Note(markup.markdown_of(markup.parse(self.field("note"))), at=at)
        comment = "\n".join(map(without_markup, self.field("annotationComment").splitlines()))
        page = None
        with suppress(ValueError, TypeError, KeyError, RecursionError):  # its label may be "xii", or the journal's page
            position: Any = (self.model_extra or {})["annotationPosition"]
            page = int((json.loads(position) if isinstance(position, str) else position)["pageIndex"]) + 1
        return Note(comment, without_markup(self.field("annotationText")), page, self.field("annotationAuthorName"), at)

    def _people(self, roles: Sequence[str]) -> list[Author]:
        return [
            Author(one_line(each.lastName), one_line(each.firstName) or None)
            if each.lastName.strip()
            else Author(one_line(each.name or each.firstName))
            for each in self.creators
            if each.creatorType in roles
        ]


@dataclass
class Family:
    """A top-level item, with its attachments, notes and annotations."""

    top: Item
    members: list[Item] = field(default_factory=list)  # with `top`, the oldest first


def families(items: dict[str, Item]) -> list[Family]:
    """An item whose parent isn't among them, as when that is in the trash, is left out."""
    found: dict[str, Family] = {}
    for item in sorted(items.values(), key=lambda item: (item.field("dateAdded"), item.key)):
        parent = items.get(str(item.parentItem), item)
        top = items.get(str(parent.parentItem), parent)
        if not top.parentItem:
            found.setdefault(top.key, Family(top)).members.append(item)
    return list(found.values())
