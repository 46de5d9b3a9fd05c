from support.exports import Read, claude_chat, claude_message

ROOT = "00000000-0000-4000-8000-000000000000"


def read(*messages):
    return Read("conversations.json", [claude_chat(*messages)])


def test_an_old_export_is_one_thread():
    result = read(claude_message("a", "human", "Which cone?"), claude_message("b", "assistant", "Cone six.", 1))
    assert result.said == [("user", "Which cone?"), ("assistant", "Cone six.")]
    assert [(entry.ref, entry.at.minute) for entry in result.entries] == [("a", 0), ("b", 1)]
    assert (result.sessions, result.conversations[0].title) == (["claude-k1"], "Kiln")


def test_retries_and_edits_give_way_to_the_newest_branch():
    result = read(
        claude_message("a", "human", "First wording", 0, parent_message_uuid=ROOT),
        claude_message("b", "human", "Which cone?", 1, parent_message_uuid=ROOT),
        claude_message("d", "assistant", "Cone six.", 3, parent_message_uuid="b"),
        claude_message("c", "assistant", "Cone ten.", 2, parent_message_uuid="b"),
    )
    assert result.texts == ["Which cone?", "Cone six."]


def test_messages_from_before_there_were_parents_stay_in_the_thread():
    result = read(
        claude_message("a", "human", "One", 0),
        claude_message("b", "assistant", "Two", 1),
        claude_message("c", "human", "Three", 2, parent_message_uuid="b"),
    )
    assert result.texts == ["One", "Two", "Three"]


def test_blocks_outrank_the_flat_text_and_artifacts_are_kept():
    blocks = [
        {"type": "thinking", "thinking": "Hmm."},
        {"type": "text", "text": "Here it is.", "citations": [{"details": {"url": "https://example.org/glaze"}}]},
        {"type": "tool_use", "name": "artifacts", "input": {"content": "Fire to 1222 C."}},
        {"type": "tool_result", "content": [{"type": "text", "text": "OK"}]},
    ]
    (entry,) = read(claude_message("a", "assistant", "Hmm.Here it is.", content=blocks)).entries
    assert entry.text == "Here it is.\n\nFire to 1222 C."
    assert entry.details["sources"][0]["url"] == "https://example.org/glaze"


def test_thoughts_never_come_back_through_the_flat_text():
    result = read(
        claude_message("a", "assistant", "Hmm.", content=[{"type": "thinking", "thinking": "Hmm."}]),
        claude_message("b", "assistant", '<antThinking>Hmm.</antThinking><antArtifact id="x">Plan</antArtifact>'),
        claude_message("c", "assistant", "Done.\n```\nThis block is not supported on your current device yet.\n```"),
    )
    assert result.texts == ["Plan", "Done."]


def test_an_attachment_is_not_the_users_own_words():
    attachments = [{"file_name": "log.txt", "extracted_content": "Peak at noon."}]
    entries = read(claude_message("a", "human", "Read this.", attachments=attachments)).entries
    assert [(entry.role, entry.speaker, entry.text) for entry in entries] == [
        ("user", None, "Read this."),
        ("document", "log.txt", "Peak at noon."),
    ]


def test_a_manifest_names_the_zips_but_not_their_links():
    files = [{"filename": "conversations-000.zip", "export_url": "https://example.org/private"}]
    result = Read("manifest.json", {"data_files": files})
    (message,) = result.skipped
    assert "manifest" in message and "download conversations-000.zip" in message
    assert "example.org" not in message and not result.entries
