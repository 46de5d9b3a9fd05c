"""What is asked of recall."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Query:
    text: str
    budget: int
    now: datetime
    since: datetime | None = None
    until: datetime | None = None
    current_session: str | None = None
    relevant_only: bool = False
    limit: int | None = None
    within: tuple[str, ...] | None = None  # keys of documents in the library
    user: str | None = None  # who asks; None is the owner
    about: tuple[str, ...] | None = None  # keys of the documents under discussion; empty if that is something else
