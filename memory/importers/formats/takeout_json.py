"""Gemini in Google Takeout's My Activity: a log of prompts, newest first, in the account's language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from memoranda.memory.importers.parsing.fields import as_dict, as_dicts, as_list, as_text, paragraphs
from memoranda.memory.importers.parsing.items import ImportedSession, Item, Skipped
from memoranda.memory.importers.parsing.json_stream import JsonRecord
from memoranda.memory.importers.parsing.session_ids import derived_id
from memoranda.memory.importers.parsing.timestamps import date_or_none
from memoranda.memory.types import Entry

_PRODUCT = re.compile(r"(?<![a-z])(gemini|bard)(?![a-z.])", re.I)
_CHAT_LINK = re.compile(r"//(?:gemini|bard)\.google\.com/(?:u/\d+/)?(?:app|chat|gem/[\w-]+)/(?:c_|c/)?([\w-]+)")
_ENGLISH_LABEL = "Prompted"
_LABEL = re.compile(rf"{_ENGLISH_LABEL}(?::?\s|$)|[^:：\n\xa0]{{1,40}}(?:\s?[:：](?!//)\s*|\xa0)|")


@dataclass(frozen=True)
class Activity:
    product: str  # named in the account's language
    title: str  # what was done: for a prompt, a label and then its words
    answer: str
    at: datetime | None
    links: list[str]

    @property
    def label(self) -> str:
        match = _LABEL.match(self.title)
        return match[0] if match else ""


def recognises(record: JsonRecord) -> bool:
    """Any product's activity: Gemini's may come later in the file."""
    fields = as_dict(record.value).keys()
    return {"header", "title"} <= fields and not fields.isdisjoint({"time", "products"})


def is_gemini(product: str) -> bool:
    return _PRODUCT.search(product) is not None


def read(records: Iterable[JsonRecord], file: str) -> Iterator[Item]:
    return conversations(map(_activity, records), file)


def conversations(log: Iterable[Activity | Skipped | None], file: str) -> Iterator[Item]:
    """None stands for another product's record. Chats interleave, so the text of the whole log is held."""
    activities: list[Activity] = []
    others = 0
    for activity in log:
        if isinstance(activity, Activity):
            activities.append(activity)
        elif activity:
            yield activity
        else:
            others += 1
    activities.reverse()
    activities.sort(key=lambda activity: activity.at.timestamp() if activity.at else 0)
    labels = _prompt_labels(activities)
    chats: dict[str, list[Entry]] = defaultdict(list)
    for activity in activities:
        labelled = activity.label.startswith(_ENGLISH_LABEL) or (activity.product, activity.label) in labels
        if labelled or activity.answer:
            prompt = activity.title.removeprefix(activity.label if labelled else "").strip()
            # The time is all that identifies a record. To the second, it is the same in JSON and in HTML.
            ref = activity.at.isoformat(timespec="seconds") if activity.at else None
            said = (("user", prompt), ("assistant", activity.answer))
            chats[_session(activity, ref, prompt)] += [
                Entry(text, role, at=activity.at, ref=ref) for role, text in said if text
            ]
        else:
            others += 1
    yield from (ImportedSession(session, entries, file) for session, entries in chats.items() if entries)
    if others:
        yield Skipped(file, f"activity that is not a Gemini prompt, such as feedback or another product's: {others}")


def _activity(record: JsonRecord) -> Activity | Skipped | None:
    from memoranda.documents.markup import parse, plain_text

    fields = as_dict(record.value)
    if not isinstance(fields.get("title"), str):
        return Skipped(record.where, 'an activity with no "title"')
    header = as_text(fields.get("header"))
    if not is_gemini(paragraphs(as_list(fields.get("products"))) or header):
        return None
    answer = paragraphs(plain_text(parse(as_text(item.get("html")))) for item in as_dicts(fields.get("safeHtmlItem")))
    links = [fields.get("titleUrl"), *(d.get("url") or d.get("name") for d in as_dicts(fields.get("details")))]
    return Activity(header, fields["title"], answer, date_or_none(fields.get("time")), list(map(as_text, links)))


def _prompt_labels(activities: list[Activity]) -> set[tuple[str, str]]:
    """How a prompt is labelled in each language of the log: as most of the answered records are."""
    answered: dict[str, Counter[str]] = defaultdict(Counter)
    labelled: dict[str, Counter[str]] = defaultdict(Counter)
    for activity in activities:
        if activity.answer or activity.label.startswith(_ENGLISH_LABEL):
            answered[activity.product][activity.label] += 1
        elif activity.label:
            labelled[activity.product][activity.label] += 1
    return {(product, counts.most_common(1)[0][0]) for product, counts in (labelled | answered).items()}


def _session(activity: Activity, ref: str | None, prompt: str) -> str:
    chat = _CHAT_LINK.search(" ".join(activity.links))
    return f"gemini-{chat[1]}" if chat else derived_id("gemini", ref, prompt.split())
