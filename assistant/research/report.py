"""A written report, as data, and the files that it becomes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from memoranda.assistant.writers.blocks import Block
from memoranda.assistant.writers.files import format_of, write_whole
from memoranda.assistant.writers.html import as_html, as_page
from memoranda.assistant.writers.markdown import as_markdown
from memoranda.documents.reference import Reference
from memoranda.errors import InputError


@dataclass(frozen=True)
class Cited:
    """One work in the list of references."""

    number: int
    key: str | None  # in the BibTeX; None for a memory or a tool's output, which get no entry
    reference: Reference
    pages: list[int]
    retracted: bool
    removed: bool = False  # from the library


@dataclass(frozen=True, repr=False)
class Report:
    title: str
    summary: str  # without its citations
    complete: bool
    missing: list[str]  # sub-questions that weren't answered
    flags: list[str]  # what code found wrong in its sentences
    references: list[Cited]
    blocks: list[Block]

    @property
    def is_empty(self) -> bool:
        return not (self.complete or self.references)

    def markdown(self) -> str:
        return as_markdown(self.blocks)

    def html(self) -> str:
        """One page, which needs no other file."""
        return as_page(self.title, self.blocks)

    def docx(self) -> bytes:
        from memoranda.assistant.writers.word import as_word

        return as_word(self.title, self.blocks)

    def bibtex(self) -> str:
        """An entry for each work, in the order of the references."""
        from memoranda.documents.bibliography import write_references

        return write_references({each.key: each.reference for each in self.references if each.key}, "bibtex")

    def as_bytes(self, format: str) -> bytes:
        if format not in FORMATS:
            raise InputError(f"A report can't be written as {format!r}. Choose one of {', '.join(FORMATS)}.")
        return FORMATS[format](self)

    def save(self, path: str | Path) -> None:
        """As Markdown, HTML, Word or BibTeX, by the extension. Any other gets Markdown."""
        path = Path(path).expanduser()
        write_whole(path, self.as_bytes(report_format(path)))

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_html_(self) -> str:
        return as_html(self.blocks)


FORMATS: dict[str, Callable[[Report], bytes]] = {
    "md": lambda report: f"{report.markdown()}\n".encode(),
    "html": lambda report: report.html().encode(),
    "docx": Report.docx,
    "bib": lambda report: report.bibtex().encode(),
}


def report_format(path: Path) -> str:
    return format_of(path, FORMATS) or "md"
