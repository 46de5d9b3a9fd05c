"""A DeBERTa-v3 classifier, computed in NumPy straight from its checkpoint."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Matrix = Any  # of float32, which the types of NumPy lose track of

_WORDS = "deberta.embeddings.word_embeddings.weight"


class Deberta:
    def __init__(self, config: dict[str, Any], checkpoint: Path) -> None:
        self._config, self._heads = config, config["num_attention_heads"]
        self._weights = load_file(checkpoint)
        self._words = self._weights.pop(_WORDS)  # few of its rows are read, so it stays in half precision
        for name, weight in self._weights.items():
            self._weights[name] = weight.astype(np.float32)
        self._layers = [f"deberta.encoder.layer.{at}" for at in range(config["num_hidden_layers"])]
        distances = self._normed("deberta.encoder.LayerNorm", self._weights["deberta.encoder.rel_embeddings.weight"])
        self._distances = {layer: self._by_head(layer, distances, "query", "key") for layer in self._layers}

    def odds(self, pieces: Sequence[int]) -> Matrix:
        """Of each label, in the order of the configuration."""
        state = self._normed("deberta.embeddings.LayerNorm", self._words[list(pieces)].astype(np.float32))
        buckets = self._buckets(len(pieces))
        for layer in self._layers:
            seen = self._dense(f"{layer}.attention.output.dense", self._attention(layer, state, buckets))
            state = self._normed(f"{layer}.attention.output.LayerNorm", state + seen)
            wide = _gelu(self._dense(f"{layer}.intermediate.dense", state))
            state = self._normed(f"{layer}.output.LayerNorm", state + self._dense(f"{layer}.output.dense", wide))
        return _softmax(self._dense("classifier", _gelu(self._dense("pooler.dense", state[0]))))

    def _attention(self, layer: str, state: Matrix, buckets: NDArray[np.intp]) -> Matrix:
        """A score has three parts: word to word, word to distance, and distance to word."""
        queries, keys, values = self._by_head(layer, state, "query", "key", "value")
        first, last, places = buckets.min(), buckets.max() + 1, np.arange(len(state))
        far_queries, far_keys = (each[:, first:last].mT for each in self._distances[layer])
        buckets, width = buckets - first, last - first
        scores = queries @ keys.mT
        scores += (queries @ far_keys).reshape(self._heads, -1).take(places[:, None] * width + buckets, axis=1)
        scores += (keys @ far_queries).reshape(self._heads, -1).take(places * width + buckets, axis=1)
        scores /= math.sqrt(3 * queries.shape[-1])
        return (_softmax(scores) @ values).swapaxes(0, 1).reshape(state.shape)

    def _buckets(self, length: int) -> NDArray[np.intp]:
        """For each pair of places. Near ones are told apart exactly, and far ones by their logarithm."""
        count, longest = self._config["position_buckets"], self._config["max_position_embeddings"]
        near, apart = count // 2, np.subtract.outer(np.arange(length), np.arange(length))
        growth = np.log(np.abs(apart).clip(near) / near) / math.log((longest - 1) / near)
        far = np.sign(apart) * (near + np.ceil(growth * (near - 1)))
        return np.asarray(np.where(np.abs(apart) <= near, apart, far) + count, np.intp).clip(0, 2 * count - 1)

    def _by_head(self, layer: str, rows: Matrix, *roles: str) -> list[Matrix]:
        projected = (self._dense(f"{layer}.attention.self.{role}_proj", rows) for role in roles)
        return [each.reshape(len(rows), self._heads, -1).swapaxes(0, 1) for each in projected]

    def _dense(self, name: str, rows: Matrix) -> Matrix:
        return rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normed(self, name: str, rows: Matrix) -> Matrix:
        centred = rows - rows.mean(axis=-1, keepdims=True)
        spread = np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        return centred / spread * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _gelu(x: Matrix) -> Matrix:
    """The usual approximation, since NumPy has no error function."""
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * x * (1 + 0.044715 * x * x)))


def _softmax(x: Matrix) -> Matrix:
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
