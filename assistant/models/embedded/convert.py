"""A checkpoint, rewritten as a GGUF file, one tensor at a time."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (it gives NumPy the checkpoint's bfloat16)
import numpy as np
from gguf import GGMLQuantizationType as Kind
from gguf import TokenType
from huggingface_hub.utils.tqdm import tqdm
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from memoranda.assistant.models.embedded.checkpoint import Checkpoint
from memoranda.errors import ModelError

_ROWS = 512  # quantised at once, to keep memory low
_BLOCK = 32  # weights that share a scale


def convert(checkpoint: Checkpoint, files: Sequence[Path], target: Path) -> None:
    try:
        with closing(gguf.GGUFWriter(target, checkpoint.config["model_type"])) as writer:
            _add_shape(writer, checkpoint.config)
            _add_vocabulary(writer, checkpoint)
            writer.add_chat_template(checkpoint.chat_template())
            _write(writer, checkpoint, files)
    except (SafetensorError, LookupError, ValueError, TypeError) as error:
        target.unlink(missing_ok=True)
        raise ModelError(f"The files of {checkpoint.source} are damaged ({error}). Fetch them again.") from None


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    for add in writer.add_key_length, writer.add_value_length, writer.add_rope_dimension_count:
        add(config["head_dim"])
    writer.add_rope_freq_base(config.get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def _add_vocabulary(writer: gguf.GGUFWriter, checkpoint: Checkpoint) -> None:
    tokenizer, config = checkpoint.json("tokenizer.json"), checkpoint.config
    model = tokenizer["model"]
    merges = [pair.split(" ") if isinstance(pair, str) else pair for pair in model["merges"]]
    entries = [(f"[PAD{number}]", TokenType.UNUSED) for number in range(config["vocab_size"])]
    for token, number in model["vocab"].items():
        entries[number] = token, TokenType.BYTE if re.fullmatch("<0x[0-9A-F]{2}>", token) else TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        entries[added["id"]] = added["content"], TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
    tokens, kinds = zip(*entries, strict=True)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)

    if model.get("byte_fallback"):  # SentencePiece, which makes the merge of the highest score first
        ranks = {"".join(pair): rank for rank, pair in reversed(list(enumerate(merges)))}
        writer.add_tokenizer_model("llama")
        writer.add_token_scores([-float(ranks.get(token, len(merges))) for token in tokens])
    else:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(_splitting(tokenizer))
        writer.add_token_merges([" ".join(pair) for pair in merges])

    writer.add_add_bos_token(False)  # a chat template writes it, if the model wants it
    if config.get("bos_token_id") is not None:
        writer.add_bos_token_id(config["bos_token_id"])
    ends = config["eos_token_id"] if isinstance(config["eos_token_id"], list) else [config["eos_token_id"]]
    adders = writer.add_eos_token_id, writer.add_eot_token_id, writer.add_eom_token_id
    for add, end in zip(adders, ends, strict=False):
        add(end)


def _splitting(tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for how a text is split into words. They differ mostly in how they group digits."""
    rules = json.dumps(tokenizer["pre_tokenizer"])
    if r"\\p{N}{1,3}" in rules:
        return "llama-bpe" if tokenizer["model"].get("ignore_merges") else "smaug-bpe"
    return "smollm" if '"Digits"' in rules else "qwen2" if r"|\\p{N}|" in rules else "gpt-2"


def _write(writer: gguf.GGUFWriter, checkpoint: Checkpoint, files: Sequence[Path]) -> None:
    config = checkpoint.config
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = []
    for file in files:
        with safe_open(file, "numpy") as opened:
            for name in opened.keys():  # noqa: SIM118
                if not name.endswith(".weight") or (name == "lm_head.weight" and config.get("tie_word_embeddings")):
                    continue
                shape = opened.get_slice(name).get_shape()
                kind = Kind.Q4_0 if checkpoint.bits == 4 and ".layers." in name else Kind.Q8_0
                kind = Kind.F32 if len(shape) == 1 or shape[-1] % _BLOCK else kind
                size = math.prod(gguf.quant_shape_to_byte_shape(shape, kind))
                writer.add_tensor_info(
                    f"{names[name.removesuffix('.weight')]}.weight", shape, np.dtype("f"), size, kind
                )
                tensors.append((file, name, kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for file, name, kind in tqdm(tensors, "Converting", disable=None, leave=False):  # type: ignore[no-untyped-call]
        writer.write_tensor_data(_tensor(file, name, kind, config["head_dim"]))


def _tensor(file: Path, name: str, kind: Kind, head_size: int) -> NDArray[Any]:
    with safe_open(file, "numpy") as opened:  # anew for each, so that the pages that were read are let go
        stored = opened.get_slice(name)
        count = stored.get_shape()[0]
        parts = (stored[start : min(start + _ROWS, count)].astype(np.float32) for start in range(0, count, _ROWS))
        rows = np.concatenate([gguf.quantize(part, kind) for part in parts])
    if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbours, not a head's two halves
        return rows.reshape(-1, 2, head_size // 2, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
    return rows
