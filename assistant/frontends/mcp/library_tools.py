"""The tools that list, read and search the library's documents."""

from typing import Annotated

from mcp.server.mcpserver import Image
from pydantic import Field

from memoranda.assistant.frontends.mcp import results
from memoranda.assistant.frontends.mcp.calls import Part, Within, explained
from memoranda.assistant.lookup.finding import Search
from memoranda.assistant.lookup.originals import check_paged
from memoranda.errors import InputError
from memoranda.memory.memory import Memory


class McpLibraryTools:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def library(
        self,
        query: Annotated[str | None, Field(description="Words of a title, an author, a year or a tag.")] = None,
        part: Part = None,
    ) -> str:
        """List the papers and other documents in the user's library, as references with their keys."""
        with explained():
            return results.entries(self._memory.library(query or ""), part)

    def read_document(
        self,
        key: Annotated[str, Field(description="From `library` or `recall`.")],
        pages: Annotated[
            str | int | None, Field(description='Such as "3", "3-4" or "1,5-". The default is all.')
        ] = None,
        part: Part = None,
    ) -> str:
        """Read a document of the library, in order."""
        with explained():
            return results.document(self._memory.documents.read(key, None if pages == "" else pages), part)

    def find_in_library(
        self, text: Annotated[str, Field(description="A word or phrase.")], within: Within = None, part: Part = None
    ) -> str:
        """Count exact matches in every document of the library, with the sentences. Those with none are named too."""
        with explained():
            library = self._memory.documents
            return results.found(Search(library, library.select(within) if within else library.entries(), text), part)

    def view_page(self, key: Annotated[str, Field(description="From `library` or `recall`.")], page: int) -> Image:
        """A picture of a page of a library PDF. What you read off it is no quote: say that it is from a figure."""
        from memoranda.documents.pdf.pictures import page_picture

        with explained():
            check_paged(entry := self._memory.documents.get(key))
            if not (original := self._memory.documents.original(entry.key)):
                raise InputError(f"The library doesn't hold the file of {entry.key}. read_document gives its text.")
            return Image(data=page_picture(original.data, page), format="png")
