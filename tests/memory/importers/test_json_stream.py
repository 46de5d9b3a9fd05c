import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memoranda.memory.importers.parsing import json_stream, size_limits
from memoranda.text.clean import storable
from support.exports import (
    Read,
    aistudio_prompt,
    as_bytes,
    chatgpt_chat,
    claude_chat,
    claude_message,
    gemini_record,
    jsonl,
)

SEEDED = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
TEXT = st.text('ab"\\[]{},\né', max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def three_chats(middle, as_lines=False):
    """The middle one's text is given as raw bytes of JSON."""
    chats = [chatgpt_chat(text, id=text) for text in ("First", "MIDDLE", "Last")]
    chats[1]["id"] = "c2"
    return Read("a.json", as_bytes(jsonl(*chats) if as_lines else chats).replace(b'"MIDDLE"', middle))


@SEEDED
@given(st.lists(st.dictionaries(TEXT, VALUES, max_size=3), max_size=4), st.integers(1, 9), st.sampled_from([None, 1]))
def test_records_are_what_a_whole_parse_gives_wherever_the_reads_end(monkeypatch, values, chunk, indent):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    data = json.dumps(values, indent=indent, ensure_ascii=False).encode()
    assert [record.value for record in json_stream.read_records(io.BytesIO(data), data, "a")] == values


@pytest.mark.parametrize("content", [[chatgpt_chat("Café")], chatgpt_chat("Café"), jsonl({"text": "Café"})])
def test_a_bom_crlf_and_blank_lines_change_nothing(content):
    messy = b"\xef\xbb\xbf\r\n" + as_bytes(content).replace(b"\n", b"\r\n\r\n")
    result = Read("été.json", messy)
    assert (result.entries, result.skipped) == (Read("a.json", content).entries, [])
    assert result.texts == ["Café"]


@pytest.mark.parametrize(
    ("raw", "text"),
    [(b'"\xed\xa0\xbd\xed\xb0\x9d"', "🐝"), (b'"\\ud83d\\u0041"', "\ufffdA"), (b'"a\tb"', "a\tb")],
)
def test_stray_surrogates_and_control_characters_cost_no_words(raw, text):
    assert storable(three_chats(raw).texts[1]) == text


@pytest.mark.parametrize("as_lines", [False, True])
@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b'"caf\xe9"', "not UTF-8"),
        (b"oops", "not valid JSON"),
        (b"9" * 5000, "too many digits"),
        (b"[" * 2000 + b"]" * 2000, "limit of 100 levels"),
        (b'"' + b'x\\"]' * 9000 + b'"', "larger than the limit"),
        (b"[" + b"[]," * 9000 + b"0]", "larger than the limit"),
    ],
    ids=["latin-1", "syntax", "digits", "deep", "long text", "long list"],
)
def test_one_bad_record_never_sinks_the_file(monkeypatch, raw, cause, as_lines):
    monkeypatch.setattr(size_limits, "RECORD_BYTES", 10_000)
    monkeypatch.setattr(json_stream, "_CHUNK", 1001)
    result = three_chats(raw, as_lines)
    assert result.texts == ["First", "Last"]
    (message,) = result.skipped
    assert cause in message and ("line 2" if as_lines else "record 2") in message


def test_values_that_are_not_objects_are_reported():
    result = Read("a.json", [chatgpt_chat("First"), None, chatgpt_chat("Last"), "junk"])
    assert result.texts == ["First", "Last"]
    assert [message.partition(": ")[2] for message in result.skipped] == ["a value that is not a JSON object"] * 2


def test_a_file_cut_anywhere_keeps_what_came_before():
    data = as_bytes([chatgpt_chat("First"), chatgpt_chat("Last")])
    for end in range(data.index(b"\n },") + 3, len(data) - 2, 7):
        result = Read("a.json", data[:end])
        assert result.texts == ["First"]
        assert len(result.skipped) == 1 and "cut short" in result.skipped[0]


@pytest.mark.parametrize("name", ["a.json", "a.txt", "a"])
@pytest.mark.parametrize(
    "content",
    [{"city": "Oslo"}, [{"text": "A post", "likes": 3}], jsonl({"a": 1}, {"a": 2}), [1, 2], {"mapping": {"a": "b"}}],
)
def test_json_of_an_unknown_shape_is_refused(name, content):
    result = Read(name, content)
    assert len(result.items) == 1 and "JSON" in result.skipped[0]


def test_utf_16_is_read():
    assert Read("a.jsonl", jsonl({"text": "ü"}).encode("utf-16")).texts == ["ü"]


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@SEEDED
@given(st.data())
@pytest.mark.parametrize(
    "record",
    [
        chatgpt_chat("Kept"),
        claude_chat(claude_message("a", "human", "Kept", content=[{"type": "text"}], parent_message_uuid="a")),
        gemini_record("Prompted Kept", "<p>a</p>", chat="aa"),
        aistudio_prompt({"role": "user", "text": "Kept", "parts": [{"text": "Kept"}], "createTime": None}),
        {"messages": [{"role": "user", "content": [{"type": "text", "text": "Kept"}], "at": None}]},
        {"text": "Kept", "role": "user", "at": None, "session": "s", "kind": "chat", "mark": "", "type": "turn"},
    ],
)
def test_any_field_may_hold_anything(record, data):
    damaged = json.loads(json.dumps(record))
    holder, key = data.draw(st.sampled_from(list(places(damaged))))
    holder[key] = data.draw(VALUES)
    result = Read("a.jsonl", jsonl(record, damaged, record))
    assert result.texts.count("Kept") >= 2
    assert all(isinstance(text, str) and text.strip() for text in result.texts)
