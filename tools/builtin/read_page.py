"""read_page."""

from dataclasses import dataclass, replace

from memoranda.errors import ToolError
from memoranda.settings import Settings
from memoranda.tools.sources.excerpts import EXCERPT_CHARACTERS, excerpt
from memoranda.tools.sources.registry import Sources, is_web
from memoranda.tools.tool import Tool, tool


def read_page(settings: Settings, sources: Sources, goal: str, characters: int = EXCERPT_CHARACTERS) -> Tool:
    # A URL that the model composed could carry what it knows to whoever wrote the page that told it to.
    return replace(
        tool(_PageReader(settings, sources, goal, characters).read_page, timeout=45),
        cites="sources",
        confirm_if=lambda args: is_web(url := str(args.get("url"))) and not sources.trusts(url),
    )


@dataclass
class _PageReader:
    settings: Settings
    sources: Sources
    goal: str
    characters: int

    def read_page(self, url: str, query: str = "", part: int = 1) -> str:
        """Read a web page or PDF. Copy the URL exactly from the user, a search result or a page.

        Args:
            query: What to look for in a long page.
            part: 2, 3... for more.
        """
        from memoranda.web.fetch import fetch

        if not is_web(url):
            raise ToolError(f"Can't read {url}: only full http and https URLs can be opened.")
        source = self.sources.meet(url)
        with source.reading:
            if not source.pages:
                self.sources.add_text(source, *fetch(source.url, self.settings))
        return excerpt(source, query or self.goal, part, self.characters)
