"""The library's works, as evidence for claims that bring no quote."""

from collections.abc import Sequence
from dataclasses import replace

from memoranda.evidence.check.bearing import Searched
from memoranda.evidence.citation import Citation
from memoranda.evidence.passage import Passage
from memoranda.memory.citations.current import citing
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory


def searched(memory: Memory, key: str) -> Searched:
    reading = memory.documents.read(key)
    return Searched([page if reading.paged else replace(page, number=None) for page in reading.pages])


def quoting(entry: LibraryEntry, text: Searched, claim: str, passages: Sequence[Passage]) -> list[Citation]:
    """The judge reads the first of them in its setting."""
    quotes = [Citation(quote=each.text, verified=True, page=each.page, context=each.context) for each in passages]
    if passages:
        setting = (f"{' '.join(each.split()).rstrip('.')}." for each in text.setting_of(claim, passages[0]))
        quotes[0] = replace(quotes[0], around="\n".join([*setting, passages[0].text]))
    return [citing(entry, quote) for quote in quotes]
