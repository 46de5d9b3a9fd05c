"""The smallest real entailment model."""

from memoranda.providers.hub import model_file

_SMALL = "cross-encoder/nli-deberta-v3-xsmall"


def small_entailment_model():
    model_file(_SMALL, "model.safetensors")  # into the hub's cache, where later runs find it
    return _SMALL
