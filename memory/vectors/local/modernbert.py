"""A ModernBERT checkpoint, rewritten as an 8-bit ONNX graph.

A few huge activations would drown the rest of a row in 8 bits. So the state between layers is kept rotated, which
spreads them out. The rotation, and each norm's centring and gains, are folded into the weights and cost nothing.
Every scale is fixed or belongs to one token, so a text's vector doesn't depend on the others in its batch.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper
from safetensors import safe_open

from memoranda.memory.vectors.local.onnx_graph import FUSED, LEVELS, Graph, hadamard

Matrix = NDArray[np.float32]

_CLIP = 4.2  # standard deviations; a rotated, normalised row is close to Gaussian
_HIDDEN = np.float32(-1e4)  # added to the attention score of a token that may not be seen
_ZERO = np.uint8(128)


def write_graph(config: dict[str, Any], checkpoint: Path, folder: Path, *, window: int, first_only: bool) -> None:
    """Write model.onnx and its weights. With `first_only`, the graph gives the first token's state alone."""
    with safe_open(checkpoint, "numpy") as tensors, (folder / "weights").open("wb") as file:
        graph = Graph(file)
        model = _ModernBert(graph, config, lambda name: tensors.get_tensor(f"{name}.weight"), window)
        states = model.states(first_only)
    declare = helper.make_tensor_value_info
    inputs = [declare(name, TensorProto.INT64, ["texts", "tokens"]) for name in ("input_ids", "attention_mask")]
    graph.save(folder / "model.onnx", inputs, [declare(states, TensorProto.FLOAT, None)])


