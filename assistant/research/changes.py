"""What differs between two versions of a report, section by section and sentence by sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.sentences import Part, parts_of, plain_text, sentences_in
from memoranda.assistant.writers.blocks import text_of

_Said = tuple[str, tuple[str, ...]]  # a sentence or row, and its quotes


@dataclass(frozen=True)
class Change:
    heading: str
    kind: Literal["added", "removed", "changed"]
    removed: list[str]  # sentences, or rows of a table
    added: list[str]


def changes(old: Manuscript, new: Manuscript) -> list[Change]:
    """In the order of the new version. A sentence that only cites other quotes counts as changed."""
    before, after = ({part.name or "Title": _said(part, each) for part in parts_of(each.blocks)} for each in (old, new))
    found = []
    for name in dict.fromkeys([*after, *before]):
        was, now = before.get(name, []), after.get(name, [])
        edits = [edit for edit in SequenceMatcher(None, was, now, False).get_opcodes() if edit[0] != "equal"]
        removed = [text for _, start, stop, _, _ in edits for text, _ in was[start:stop]]
        added = [text for _, _, _, start, stop in edits for text, _ in now[start:stop]]
        if edits:
            kind = "added" if name not in before else "changed" if name in after else "removed"
            found.append(Change(name, kind, removed, added))  # type: ignore[arg-type]
    return found


def changes_in_words(found: Sequence[Change]) -> list[str]:
    lines = []
    for each in found:
        lines.append(f"{each.kind.capitalize()}: {each.heading}")
        lines += [*(f"  - {text}" for text in each.removed), *(f"  + {text}" for text in each.added)]
    return lines


def _said(part: Part, manuscript: Manuscript) -> list[_Said]:
    said: list[_Said] = []
    for block in part.blocks[1:] if part.name else part.blocks[:1]:
        sentences = (each for each in sentences_in(block, manuscript.sources) if not each.line)
        said += ((each.text, tuple(source.quote for source in each.claim.sources)) for each in sentences)
        said += ((" | ".join(map(plain_text, row)), ()) for row in block.rows)
        said += [(text_of(block.spans), ())] * (block.kind == "code")
    return said
