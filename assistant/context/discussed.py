"""Which papers a conversation is about, so that "its limitations" or "this paper" stays on them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memoranda.assistant.context.papers import Papers
from memoranda.evidence.citation import read_citations
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.recall.named_documents import named_documents
from memoranda.memory.types import Turn

_EXCHANGES = 4  # that are looked back over
_LITERATURE = re.compile(r"\b(?:papers|studies|articles|library|literature|published|notes|documents)\b", re.IGNORECASE)


def under_discussion(earlier: Sequence[Turn], papers: Papers, files: Mapping[str, Path]) -> list[str] | None:
    """Their keys, from the last exchange that was about any source: none if that isn't in the library.

    None if nothing shows what it is about. `files` has the session's attachments, by name.
    """
    asked = [at for at, turn in enumerate(earlier) if turn.role == "user"][-_EXCHANGES:]
    for start, stop in reversed(list(zip(asked, [*asked[1:], len(earlier)], strict=False))):
        if (keys := next(_subjects(earlier[start], earlier[start + 1 : stop], papers, files), None)) is not None:
            return list(dict.fromkeys(keys))
    return None


def asks_for_papers(question: str) -> bool:
    """Whether a question on an attachment wants the library too. That a paper shares its words doesn't show it."""
    return _LITERATURE.search(question) is not None


def _subjects(
    question: Turn, answers: Sequence[Turn], papers: Papers, files: Mapping[str, Path]
) -> Iterator[list[str]]:
    """The most telling first: an answer on the paper that the user named may well cite others too."""
    library = papers.entries
    known = {entry.key for entry in library}
    cited = [each for turn in answers for each in read_citations(turn.details.get("sources")) if each.url]
    cited = [each for each in cited if not each.of_conversation]
    steps = (step.get("args") for turn in (question, *answers) for step in turn.checked.get("steps", ()))
    opened = [str(args.get("key")) for args in steps if isinstance(args, dict)]
    chosen = question.checked.get("within", [])
    if named := _named(question.text, library):
        yield named
    if attached := question.details.get("attached"):
        paths = [path for name, path in files.items() if isinstance(attached, list) and name in attached]
        held = [key for path in paths if (key := papers.key_of_file(path))]
        yield held or [each.key for each in cited if each.key and not each.marker.startswith("M")]
    if cited:
        yield [each.key for each in cited if each.key]
    for keys in (opened, chosen, _named(" ".join(turn.text for turn in answers), library)):
        if keys := [key for key in keys if key in known]:
            yield keys


def _named(text: str, library: Sequence[LibraryEntry]) -> list[str]:
    names = [(at, entry.key, entry.label, entry.title) for at, entry in enumerate(library)]
    return [library[each.session].key for each in named_documents(text, names, is_common=lambda word: False)]
