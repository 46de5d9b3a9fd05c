"""Stored reports: listing them and opening one. No model is called."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memoranda.assistant.research.assembly import renumbered, with_claims
from memoranda.assistant.research.changes import Change, changes
from memoranda.assistant.research.evidence import Earlier, origins_of
from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.outdated import CorrectedWork, corrections, with_outdated
from memoranda.assistant.research.report import Report, check_style, report_of
from memoranda.assistant.research.sentences import as_source
from memoranda.assistant.writers.blocks import block
from memoranda.assistant.writers.prose import blocks_of
from memoranda.evidence.citation import read_citations
from memoranda.evidence.claim import Claim, read_claims, stored_claims
from memoranda.memory.memory import Memory
from memoranda.memory.reviews.versions import Version, latest_versions, numbered, versions_of
from memoranda.memory.types import Turn
from memoranda.text.words import stems, urls_in

_MANUSCRIPT = TypeAdapter(Manuscript)
_STORED_APART = {"sources", "claims", "id", "version", "within", "outdated", "sentences"}


@dataclass(frozen=True)
class ReportInfo:
    id: str
    title: str
    version: int
    at: datetime | None
    session: str
    complete: bool
    out_of_date: bool


def reports(memory: Memory) -> list[ReportInfo]:
    """The latest first."""
    known, listed = corrections(memory), []
    for each in _latest(memory):
        turn, stale = each.turn, bool(known and _as_of_today(each, known).outdated)
        complete = not turn.checked.get("unfinished")
        listed.append(ReportInfo(each.id, each.title, each.number, turn.at, turn.session, complete, stale))
    return listed


def open_report(memory: Memory, id: str, version: int | None = None, style: str | Path | None = None) -> Report:
    """With today's references, and a mark wherever it gives a value that the user has since corrected."""
    check_style(style)
    return report_of(_as_of_today(numbered(report_versions(memory, id), version), corrections(memory)), style)


def report_changes(memory: Memory, id: str, version: int | None = None) -> list[Change]:
    """Against the version before it."""
    chosen = numbered(versions := report_versions(memory, id), version)
    before = [each for each in versions if each.number < chosen.number]
    return changes(manuscript_of(before[-1]), manuscript_of(chosen)) if before else []


def report_versions(memory: Memory, id: str) -> list[Version]:
    with memory.record.read() as tx:
        return versions_of(tx, "report", id)


def stored_report(memory: Memory, session: str) -> Report | None:
    """The last that was written in the session."""
    return next(filter(None, (report_in(turn, memory) for turn in reversed(memory.turns(session)))), None)


def report_in(turn: Turn, memory: Memory | None) -> Report | None:
    """The version that a turn holds, with today's references. With `memory`, it says where it is out of date."""
    return report_of(_as_of_today(found, corrections(memory))) if (found := _version_in(turn)) else None


def shown_text(turn: Turn, memory: Memory | None = None) -> str:
    return report.markdown() if (report := report_in(turn, memory)) else turn.text


def earlier_report(memory: Memory, topic: str, within: Sequence[str]) -> Earlier | None:
    """The last finished one that was asked for in the same words, in whatever order."""
    for each in _latest(memory):
        details, asked = each.turn.checked, str(each.turn.checked.get("report", {}).get("topic"))
        same = asked == topic or {*stems(asked)} == {*stems(topic)} != set()
        then = set(details.get("within", ()))
        if same and not details.get("unfinished") and (not within or (then and then <= set(within))):
            manuscript, date = (
                manuscript_of(each),
                each.turn.at.date().isoformat() if each.turn.at else "an unknown date",
            )
            return Earlier(
                each.turn.id, date, as_source(manuscript.blocks, cited=False), origins_of(manuscript.sources)
            )
    return None


def next_version(memory: Memory, id: str, *, again: bool = False) -> int:
    """A resumed research writes its first version `again`, unless that has been revised meanwhile."""
    with memory.record.read() as tx:
        last = max((each.version for each in tx.editions.all("report", id)), default=0)
    return 1 if again and last <= 1 else last + 1


def papers_of(memory: Memory, turn: Turn) -> list[str]:
    """The keys of the documents that a report was kept to, with those that have been given one of its tags since."""
    keys, tags = set(turn.checked.get("within", ())), {tag.strip().casefold() for tag in turn.checked.get("chosen", ())}
    entries = memory.documents.entries() if keys else []
    return [each.key for each in entries if each.key in keys or not tags.isdisjoint(map(str.casefold, each.tags))]


def followed_papers(memory: Memory, turns: Sequence[Turn], question: str) -> list[str] | None:
    """Those of the session's last report, if it was kept to some. A question that gives an address leaves them."""
    last = next((turn for turn in reversed(turns) if turn.checked.get("research") == "report"), None)
    return (papers_of(memory, last) or None) if last and not urls_in(question) else None


def as_details(manuscript: Manuscript) -> dict[str, Any]:
    """For its turn. Citations and claims stand where `forget`, `recheck` and recall look for those of any answer."""
    report = _MANUSCRIPT.dump_python(manuscript, mode="json", exclude=_STORED_APART, exclude_defaults=True)
    keys = ({"sha256": key} for key in manuscript.sentences)
    claims = [each | key for each, key in zip(stored_claims(manuscript.claims), keys, strict=True)]
    details = {"report": report, "sources": manuscript.sources, "claims": claims, "within": manuscript.within}
    return details | ({"edition": {"id": manuscript.id, "version": manuscript.version}} if manuscript.id else {})


def manuscript_of(version: Version) -> Manuscript:
    """As it was written. An imported turn may hold anything, so its text stands in for what can't be read."""
    turn, stored = version.turn, version.turn.details.get("sources")
    read = Manuscript(blocks=[block("title", version.title), *blocks_of(turn.text.partition("\n")[2])])
    with suppress(ValidationError):
        read = found if (found := _MANUSCRIPT.validate_python(turn.checked.get("report"))).blocks else read
    cited = [read_citations([each]) for each in (stored if isinstance(stored, list) else ())]
    places = {old: new for new, old in enumerate(at for at, each in enumerate(cited) if each and each[0].stands)}
    blocks, sources = renumbered(read.blocks, places), [cited[at][0] for at in places]
    known: dict[str, Any] = {"id": version.id, "version": version.number, "within": turn.checked.get("within", [])}
    manuscript = replace(read, title=version.title, blocks=blocks, sources=sources, **known)
    claims = each if isinstance(each := turn.details.get("claims"), list) else []
    return with_claims(manuscript, {str(each.get("sha256")): claim for each in claims for claim in read_claims([each])})


def rulings_of(manuscript: Manuscript) -> dict[str, Claim]:
    return dict(zip(manuscript.sentences, manuscript.claims, strict=True))


def _as_of_today(version: Version, known: Sequence[CorrectedWork]) -> Manuscript:
    return with_outdated(manuscript_of(version), known, version.turn.checked.get("uses", ()))


def _latest(memory: Memory) -> list[Version]:
    with memory.record.read() as tx:
        return latest_versions(tx, "report")


def _version_in(turn: Turn) -> Version | None:
    match turn.checked:
        case {"research": "report", "edition": {"id": str(id), "version": int(number)}}:
            return Version(id, number, turn)
    return None