class _ModernBert:
    def __init__(self, graph: Graph, config: dict[str, Any], weight: Callable[[str], Any], window: int) -> None:
        self._graph, self._node = graph, graph.node
        self._config, self._raw, self._window = config, weight, window
        self._width, self._heads = config["hidden_size"], config["num_attention_heads"]
        self._rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(self._width,) * 2))[0].astype(np.float32)
        self._into_state = self._rotation - self._rotation.mean(axis=0)  # centres, then rotates

    def states(self, first_only: bool) -> str:
        node, config = self._node, self._config
        table = self._graph.stored(self._raw("embeddings.tok_embeddings").astype(np.float16))
        words = node("Cast", node("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        words = node("LayerNormalization", words, self._weight("embeddings.norm"), epsilon=config["norm_eps"])
        state = node("MatMul", words, self._into_state)
        views = self._views()
        for layer in range(config["num_hidden_layers"]):
            name = f"layers.{layer}"
            hidden, waves = views["local" if layer % config["global_attn_every_n_layers"] else "global"]
            queries, keys, values = self._projected(name, state if layer else words, normed=not layer)
            queries, keys = (
                node("RotaryEmbedding", part, np.array([0]), *waves, domain=FUSED, num_heads=self._heads)
                for part in (queries, keys)
            )
            if first_only and layer == config["num_hidden_layers"] - 1:
                queries, state = (node("Gather", part, np.array([0]), axis=1) for part in (queries, state))
                hidden = node("Gather", hidden, np.array([0]), axis=2)
            seen = node(
                "MultiHeadAttention", queries, keys, values, "", "", hidden, domain=FUSED, num_heads=self._heads
            )
            out = self._spread_heads(self._weight(f"{name}.attn.Wo")).T @ self._into_state
            state = node("Add", state, self._times_any(seen, out))
            state = node("Add", state, self._feed_forward(name, state))
        return node("MatMul", self._normed(state), self._rotation.T * self._weight("final_norm"))

    def _views(self) -> dict[str, tuple[str, list[str]]]:
        """For global and local layers: what each token may not see, and the tables that turn it by its position."""
        node = self._node
        count = node("Gather", node("Shape", "input_ids"), np.array(1))
        places = node("Range", np.array(0), count, np.array(1))
        apart = node("Abs", node("Sub", places, node("Unsqueeze", places, np.array([1]))))
        present = node("Unsqueeze", node("Cast", "attention_mask", to=TensorProto.BOOL), np.array([1, 2]))
        size, views = self._width // self._heads, {}
        for kind, reach in (("global", self._window), ("local", self._config["local_attention"] // 2)):
            visible = node("And", present, node("LessOrEqual", apart, np.array(reach)))
            rates = self._config[f"{kind}_rope_theta"] ** -(np.arange(0, size, 2) / size)
            angles = np.outer(np.arange(self._window), rates)
            waves = [self._graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]
            views[kind] = node("Where", visible, np.float32(0), _HIDDEN), waves
        return views

    def _projected(self, name: str, state: str, *, normed: bool) -> list[str]:
        queries, keys, values = np.split(self._weight(f"{name}.attn.Wqkv").T, 3, axis=1)
        matrices = [queries, keys, self._spread_heads(values)]
        if not normed:
            return self._times_normed(state, f"{name}.attn_norm", matrices)
        together = self._times_spread(state, np.concatenate(matrices, axis=1))
        return self._graph.outputs(3, "Split", together, axis=-1, num_outputs=3)

    def _feed_forward(self, name: str, state: str) -> str:
        halves = np.split(self._weight(f"{name}.mlp.Wi").T, 2, axis=1)
        opening, passing = self._times_normed(state, f"{name}.mlp_norm", halves)
        if self._config["hidden_activation"] == "silu":
            gate = self._node("QuickGelu", opening, domain=FUSED, alpha=1.0)
        else:
            gate = self._node("Gelu", opening)
        out = self._weight(f"{name}.mlp.Wo").T @ self._into_state
        return self._times_spread(self._node("Mul", gate, passing), out)

    def _normed(self, state: str) -> str:
        gains = np.ones(self._width, np.float32)
        return self._node("SimplifiedLayerNormalization", state, gains, epsilon=self._config["norm_eps"], axis=-1)

    def _times_normed(self, state: str, norm: str, matrices: list[Matrix]) -> list[str]:
        """The state, through the named norm, times each matrix. A normalised row needs no scale of its own."""
        step, back = np.float32(_CLIP / 127), self._rotation.T * self._weight(norm)
        levels = self._node("QuantizeLinear", self._normed(state), step, _ZERO)
        return [self._product(levels, step, back @ matrix) for matrix in matrices]

    def _times_spread(self, rows: str, matrix: Matrix) -> str:
        """For rows that no earlier weights could rotate: small blocks of them are rotated as the graph runs."""
        turn = hadamard(math.gcd(len(matrix), 32))
        blocks = self._node("MatMul", self._node("Reshape", rows, np.array([-1, len(turn)])), turn)
        turned = (turn @ matrix.reshape(-1, len(turn), matrix.shape[1])).reshape(matrix.shape)
        return self._times_any(self._node("Reshape", blocks, self._node("Shape", rows)), turned)

    def _times_any(self, rows: str, matrix: Matrix) -> str:
        """Each token is brought to the same size for the product, and back."""
        node, last, step = self._node, np.array([-1]), np.float32(1 / 127)
        peaks = node("Max", node("ReduceMax", rows, last), node("Neg", node("ReduceMin", rows, last)), np.float32(1e-9))
        levels = node("QuantizeLinear", node("Mul", rows, node("Reciprocal", peaks)), step, _ZERO)
        return node("Mul", self._product(levels, step, matrix), peaks)

    def _product(self, levels: str, step: np.float32, matrix: Matrix) -> str:
        scales = (np.abs(matrix).max(axis=0) / LEVELS + 1e-12).astype(np.float32)
        weights = self._graph.stored(np.rint(matrix / scales).astype(np.int8))
        return self._node("MatMulIntegerToFloat", levels, weights, step, scales, _ZERO, domain=FUSED)

    def _spread_heads(self, matrix: Matrix) -> Matrix:
        """Rotates the columns within each head. Done to the values and to their output matrix, it cancels out."""
        turn = hadamard(math.gcd(self._width // self._heads, 64))
        return np.asarray((matrix.reshape(-1, len(turn)) @ turn).reshape(matrix.shape))

    def _weight(self, name: str) -> Matrix:
        return np.asarray(self._raw(name), dtype=np.float32)
