"""Where a table or a report goes, for the command line, the magics and MCP alike."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from memoranda.assistant.research.report import Report, report_format
from memoranda.assistant.tables.table import Table, table_format
from memoranda.assistant.writers.files import check_writable, write_whole
from memoranda.errors import InputError
from memoranda.files.file import File
from memoranda.memory.files.store import Files
from memoranda.memory.journal import Journal
from memoranda.memory.memory import Memory
from memoranda.memory.reviews.holdings import turns_of, turns_of_table

_OTHER_FORMATS = {".pdf", ".doc", ".odt", ".rtf", ".xlsx"}  # Markdown under such a name would only fail to open


@dataclass(frozen=True)
class OutputFiles:
    """Made before the work, so that a wrong name costs no model call."""

    formats: dict[Path, str]
    advice: str = ""

    @classmethod
    def of_table(cls, output: Path | None) -> Self:
        return cls({output: table_format(output)} if output else {})

    @classmethod
    def of_report(cls, output: Path | None, bibtex: Path | None = None) -> Self:
        if output and bibtex and output.resolve() == bibtex.resolve():
            raise InputError("The report and the BibTeX need a file each.")
        formats = ({output: report_format(output)} if output else {}) | ({bibtex: "bib"} if bibtex else {})
        if output and output.suffix.lower() in _OTHER_FORMATS:
            return cls(
                formats, f"{output} will hold Markdown. For another format, end its name with .html, .docx or .tex."
            )
        return cls(formats)

    def on_disk(self) -> Self:
        for path in self.formats:
            check_writable(path)
        return self

    def save(self, made: Table | Report, write: Callable[[Path, bytes], object] = write_whole) -> list[str]:
        """Returns a line on each file. Work that has found nothing yet never takes an earlier file's place."""
        notes = []
        for path, format in self.formats.items():
            if made.is_empty and (isinstance(made, Table) or (path.is_file() and path.stat().st_size)):
                notes.append(f"Nothing was found yet, so {path} is left as it was.")
            else:
                files = made.files(path, format) if isinstance(made, Report) else {path: made.as_bytes(format)}
                for each, data in files.items():
                    write(each, data)
                    notes.append(f"Wrote {each}")
        return notes

    def keep(self, made: Table | Report, memory: Memory, session: str) -> list[File]:
        """Among a session's files, for a caller that may not write anywhere else."""
        journal, files, kept = Journal(memory), Files(memory), []
        with memory.record.read() as tx:
            behind = (turns_of_table if isinstance(made, Table) else turns_of)(tx, made.id or "")
        uses = [turn.id for turn in behind]
        read = [name for turn in behind for name in turn.checked.get("read", ())]

        def write(path: Path, data: bytes) -> None:
            # An echo of all that it was made from, so that the file goes when any of that is forgotten.
            details = {"files": [path.as_posix()], "uses": uses, "read": list(dict.fromkeys(read))}
            turn = journal.write(session, f"Saved {path.as_posix()}.", role="assistant", mark="echo", details=details)
            kept.append(files.save(session, path.as_posix(), data, turn.id))

        self.save(made, write)
        return kept
