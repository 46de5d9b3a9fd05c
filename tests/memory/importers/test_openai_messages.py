import pytest

from support.exports import Read, jsonl


def chat(*texts):
    return [{"role": "assistant" if index % 2 else "user", "content": text} for index, text in enumerate(texts)]


PAIR = chat("Which rootstock?", "M9.")


@pytest.mark.parametrize(
    "content",
    [PAIR, [PAIR], {"messages": PAIR}, [{"messages": PAIR}], jsonl(*PAIR), jsonl({"messages": PAIR}), jsonl(PAIR)],
)
def test_every_arrangement_gives_the_same_conversation(content):
    result = Read("chat.txt", content)
    assert result.said == [("user", "Which rootstock?"), ("assistant", "M9.")]
    assert result.sessions == Read("other.json", PAIR).sessions
    assert [entry.at for entry in result.entries] == [None, None]


def test_a_list_on_each_line_is_a_conversation_each():
    assert len(set(Read("a.jsonl", jsonl(PAIR, chat("Which scion?", "Cox."))).sessions)) == 2


def test_only_what_was_said_is_kept():
    parts = [{"type": "text", "text": "This graft?"}, {"type": "image_url", "image_url": {"url": "data:,AAAA"}}]
    messages = [
        {"role": "system", "content": "Be terse."},
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": parts},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "took=yes"},
        {"role": "assistant", "content": [{"type": "reasoning", "text": "Hmm."}, {"type": "text", "text": "It took."}]},
    ]
    assert Read("a.json", messages).said == [("user", "This graft?"), ("tool", "took=yes"), ("assistant", "It took.")]


def test_thoughts_that_open_an_answer_are_left_out():
    said = [("user", "<think>Is this a tag?"), ("assistant", "<think>\nHmm.\n</think>\n\nYes: <think> is.")]
    messages = [{"role": role, "content": text} for role, text in said]
    assert Read("a.json", messages).texts == ["<think>Is this a tag?", "Yes: <think> is."]


def test_other_items_between_messages_do_not_part_them():
    thought = {"type": "reasoning", "content": [{"type": "text", "text": "Hmm."}]}
    read = Read("a.jsonl", jsonl(PAIR[0], thought, {"type": "function_call"}, {"note": 1}, PAIR[1]))
    assert (len(read.sessions), read.texts) == (1, [message["content"] for message in PAIR])
    assert read.skipped == ['a.jsonl, line 4: neither a message nor a list of "messages"']


def test_a_bad_message_is_named_and_its_conversation_is_kept():
    read = Read("a.jsonl", jsonl({"messages": [PAIR[0], {"role": "critic", "content": "No."}, PAIR[1]]}))
    assert read.texts == [message["content"] for message in PAIR]
    assert read.skipped == ["a.jsonl, line 1, message 2: a message with the unknown role 'critic'"]


def test_a_stated_time_is_kept():
    assert Read("a.json", {"created_at": "2026-03-02T14:05:00Z", "messages": PAIR}).entries[1].at.hour == 14


def test_a_continued_conversation_keeps_its_session():
    assert Read("a.json", PAIR).sessions == Read("b.json", PAIR + chat("And the scion?")).sessions


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            chat("Hi", "Hello! How can I help?", "Which rootstock?"),
            chat("Hi", "Hello! How can I help?", "Which scion?"),
        ),
        (PAIR, chat("Which rootstock?", "MM106.")),
    ],
)
def test_unrelated_files_that_open_alike_are_different_sessions(one, other):
    assert Read("a.json", {"id": 1, "messages": one}).sessions != Read("a.json", {"id": 1, "messages": other}).sessions


def test_conversations_of_one_file_never_share_a_session():
    assert len(set(Read("a.jsonl", jsonl({"messages": PAIR}, {"messages": PAIR + chat("More")})).sessions)) == 2
