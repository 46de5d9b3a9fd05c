import time
from datetime import UTC, datetime

import pytest

from memoranda.memory.importers.parsing.items import Extra, ImportedSession
from memoranda.memory.types import Entry
from support.exports import Read, jsonl

WHEN = datetime(2026, 3, 2, 14, 5, tzinfo=UTC)


def read(*lines):
    return Read("history.jsonl", jsonl(*lines))


@pytest.fixture
def in_tokyo():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


def test_every_key_is_passed_on_and_text_is_verbatim():
    text = "  one\u2028two\x85three\r\n "
    line = {"id": 0, "session": 7, "role": "web", "speaker": "Site", "text": text, "at": WHEN.isoformat()}
    added = {"type": "turn", "uid": "u1", "mark": "echo", "details": {"page": 2}, "project": "p", "kind": "source"}
    entry = Entry(text, "web", "Site", WHEN, "0", {"page": 2}, "u1", "echo")
    assert read(line | added).items == [ImportedSession("7", [entry], "history.jsonl", kind="source", project="p")]


def test_only_text_is_required():
    assert read({"text": "Alone"}).entries == [Entry("Alone")]


def test_other_lines_keep_their_place():
    items = read({"text": "a", "session": "s"}, {"type": "fact", "text": "b"}, {"text": "c", "session": "s"}).items
    assert [type(item) for item in items] == [ImportedSession, Extra, ImportedSession]
    assert items[1] == Extra({"type": "fact", "text": "b"}, "history.jsonl, line 2")


def test_a_long_session_comes_in_batches_and_in_order():
    texts = [f"Reading number {number}" for number in range(1200)]
    result = read(*({"text": text} for text in texts))
    assert result.texts == texts
    assert [len(batch.entries) for batch in result.conversations] == [500, 500, 200]
    assert len(set(result.sessions)) == 1


def test_lines_with_no_session_get_one_that_lasts_and_is_their_own():
    first = {"text": "Pruned the pears."}
    assert read(first).sessions == Read("later.jsonl", jsonl(first, {"text": "And the plums."})).sessions
    assert read(first).sessions != read({"text": "Mowed the orchard."}).sessions


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ("a heading", "not valid JSON"),
        ("42", '"text"'),
        ('{"text": 42}', '"text"'),
        ('{"text": " "}', "empty"),
        ('{"text": "a", "role": "narrator"}', "'narrator'"),
        ('{"text": "a", "at": "01/02/2024"}', "'01/02/2024' is ambiguous"),
        ('{"text": "a", "at": "1-2-24 10:00"}', "ambiguous"),
        ('{"text": "a", "at": "yesterday"}', "'yesterday'"),
        ('{"text": "a", "at": "2 March"}', "'2 March'"),
        ('{"text": "a", "at": "14:05"}', "'14:05'"),
        ('{"text": "a", "at": 46083}', "'46083'"),
        ('{"text": "a", "at": "2026-02-30"}', "'2026-02-30'"),
        ('{"text": "a", "at": "2026-03-02 14:05 QQQ"}', "QQQ"),
        ('{"text": "a", "at": "2026-02-30T00:00:00+05:00"}', "as a date"),
    ],
)
@pytest.mark.parametrize("number", [1, 2])
def test_a_bad_line_is_named_and_the_rest_is_read(line, cause, number):
    lines = ['{"text": "Kept"}', '{"text": "Also kept"}']
    lines.insert(number - 1, line)
    result = Read("history.jsonl", "\n".join(lines))
    assert result.texts == ["Kept", "Also kept"]
    (message,) = result.skipped
    assert message.startswith(f"history.jsonl, line {number}: ") and cause in message


@pytest.mark.parametrize(
    "at",
    [
        "2026-03-02T14:05:00Z",
        "2026-03-02 15:05:00.000+0100",
        "20260302T140500Z",
        "2026-03-02 14:05:00 UTC",
        "2026/03/02 (Mon) 14:05 GMT",
        "Mon, 02 Mar 2026 14:05:00 +0000",
        "Mon Mar 02 2026 15:05:00 GMT+0100 (Central European Standard Time)",
        "March 2nd, 2026 at 9:05 AM EST",
        "02.03.2026 15:05 CET",
        1772460300,
        1772460300000,
        "1772460300.0",
        "2026-03-02 23:05",
        "2026年3月2日 23:05",
        "11:05 pm on 2 March, 2026",
    ],
)
def test_spellings_of_a_time_agree_and_one_with_no_zone_is_local(at, in_tokyo):
    assert read({"text": "a", "at": at}).entries[0].at == WHEN


@pytest.mark.parametrize("at", ["13/03/2026 10:00Z", "3/13/2026 10:00Z"])
def test_a_numeric_date_with_one_reading_is_accepted(at):
    assert read({"text": "a", "at": at}).entries[0].at == datetime(2026, 3, 13, 10, tzinfo=UTC)
