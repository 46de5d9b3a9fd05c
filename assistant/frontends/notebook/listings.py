"""Lists that a magic returns, which show as tables and are still lists."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from memoranda.assistant.frontends.notebook import cards
from memoranda.evidence.claim import SIGNS, Claim
from memoranda.files.file import File, size_text

if TYPE_CHECKING:
    from memoranda.assistant.checking.revisit import Revisited
    from memoranda.assistant.citations.recheck import Recheck
    from memoranda.assistant.research.changes import Change

_ROWS = 200
_CELL = "text-align:left;vertical-align:top;overflow-wrap:anywhere"


class NotebookListing(list[Any]):
    def __init__(self, items: Iterable[Any], columns: dict[str, Callable[[Any], object]], empty: str) -> None:
        super().__init__(items)
        self._columns, self._empty = columns, empty

    def _repr_html_(self) -> str:
        table = "".join([_row("th", list(self._columns)), *(_row("td", row) for row in self._rows())])
        return cards.card(f"<table>{table}</table>" if self else "", *map(cards.quiet, self._notes()))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        lines = ["  ".join(filter(None, row)) for row in self._rows()]
        printer.text(cards.printable("\n".join([*lines, *self._notes()])))

    def _rows(self) -> list[list[str]]:
        return [[" ".join(str(of(item) or "").split()) for of in self._columns.values()] for item in self[:_ROWS]]

    def _notes(self) -> list[str]:
        return [f"and {len(self) - _ROWS:,} more"] if len(self) > _ROWS else [] if self else [self._empty]


def of_library(papers: Iterable[Any], query: str) -> NotebookListing:
    columns: dict[str, Callable[[Any], object]] = {
        "Key": lambda paper: paper.key,
        "Authors": lambda paper: ", ".join(each.family for each in paper.authors[:3]) + " …" * (len(paper.authors) > 3),
        "Year": lambda paper: paper.year,
        "Title": lambda paper: paper.title,
        "Pages": lambda paper: paper.pages,
        "Tags": lambda paper: ", ".join(paper.tags),
    }
    return NotebookListing(papers, columns, "No document matches." if query else "The library is empty.")


def of_files(files: Iterable[File]) -> NotebookListing:
    columns: dict[str, Callable[[File], object]] = {
        "Name": lambda file: file.name,
        "Size": lambda file: size_text(file.size),
        "Written": lambda file: f"{file.at:%Y-%m-%d %H:%M}",
        "Session": lambda file: file.session,
        "Path": lambda file: file.path,
    }
    return NotebookListing(files, columns, "No run has written a file yet.")


def of_rechecks(results: Iterable["Recheck"]) -> NotebookListing:
    columns: dict[str, Callable[[Recheck], object]] = {
        "Status": lambda result: result.status + ", RETRACTED" * result.retracted,
        "Source": lambda result: f"{result.label} {result.url}".strip(),
        "Quote": lambda result: f"“{result.quote}”",
        "Note": lambda result: result.detail,
    }
    return NotebookListing(results, columns, "This session has no verified quote from a page or file.")


def of_stored(listed: Iterable[Any], empty: str) -> NotebookListing:
    """Tables or reports."""
    columns: dict[str, Callable[[Any], object]] = {
        "Id": lambda each: each.id,
        "Title": lambda each: each.title,
        "Version": lambda each: each.version,
        "Written": lambda each: each.at and f"{each.at:%Y-%m-%d %H:%M}",
        "Note": lambda each: "out of date" * getattr(each, "out_of_date", False),
    }
    return NotebookListing(listed, columns, empty)


def of_changes(changes: Iterable["Change"]) -> NotebookListing:
    columns: dict[str, Callable[[Change], object]] = {
        "Section": lambda change: f"{change.heading} ({change.kind})",
        "Taken out": lambda change: " ".join(change.removed),
        "Put in": lambda change: " ".join(change.added),
    }
    return NotebookListing(changes, columns, "There is no earlier version to compare it with.")


def of_claims(claims: Iterable[Claim]) -> NotebookListing:
    columns: dict[str, Callable[[Claim], object]] = {
        "Verdict": lambda claim: f"{SIGNS[claim.verdict]} {claim.status}",
        "Claim": lambda claim: claim.text,
        "Evidence": lambda claim: " ".join(f"“{each.quote}” ({each.name})" for each in claim.sources[:1]),
    }
    return NotebookListing(claims, columns, "It makes no claim that can be checked.")


def of_revisited(found: Iterable["Revisited"]) -> NotebookListing:
    columns: dict[str, Callable[[Revisited], object]] = {
        "Verdict": lambda each: each.verdict,
        "Finding": lambda each: each.finding,
        "By": lambda each: each.label,
        "Quote": lambda each: f"“{each.quote}”",
    }
    return NotebookListing(found, columns, "No new paper bears on a finding.")


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="{_CELL}">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"
