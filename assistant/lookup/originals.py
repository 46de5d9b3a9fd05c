"""The library's files as they came: a page's picture for the model, and the whole file for its code."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from memoranda.assistant.context.memories import ShownMemories
from memoranda.assistant.context.papers import file_name
from memoranda.documents.document import Page
from memoranda.errors import InputError
from memoranda.evidence.blocks import blocks_of
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.library.library import Library
from memoranda.text.clean import shortened
from memoranda.tools.sources.registry import Sources
from memoranda.tools.tool import Output, Picture

FOR_CODE = 'A call that names "KEY.pdf" (or .docx and so on) can open the file of that library document.'

_CAPTION_CHARACTERS = 600
_LENT_BYTES = 100_000_000  # in one call


@dataclass
class OriginalsReader:
    library: Library
    memories: ShownMemories
    sources: Sources
    takes_images: bool

    def view_page(self, key: str, page: int) -> Output:
        """Look at a page of a library PDF. Text has only [Figure] for a figure: axis ticks are not its values."""
        entry, papers = self.library.get(key), self.memories.papers
        papers.allowed([entry.key])
        check_paged(entry)
        pages = self.library.read(entry.key, page).pages
        source = papers.source(entry, self.sources)
        source.shown += (captions := _captions(pages))
        head = [f"[{source.number}] {entry.cite(page)} (key {entry.key})", *captions]
        original = self.library.original(entry.key) if self.takes_images else None
        if not original:
            why = "the library doesn't hold this paper's file" if self.takes_images else "you take no images"
            figure = "This page has a figure, but it" if _has_figure(pages) else "This page"
            advice = "Say so, and give no value that only its picture would show."
            return Output("\n".join([*head, f"{figure} can't be shown to you, since {why}. {advice}"]))

        from memoranda.documents.pdf.pictures import page_picture

        picture = Picture(f"page {page} of [{source.number}]", page_picture(original.data, page))
        papers.pictures.append((entry.key, page, picture))
        self.memories.opened.append(entry.session)
        how = (
            f'Its picture follows. Cite what you read off it as [{source.number}], with the quote "page {page}: " '
            "and then what you read. It will be marked as read from a figure."
        )
        return Output("\n".join([*head, how]), pictures=[picture])

    def named_in(self, code: str) -> dict[str, bytes]:
        """The files of the documents that `code` names, by their keys or by the files' own names."""
        papers, files, room = self.memories.papers, dict[str, bytes](), _LENT_BYTES
        for entry in papers.chosen() if papers.within else papers.entries:
            if not (entry.key in code or file_name(entry) in code) or not (
                original := self.library.original(entry.key)
            ):
                continue
            given = PurePosixPath(original.name.replace("\\", "/"))
            by_key = entry.key + (".pdf" if entry.pages else given.suffix.lower())
            names = [name for name in (by_key, given.name) if name in code] or [by_key]
            # A key may hold slashes and dots, and must not lead out of the folder.
            names = [name for name in names if all(part.strip(".") for part in name.split("/"))]
            if (room := room - len(original.data) * len(names)) >= 0:
                files |= dict.fromkeys(names, original.data)
                self.memories.opened.append(entry.session)
        return files


def check_paged(entry: LibraryEntry) -> None:
    if not entry.pages:
        raise InputError(f"{entry.key} is no PDF, so it has no pages to look at. read_document gives its text.")


def _captions(pages: list[Page]) -> list[str]:
    blocks = ((page.text, block) for page in pages for block in blocks_of(page.text, marked=True))
    captions = (text[block.start : block.stop] for text, block in blocks if block.kind == "caption")
    return [shortened(caption, _CAPTION_CHARACTERS) for caption in captions]


def _has_figure(pages: list[Page]) -> bool:
    return any("[Figure" in page.text for page in pages) or any(
        each.lower().startswith("fig") for each in _captions(pages)
    )
