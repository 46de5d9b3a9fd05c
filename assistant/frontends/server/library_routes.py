"""The documents in memory, as references: listed, read by the page or as printed, corrected and exported."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from memoranda.assistant.frontends.safe_html import document_html
from memoranda.assistant.frontends.server.access import ProjectMemory
from memoranda.assistant.frontends.server.responses import Download, Json, Text, or_not_found
from memoranda.documents.bibliography import write_references
from memoranda.documents.document import Original
from memoranda.documents.pdf.pictures import page_picture
from memoranda.documents.pdf.word_boxes import PageWords, page_words
from memoranda.documents.reference import Author
from memoranda.memory.library.annotations.stored import Annotation
from memoranda.memory.library.entry import LibraryEntry, Reading
from memoranda.memory.memory import Memory

_ENDINGS = {"bibtex": "bib", "ris": "ris", "csl-json": "json"}

router = APIRouter(tags=["Library"])

Words = Annotated[str, Query(description="Each word must be in the key, title, authors, year, venue, DOI or tags.")]
Within = Annotated[list[str], Query(default_factory=list, description="A key or tag. It can be repeated.")]


class Edit(BaseModel):
    """A field that is left out stays as it is, and null clears one."""

    model_config = ConfigDict(extra="forbid")

    key: Text | None = None
    title: Text | None = None
    authors: list[Author | Text] | None = Field(None, description="Text is read as `Family, Given` or `Given Family`.")
    year: int | None = None
    venue: Text | None = None
    doi: Text | None = None
    arxiv: Text | None = None
    url: Text | None = None
    add_tags: list[Text] = []
    remove_tags: list[Text] = []


@dataclass(frozen=True)
class RenderedReading(Reading):
    html: list[str]  # of each of `pages`
    original: str | None  # the name of its file, if that is kept
    printed: bool  # whether its pages have pictures
    annotations: list[Annotation]  # on any of its pages


class Note(BaseModel):
    """A passage alone is a highlight."""

    text: Text = Field("", description="Your own words.")
    passage: Text = Field("", description="Words of the work.")
    page: int | None = Field(None, description="The default is where the passage is.")


class PngResponse(Response):
    media_type = "image/png"


@router.get("/library", response_model=list[LibraryEntry])
def library(memory: ProjectMemory, within: Within, q: Words = "") -> Json:
    """The references, with the fields of `library --json`."""
    return Json(_entries(memory, q, within))


@router.get("/library/{key:path}/file", response_class=Download)
def original(key: str, memory: ProjectMemory) -> Download:
    """The file that was imported, byte for byte. Whatever its kind, a browser saves it and doesn't open it."""
    kept = _original(memory, key)
    return Download(kept.data, kept.name)


@router.get("/library/{key:path}/pages/{page}/picture", response_class=PngResponse)
def picture(key: str, page: int, memory: ProjectMemory) -> PngResponse:
    """A page of a PDF as it is printed."""
    with or_not_found():
        return PngResponse(page_picture(_original(memory, key).data, page))


@router.get("/library/{key:path}/pages/{page}/words", response_model=PageWords)
def words(key: str, page: int, memory: ProjectMemory) -> Json:
    """Where each word is on that picture, in shares of its width and height."""
    with or_not_found():
        return Json(page_words(_original(memory, key).data, page))


@router.get("/library/{key:path}/annotations", response_model=list[Annotation])
def annotations(key: str, memory: ProjectMemory) -> Json:
    """The highlights and notes on a work. `/forget` takes one by its id."""
    with or_not_found():
        return Json(memory.annotations(key))


@router.post("/library/{key:path}/annotations", response_model=Annotation)
def annotate(key: str, body: Note, memory: ProjectMemory) -> Json:
    """Add a note to a work, to a page or to a passage."""
    with or_not_found():
        memory.documents.get(key)
    return Json(memory.annotate(key, body.text, passage=body.passage, page=body.page))


@router.get("/library/{key:path}", response_model=RenderedReading)
def read(
    key: str,
    memory: ProjectMemory,
    pages: Annotated[str | None, Query(description="Such as `3` or `3-4`. The default is all.")] = None,
) -> Json:
    """A document's reference, outline and text."""
    with or_not_found():
        memory.documents.get(key)
    reading, kept = memory.documents.read(key, pages), memory.documents.original(key)
    html = [document_html(page.text) for page in reading.pages]
    printed = kept is not None and kept.media_type == "application/pdf"
    name, notes = kept.name if kept else None, memory.annotations(key)
    return Json(RenderedReading(**vars(reading), html=html, original=name, printed=printed, annotations=notes))


@router.post("/library/{key:path}/edit", response_model=LibraryEntry)
def edit(key: str, body: Edit, memory: ProjectMemory) -> Json:
    """Correct or tag a reference. The correction outlasts a new import."""
    with or_not_found():
        memory.documents.get(key)
    return Json(memory.documents.edit(key, **{name: getattr(body, name) for name in body.model_fields_set}))


@router.post("/library/{key:path}/remove", response_model=LibraryEntry)
def remove(key: str, memory: ProjectMemory) -> Json:
    """Take a work out of the library. What was written about it stays, with its citations marked."""
    with or_not_found():
        memory.documents.get(key)
    return Json(memory.documents.remove(key))


@router.get("/bibliography", response_class=Download)
def bibliography(
    memory: ProjectMemory, within: Within, q: Words = "", format: Literal["bibtex", "ris", "csl-json"] = "bibtex"
) -> Download:
    """The references that `/library` lists, as a file for a reference manager."""
    references = {entry.key: entry for entry in _entries(memory, q, within)}
    return Download(write_references(references, format), f"library.{_ENDINGS[format]}")


def _original(memory: Memory, key: str) -> Original:
    with or_not_found():
        kept = memory.documents.original(key)
    if kept is None:
        raise HTTPException(404, "Its file isn't kept. Import it again, unless some of its text was forgotten.")
    return kept


def _entries(memory: Memory, words: str, within: list[str]) -> list[LibraryEntry]:
    chosen = {entry.key for entry in memory.documents.select(within)} if within else None
    return [entry for entry in memory.documents.entries(words) if chosen is None or entry.key in chosen]
