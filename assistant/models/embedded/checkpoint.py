"""A model as its publisher trained it: safetensors and their JSON files, in a folder or a hub repository."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from memoranda.errors import ModelError
from memoranda.providers.hub import model_file
from memoranda.providers.hub_download import HubFile, cached_file, hub_file

_WEIGHTS = "model.safetensors"
_FOUR_BITS_FROM = 2e9  # weights. A smaller model loses too much, and is fast enough in 8 bits


class Checkpoint:
    def __init__(self, source: str) -> None:
        """Refuses what `convert` can't convert."""
        self.source = source
        self.config = config = self.json("config.json")
        config |= config.get("rope_parameters") or {}
        extras = [config.get(name) for name in ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config")]
        known = config.get("model_type") in ("llama", "smollm3") and config.get("rope_type", "default") == "default"
        if not known or any(extras):
            raise ModelError(
                f"{source} is not a plain Llama or SmolLM3 model, so it can't be converted here. "
                "Name a GGUF file or repository of it instead."
            )
        try:
            heads = config["num_attention_heads"]
            config["head_dim"] = config.get("head_dim") or config["hidden_size"] // heads
            config.setdefault("num_key_value_heads", heads)
            attention = 2 * config["head_dim"] * (heads + config["num_key_value_heads"])
            layers = config["hidden_size"] * config["num_hidden_layers"] * (attention + 3 * config["intermediate_size"])
            words = config["hidden_size"] * config["vocab_size"] * (1 if config.get("tie_word_embeddings") else 2)
        except KeyError as error:
            raise ModelError(f"config.json of {source} lacks {error}. Fetch it again.") from None
        self.bits = 4 if layers + words >= _FOUR_BITS_FROM else 8  # of the layers; the words always have 8
        self.converted_bytes = int((layers * (self.bits + 0.5) + words * 8.5) / 8)  # half a bit is for the scales

    def downloads(self) -> list[HubFile]:
        return [hub_file(self.source, name) for name in self._weight_names if not self._at_hand(name)]

    def weight_files(self, downloaded: Path) -> list[Path]:
        return [self._at_hand(name) or downloaded / Path(name).name for name in self._weight_names]

    def chat_template(self) -> str:
        template = self.json("tokenizer_config.json").get("chat_template")
        if isinstance(template, str):
            return template
        return model_file(self.source, "chat_template.jinja").read_text(encoding="utf-8")

    def json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(model_file(self.source, name).read_bytes()))
        except (ValueError, TypeError):
            raise ModelError(f"{name} of {self.source} is damaged. Fetch it again.") from None

    @cached_property
    def _weight_names(self) -> list[str]:
        with suppress(ModelError, KeyError):  # only weights in several files have an index
            return sorted(set(self.json(f"{_WEIGHTS}.index.json")["weight_map"].values()))
        return [_WEIGHTS]

    def _at_hand(self, name: str) -> Path | None:
        is_folder = Path(self.source).expanduser().is_dir()
        return model_file(self.source, name) if is_folder else cached_file(self.source, name)
