"""A look-back answered straight from memory, with no model."""

from collections.abc import Sequence

from memoranda.assistant.context.fencing import Asker
from memoranda.evidence.citation import Citation
from memoranda.memory.types import Hit, Hits, Session, Turn
from memoranda.text.markers import without_markers
from memoranda.text.words import content_words

_QUOTES = 12  # in all, though every session gets at least one
_QUOTE_CHARACTERS = 400


def look_back(hits: Hits, earlier: Sequence[Turn], asker: Asker) -> tuple[str, list[Citation]]:
    """Each session of the period with its date, summary and quotes. `earlier` is the present conversation."""
    if not hits.sessions and not hits:
        return _nothing(hits.reading, earlier), []
    sessions = {session.id: session for session in hits.sessions}
    quoted: dict[str, list[tuple[int, Hit]]] = {session: [] for session in sessions}
    for number, hit in enumerate(hits, 1):
        quoted.setdefault(hit.session, []).append((number, hit))

    parts = [f"From memory ({hits.reading}):" if hits.reading else "From memory:"]
    sources = []
    for session, numbered in quoted.items():
        shown = numbered[: max(_QUOTES // len(quoted), 1)]
        parts.append(_heading(sessions.get(session), [hit for _, hit in shown], asker))
        for number, hit in shown:
            quote = hit.text[:_QUOTE_CHARACTERS]
            text = " ".join(without_markers(quote).split()) + ("…" if quote != hit.text else "")
            caveat = f" ({hit.caveat})" if hit.caveat else ""
            parts.append(f"> {asker.author(hit)}: {text} [M{number}]{caveat}")
            sources.append(Citation(f"M{number}", f"memory:{hit.id}", hit.title, quote, verified=True, turn=hit.id))
    return "\n\n".join(parts), sources


def _heading(session: Session | None, quoted: Sequence[Hit], asker: Asker) -> str:
    if session is None:
        return f"**{asker.date(quoted[0].at)}**"
    said = {word for hit in quoted for word in content_words(f"{hit.speaker} {hit.text[:_QUOTE_CHARACTERS]}")}
    only_repeats = said.issuperset(content_words(session.summary))
    about = " ".join(without_markers(session.title if only_repeats else session.summary).split())
    return f"**{asker.date(session.started)}**: {about}".removesuffix(": ")


def _nothing(reading: str | None, earlier: Sequence[Turn]) -> str:
    answer = f"I have no earlier conversation in memory for that period{f' ({reading})' if reading else ''}."
    asked = [f"> {' '.join(turn.text[:_QUOTE_CHARACTERS].split())}" for turn in earlier if turn.role == "user"]
    return "\n\n".join([answer, "In this conversation you have said:", *asked[-_QUOTES:]]) if asked else answer
