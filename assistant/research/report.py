"""A report, and the files that it becomes. Each is written from the stored manuscript when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path

from memoranda.assistant.research.layout import ReportLayout
from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.references import Cited, Works
from memoranda.assistant.writers.blocks import Block
from memoranda.assistant.writers.citing.styles import NUMBERED, style_named
from memoranda.assistant.writers.files import format_of, write_whole
from memoranda.assistant.writers.html import as_html, as_page
from memoranda.assistant.writers.markdown import as_markdown
from memoranda.errors import InputError
from memoranda.evidence.citation import Citation


@dataclass(frozen=True, repr=False)
class Report(Manuscript):
    references: list[Cited] = field(default_factory=list)
    style: str | None = None  # a citation style's name or file

    @property
    def is_empty(self) -> bool:
        return not (self.complete or self.references)

    def markdown(self) -> str:
        """With no style, each citation's number is the marker of its sources, and doubts stand in the text."""
        if self.style is None or style_named(self.style) == NUMBERED:
            return as_markdown(ReportLayout(self, NUMBERED).as_answer())
        return as_markdown(self._blocks())

    def shown(self) -> str:
        """Numbered Markdown for a front end that shows the verdicts and quotes in its own way."""
        return as_markdown(ReportLayout(self, NUMBERED).as_answer(bare=True))

    def html(self) -> str:
        """One page, which needs no other file."""
        return as_page(self.title, self._blocks())

    def docx(self) -> bytes:
        from memoranda.assistant.writers.word import as_word

        return as_word(self.title, self._blocks())

    def latex(self) -> str:
        """It compiles without its .bib."""
        return self._latex("references")[0]

    def bibtex(self) -> str:
        """An entry for each work, in the order of `references`."""
        from memoranda.documents.bibliography import write_references

        return write_references({each.key: each.reference for each in self.references if each.key}, "bibtex")

    def as_bytes(self, format: str) -> bytes:
        if format not in FORMATS:
            raise InputError(f"A report can't be written as {format!r}. Choose one of {', '.join(FORMATS)}.")
        return FORMATS[format](self)

    def files(self, path: Path, format: str) -> dict[Path, bytes]:
        """What to write for `path`. LaTeX brings its .bib, which never takes the place of the user's own."""
        if format != "tex":
            return {path: self.as_bytes(format)}
        from memoranda.assistant.writers.latex import bib_beside

        bib = bib_beside(path)
        text, entries = self._latex(bib.stem)
        return {path: text.encode(), bib: entries.encode()}

    def save(self, path: str | Path, style: str | Path | None = None) -> None:
        """As Markdown, HTML, Word, LaTeX or BibTeX, by the extension. Any other gets Markdown."""
        path = Path(path).expanduser()
        for each, data in report_of(self, style or self.style).files(path, report_format(path)).items():
            write_whole(each, data)

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_html_(self) -> str:
        return as_html(self._blocks())

    def _blocks(self) -> list[Block]:
        return self._laid_out()[1]

    def _laid_out(self) -> tuple[ReportLayout, list[Block]]:
        from memoranda.assistant.writers.citing.processor import blaming

        with blaming(style := style_named(self.style)):
            layout = ReportLayout(self, style)
            return layout, layout.to_hand_in()

    def _latex(self, bib: str) -> tuple[str, str]:
        from memoranda.assistant.writers.latex import Bibliography, as_latex

        layout, blocks = self._laid_out()
        keys = {each.number: each.key for each in layout.works.cited}
        bibliography = Bibliography(bib, layout.described, keys, layout.processor)
        return as_latex(blocks, bibliography), bibliography.bibtex()


def _markdown_file(report: Report) -> bytes:
    return f"{report_of(report, report.style or style_named().name).markdown()}\n".encode()


FORMATS: dict[str, Callable[[Report], bytes]] = {
    "md": _markdown_file,
    "html": lambda report: report.html().encode(),
    "docx": Report.docx,
    "tex": lambda report: report.latex().encode(),
    "bib": lambda report: report.bibtex().encode(),
}


def report_of(manuscript: Manuscript, style: str | Path | None = None) -> Report:
    stored = {each.name: getattr(manuscript, each.name) for each in fields(Manuscript)}
    return Report(**stored, references=Works(manuscript).cited, style=None if style is None else str(style))


def check_style(name: str | Path | None, *, files: bool = True) -> None:
    """Raises `InputError` unless it can be used. Without `files`, for a remote caller, it must be a name."""
    if name is not None and (style := style_named(name, files=files)) != NUMBERED:
        from memoranda.assistant.writers.citing.processor import try_out

        try_out(style)


def numbered_sources(report: Manuscript) -> list[Citation]:
    """Each one's marker is the number of its work in `Report.markdown`."""
    return [quote for quotes in Works(report).quotes.values() for quote in quotes]


def report_format(path: Path) -> str:
    return format_of(path, FORMATS) or "md"
