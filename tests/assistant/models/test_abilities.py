import pytest

from memoranda.assistant.models.embedded.abilities import profile_for


@pytest.mark.parametrize(
    ("source", "facts", "rules"),
    [
        ("", True, False),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", False, False),
        ("HuggingFaceTB/SmolLM2-1.7B-Instruct", False, False),
        ("ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf", True, False),
        ("Qwen/Qwen3-30B-A3B-GGUF", True, True),
        ("~/models/llama-3.1-8b-q4_k_m.gguf", True, True),
        ("someone/unnamed", True, False),
    ],
)
def test_abilities_follow_the_size_in_a_name(source, facts, rules):
    assert (profile_for(source).extracts_facts, profile_for(source).follows_rules) == (facts, rules)


def test_a_file_without_a_size_in_its_name_is_weighed(tmp_path):
    (file := tmp_path / "model.gguf").write_bytes(b"GGUF")
    assert not profile_for(str(file)).extracts_facts
