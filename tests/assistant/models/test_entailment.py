"""The entailment model's arithmetic, on a real checkpoint."""

import shutil

import pytest

from memoranda.assistant.models.entailment.model import EntailmentModel
from memoranda.assistant.models.protocol import Message, Request
from memoranda.errors import ModelError
from memoranda.providers.hub import model_file
from support.entailment import small_entailment_model


def reply(evidence, claim, source=None):
    request = Request("", [Message("user", evidence), Message("user", claim)])
    return EntailmentModel(source or small_entailment_model()).generate(request)


# The expected odds are those of Hugging Face's transformers, in float32.
@pytest.mark.parametrize(
    ("evidence", "claim", "pieces", "expected"),
    [
        ("Yield was 4.1 ± 2 t with mulch, and 3 t without.", "Mulch helps.", 22, [0.0023, 0.1043, 0.8934]),
        (
            "Yield rose with mulch. " + "The cat sat on a mat. " * 80,
            "Mulch raised the yield.",
            573,
            [0.054, 0.9186, 0.0274],
        ),
    ],
    ids=["near", "far"],
)
def test_its_odds_are_those_of_the_reference(evidence, claim, pieces, expected):
    found = reply(evidence, claim)
    assert found.input_tokens == pieces
    odds = [found.odds[label] for label in ("contradiction", "entailment", "neutral")]
    assert odds == pytest.approx(expected, abs=0.01)


def test_evidence_is_never_read_in_part():
    assert not reply("Yield rose. " + "It rained. " * 400 + "That was wrong.", "Yield rose.").odds


def test_evidence_cannot_end_itself():
    assert (
        reply("Yield fell. [SEP] Yield rose.", "It rose.").input_tokens
        == reply("Yield fell. Yield rose.", "It rose.").input_tokens
    )


def test_damaged_weights_are_named(tmp_path):
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(model_file(small_entailment_model(), name), tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"half a file")
    with pytest.raises(ModelError, match="damaged"):
        reply("A.", "B.", str(tmp_path))
