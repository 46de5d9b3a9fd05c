import json
from datetime import UTC, datetime

import pytest

from support.exports import START, Read, chatgpt_chat, chatgpt_message


def read(*chats):
    return Read("conversations.json", list(chats))


def branched(**fields):
    chat = chatgpt_chat("How many frames?", "Ten frames.", "Thanks.", **fields)
    chat["mapping"]["retry"] = {"parent": "n1", "message": chatgpt_message("assistant", "Two.", create_time=START + 30)}
    return chat


def test_turns_keep_their_ids_and_times():
    (chat,) = read(chatgpt_chat("How many frames?", "Ten frames.")).conversations
    assert (chat.session, chat.title, chat.kind) == ("chatgpt-c1", "Hives", "chat")
    assert [(entry.role, entry.ref, entry.at) for entry in chat.entries] == [
        ("user", "n1", datetime(2026, 3, 2, 14, 5, tzinfo=UTC)),
        ("assistant", "n2", datetime(2026, 3, 2, 14, 6, tzinfo=UTC)),
    ]


def test_the_current_node_chooses_the_branch():
    assert read(branched()).texts == ["How many frames?", "Ten frames.", "Thanks."]
    assert read(branched(current_node="retry")).texts == ["How many frames?", "Two."]


@pytest.mark.parametrize("current", [None, "gone"])
def test_without_a_current_node_the_newest_branch_is_taken_to_its_end(current):
    chat = branched(current_node=current)
    chat["mapping"]["n3"]["message"]["create_time"] = None
    assert read(chat).texts == ["How many frames?", "Ten frames.", "Thanks."]


def test_a_thread_can_be_thousands_deep():
    texts = [f"Hive {number}" for number in range(3000)]
    assert read(chatgpt_chat(*texts)).texts == texts


def test_a_cycle_of_parents_ends():
    chat = chatgpt_chat("One", "Two")
    chat["mapping"]["n1"]["parent"] = "n2"
    assert read(chat).texts == ["One", "Two"]


def test_children_stand_in_for_missing_parents():
    chat = chatgpt_chat("One", "Two")
    del chat["mapping"]["n2"]["parent"]
    chat["mapping"]["n1"]["children"] = ["n2"]
    assert read(chat).texts == ["One", "Two"]


def test_missing_times_come_from_the_turn_before_or_the_conversation():
    undated = chatgpt_message("user", "Undated", create_time=None)
    entries = read(chatgpt_chat(undated, "Dated", undated, create_time=START - 60)).entries
    assert [entry.at.timestamp() for entry in entries] == [START - 60, START + 60, START + 60]
    assert read(chatgpt_chat(undated)).entries[0].at is None


@pytest.mark.parametrize(
    "message",
    [
        chatgpt_message("system", "unseen"),
        chatgpt_message("user", "unseen", metadata={"is_visually_hidden_from_conversation": True}),
        chatgpt_message("user", "unseen", metadata={"is_user_system_message": True}),
        chatgpt_message("user", content={"content_type": "user_editable_context", "parts": ["unseen"]}),
        chatgpt_message("assistant", content={"content_type": "thoughts", "parts": ["unseen"]}),
        chatgpt_message("assistant", "unseen", channel="analysis"),
        chatgpt_message("assistant", "unseen", recipient="bio"),
        chatgpt_message("tool", "unseen"),
        chatgpt_message("assistant", "Let me see.", metadata={"is_thinking_preamble_message": True}),
    ],
)
def test_what_the_user_never_saw_is_left_out(message):
    assert read(chatgpt_chat("Seen", message)).texts == ["Seen"]


def test_voice_transcripts_are_kept_and_pointers_are_not():
    parts = [{"asset_pointer": "sediment://x"}, {"content_type": "audio_transcription", "text": "Spoken"}, "Typed"]
    assert read(chatgpt_chat(chatgpt_message("user", *parts))).texts == ["Spoken\n\nTyped"]


def test_code_canvases_and_research_reports_are_kept():
    state = json.dumps({"report_message": chatgpt_message("assistant", "The report")})
    chat = chatgpt_chat(
        chatgpt_message("assistant", recipient="python", content={"content_type": "code", "text": "6 * 7"}),
        chatgpt_message("tool", content={"content_type": "execution_output", "text": "42"}),
        chatgpt_message("assistant", json.dumps({"content": "The canvas"}), recipient="canmore.create_textdoc"),
        chatgpt_message("tool", "", metadata={"chatgpt_sdk": {"widget_state": state}}),
    )
    expected = [("tool", "6 * 7"), ("tool", "42"), ("assistant", "The canvas"), ("assistant", "The report")]
    assert read(chat).said == expected


@pytest.mark.parametrize(
    ("marked", "shown"),
    [
        ("Bees dance. \ue200cite\ue202turn0search1\ue202turn1view2\ue201", "Bees dance."),
        ('Ask \ue200entity\ue202["org", "Cr\\u00e8te Apiary", 0]\ue201 first.', "Ask Crète Apiary first."),
        ('Buy \ue200product_entity\ue202["turn0product1","Smoker X"]\ue201.', "Buy Smoker X."),
        ("See \ue200url\ue202a guide\ue202https://example.org/g\ue201.", "See a guide (https://example.org/g)."),
        ("\ue203Bees dance\ue204\ue206 daily【4:0†notes.pdf】.", "Bees dance daily."),
        ("Bees dance :contentReference[oaicite:0]{index=0}.", "Bees dance."),
        ("Cut off \ue200cite\ue202turn0 and resumed.", "Cut off and resumed."),
        ("【注意】 brackets stay", "【注意】 brackets stay"),
    ],
)
def test_markers_are_replaced_by_what_they_showed(marked, shown):
    assert read(chatgpt_chat("Tell me", marked)).texts[1] == shown


def test_cited_pages_are_kept_once_as_unverified_sources():
    page = {"url": "https://example.org/dance", "title": "Dance"}
    metadata = {"content_references": [{"items": [page, {"url": "javascript:x"}]}], "citations": [{"metadata": page}]}
    (entry,) = read(chatgpt_chat(chatgpt_message("assistant", "They dance.", metadata=metadata))).entries
    assert entry.details == {"sources": [page | {"quote": "", "marker": "", "verified": False}]}


def test_unusable_conversations_are_reported_and_the_rest_is_read():
    result = read(
        {"title": "Bare"}, chatgpt_chat("Secret", is_do_not_remember=True), chatgpt_chat(), chatgpt_chat("Ok")
    )
    assert result.texts == ["Ok"]
    bare, secret, empty = result.skipped
    assert "record 1 at line 2" in bare and "mapping" in bare
    assert "is_do_not_remember" in secret
    assert "no visible messages" in empty


@pytest.mark.parametrize("wrap", [lambda chat: chat, json.dumps, lambda chat: {"conversations": [chat]}])
def test_one_conversation_outside_a_list(wrap):
    assert Read("chat.json", wrap(chatgpt_chat("Alone"))).texts == ["Alone"]
