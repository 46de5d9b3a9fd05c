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
