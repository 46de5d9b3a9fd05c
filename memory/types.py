"""What memory hands out."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypedDict, cast, get_args, get_origin

from memoranda.errors import InputError
from memoranda.evidence.claim import Verdict
from memoranda.text.clean import storable

# Only a chat counts as a session in "last time". A source is a page or file that a run read.
SessionKind = Literal["chat", "note", "document", "source"]
FactKind = Literal["fact", "preference", "decision", "question"]
# A look-back asks or tells what was discussed; an echo is an answer that only repeats memory.
# The references are a paper's reference list.
Mark = Literal["", "lookback", "echo", "references"]
NOTES_ON = "notes-"  # before a work's session, the session of the user's highlights and notes on it
# Called with how many passages are done, and how many there are to do.
Progress = Callable[[int, int], None]

_LISTED_REASONS = 200


class TurnDetails(TypedDict, total=False):
    steps: list[dict[str, Any]]
    sources: list[dict[str, Any]]  # its citations
    claims: list[dict[str, Any]]  # the verdict on each sentence that cites something
    warnings: list[str]
    usage: dict[str, Any]
    uses: list[str]  # ids of the turns that its writer was shown
    read: list[str]  # ids of the sources that its run read
    research: str  # the stage; the next nine belong to one stage or another
    within: list[str]
    questions: list[str]
    known: list[str]
    title: str
    question: str
    unfinished: bool
    report: dict[str, Any]
    table: str
    cell: dict[str, Any]
    layout: dict[str, Any]  # of a table
    edition: dict[str, Any]  # the id and version of the table or report that it is
    chosen: list[str]  # the tags by which a report's documents were chosen
    gathered: dict[str, Any]  # how a finding was searched for
    repeats: list[list[int]]  # the start and stop of each sentence that only repeats memory
    files: list[str]  # names of the workspace files that its run wrote
    opened: list[str]  # ids of the documents whose files its run lent to code
    page: int
    marked: bool  # a note on a work, whose first line is the passage that it marks
    origin: str  # and where it came from
    sha256: str  # of the whole source


if TYPE_CHECKING:
    _Details = TurnDetails
else:
    _Details = dict[str, Any]  # for pydantic: HTTP and MCP pass on whatever is stored


def _fits(value: object, shape: Any) -> bool:
    if get_origin(shape) is list:
        return isinstance(value, list) and all(_fits(item, get_args(shape)[0]) for item in value)
    return isinstance(value, get_origin(shape) or shape)


@dataclass(frozen=True)
class Turn:
    id: str
    session: str
    role: str  # the origin: "user", "assistant", "tool", "document" or "web"
    speaker: str
    text: str
    at: datetime | None
    ref: str | None = None
    mark: Mark = ""
    details: _Details = field(default_factory=TurnDetails)
    heading: str = ""  # a note's name, or a table's columns: searched with each passage, but no part of the text
    caveat: str | None = None  # as a hit's
    said_by: str | None = None  # the user whose conversation it is; None for the owner

    @property
    def checked(self) -> TurnDetails:
        """The details that have their declared shape. An imported file can put anything under any name."""
        shapes = TurnDetails.__annotations__
        fitting = {name: value for name, value in self.details.items() if _fits(value, shapes.get(name, ()))}
        return cast(TurnDetails, fitting)


@dataclass
class Entry:
    """A turn on its way into the store."""

    text: str
    role: str = "user"
    speaker: str | None = None  # default: the role
    at: datetime | None = None  # aware
    ref: str | None = None  # its id in the file
    details: dict[str, Any] = field(default_factory=dict)
    id: str | None = None  # only our own exports know it ("uid"); otherwise it follows from the content
    mark: Mark | None = None  # likewise ("mark")
    heading: str = ""  # what the text can't be understood without: a note's name, or a table's columns
    said_by: str | None = None


@dataclass(frozen=True)
class Session:
    id: str
    kind: SessionKind
    title: str
    summary: str
    started: datetime | None
    ended: datetime | None
    turns: int
    url: str | None = None  # where a document or source was read


@dataclass(frozen=True)
class Hit:
    id: str  # of the turn; passages of one turn share it
    text: str
    role: str
    speaker: str
    session: str
    at: datetime | None
    ref: str | None
    title: str = ""
    url: str | None = None
    page: int | None = None
    caveat: str | None = None  # why this may no longer hold: it was corrected, or its source changed
    score: float = 0.0
    why: dict[str, float] = field(default_factory=dict)  # the parts of the score
    heading: str = ""
    key: str | None = None  # of its document in the library; with the role "user", of the one that it is a note on
    label: str | None = None  # how that is cited: "Soler 2014"
    said_by: str | None = None
    section: str = ""  # the heading that it stands under, in a document


class Hits(list[Hit]):
    """Hits, best first, with how the query was read."""

    def __init__(self, hits: Iterable[Hit] = ()) -> None:
        super().__init__(hits)
        self.reading: str | None = None  # the time phrase and the period that it names
        self.lookback = False  # the query named a period and no topic, so the hits are in the order they were said
        self.sessions: list[Session] = []  # for a look-back, every session of the period
        self.warnings: list[str] = []


@dataclass(frozen=True)
class Fact:
    id: str
    kind: FactKind
    subject: str
    text: str
    quote: str
    turn: str
    session: str
    at: datetime | None
    pinned: bool = False
    current: bool = True
    by: str = "user"  # or "assistant", for a finding
    said_by: str | None = None
    sources: list[dict[str, Any]] = field(default_factory=list, hash=False)  # a finding's checked quotes
    verdict: Verdict | None = None  # only a finding has one
    caveat: str | None = None  # why a finding may no longer hold: a newer paper, or what became of its source


@dataclass
class Receipt:
    """What an import did."""

    found: int = 0  # conversations and documents met
    sessions: int = 0  # of those, how many are new
    turns: int = 0  # newly added
    notes: int = 0  # highlights and notes on documents, newly added. They aren't among the `turns`
    already: int = 0  # turns that were there before
    forgotten: int = 0  # turns left out because they were once erased
    skipped: int = 0  # records and files that could not be used
    reasons: list[str] = field(default_factory=list)
    first: datetime | None = None
    last: datetime | None = None
    warnings: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)  # keys of the library's entries that were met
    projects: list[str] = field(default_factory=list)  # every project that the file's lines name
    merged: list[str] = field(default_factory=list)  # a sentence for each file or entry that joined another's entry
    replaced: list[str] = field(default_factory=list)  # and for each document whose text gave way or was dropped
    deleted: list["Held"] = field(default_factory=list)  # in Zotero, and still here until `drop_deleted`

    def skip(self, where: str, reason: str) -> None:
        self.skipped += 1
        if len(self.reasons) < _LISTED_REASONS:
            self.reasons.append(storable(f"{where}: {reason}"))


@dataclass(frozen=True)
class Held:
    """Something other than a turn or fact that `forget` erases or changes."""

    kind: str  # such as "file"
    id: str  # unique in the project, across kinds
    label: str  # for the user
    text: str = ""  # what goes, for the preview
    follows: tuple[str, ...] = ()  # ids of what it goes with, so that it can't be left out alone


@dataclass(frozen=True)
class Erasure:
    """What `forget` erased, or would erase. False when that is nothing."""

    turns: list[Turn]  # with the answers that repeat them
    facts: list[Fact]
    steps: list[str]  # ids of turns that stay, but lose steps or citations that hold the text
    summaries: list[str]  # ids of sessions whose title and summary are made again
    others: list[Held] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)  # of all the above, for `only`
    inside_words: list[str] = field(default_factory=list)  # those that hold the text only inside a longer word
    warnings: list[str] = field(default_factory=list)
    headline: str = ""  # the preview's first line
    items: list[Held] = field(default_factory=list)  # a row of the preview for each of `ids`

    def __bool__(self) -> bool:
        return bool(self.turns or self.facts or self.steps or self.summaries or self.others)


@dataclass(frozen=True)
class User:
    name: str
    projects: tuple[str, ...]
    read_only: bool = False


class Damage(str):
    """A problem that `Memory.check` found in the record itself, not in the index."""


class Unscrubbed(str):
    """Forgotten text that `Memory.check` could not yet get out of the store's files."""


def checked_name(name: str, what: str) -> str:
    # Persian and emoji need the joiners, and flags the tags, which Python doesn't count as printable.
    visible = re.sub("[\u200c\u200d\u2060\U000e0020-\U000e007f]", "", name)
    if not visible.strip() or not visible.isprintable():
        raise InputError(f"{name!r} can't be a {what}'s name. Use printable characters.")
    return name


def unknown(what: str, name: str, project: str) -> NoReturn:
    command = {"session": "sessions", "fact": "facts"}.get(what, "recall")
    raise InputError(f"The project {project!r} has no {what} {name!r}. `memoranda {command}` shows the ids.")
