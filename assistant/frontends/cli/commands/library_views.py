"""How the library's entries, outlines and notes look in a terminal."""

from typing import TYPE_CHECKING

from memoranda.assistant.frontends.cli.console.terminal import note, one_line, out
from memoranda.assistant.frontends.cli.console.views import count

if TYPE_CHECKING:
    from memoranda.memory.library.annotations.stored import Annotation
    from memoranda.memory.library.entry import LibraryEntry, Reading

_KEY_WIDTH = 28
_ORIGINS = {"file": "from its file", "reference": "from a reference file", "zotero": "from Zotero"}


def show_row(entry: "LibraryEntry", key_width: int, lead: str = "") -> None:
    key = f"{lead}{entry.key:{min(key_width, _KEY_WIDTH)}}  "
    about = [_size(entry), *(f"#{tag}" for tag in entry.tags)]
    label = f"{entry.label}  " if entry.authors else ""
    title = f"{entry.title} ({entry.year})" if entry.year and not entry.authors else entry.title
    out.row((key, "cyan"), (label, "bold"), title, ("  " + " ".join(about).strip(), "dim"))


def show_entry(entry: "LibraryEntry") -> None:
    out.text((one_line(entry.title), "bold"))
    rows = {
        "Key": entry.key,
        "Authors": "; ".join(map(str, entry.authors)) or "unknown",
        "Year": entry.year or "unknown",
        "Venue": entry.venue,
        "DOI": entry.doi,
        "arXiv": entry.arxiv,
        "URL": entry.url,
        "Tags": ", ".join(entry.tags),
        "Text": _size(entry),
        "Path": entry.path,
        "Session": entry.session,
        "Abstract": entry.abstract,
    }
    for label, value in rows.items():
        if value:
            out.text(one_line(str(value)), lead=(f"  {label:10}", "dim"))


def show_outline(reading: "Reading") -> None:
    if reading.outline:
        out.text()
    for heading in reading.outline:
        place = f"  {'p.' if reading.paged else '§'} {heading.page}"
        out.row("  " * min(heading.level, 6), one_line(heading.title), (place, "dim"))
    if reading.entry.has_text:
        note(f"--pages 1-{reading.last} prints the text." if reading.last > 1 else "--pages 1 prints the text.")


def show_note(shown: "Annotation") -> None:
    from memoranda.documents.reference import cite

    about = [
        "" if shown.author == "user" else shown.author,
        _ORIGINS.get(shown.origin, ""),
        shown.id,
    ]
    out.text(
        (one_line(cite(shown.label, shown.page)), "cyan"), ("  " + one_line(" · ".join(filter(None, about))), "dim")
    )
    if shown.passage:
        out.text((f"“{one_line(shown.passage)}”", "italic"), lead="  ")
    if shown.text:
        out.text(shown.text, lead="  ")


def _size(entry: "LibraryEntry") -> str:
    return count(entry.pages, "page") if entry.pages else "" if entry.has_text else "no text"
