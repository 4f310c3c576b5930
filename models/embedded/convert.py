"""Converts a SmolLM2 or SmolLM3 checkpoint to GGUF with numpy alone."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from ..checkpoint import Checkpoint
from ..weights import Step

FOUR_BITS_FROM_WIDTH = 2048  # narrower models lose too much at four bits, and are quick enough at eight

# The checkpoint's model type: llama.cpp's architecture, and its name for how text is cut before merging.
_FAMILIES = {"llama": ("llama", "smollm"), "smollm3": ("smollm3", "smaug-bpe")}


def convert(files: Path, target: Path, step: Step) -> None:
    config = json.loads((files / "config.json").read_bytes())
    architecture, splitter = _FAMILIES[config["model_type"]]
    shards = map(Checkpoint, sorted(files.glob("*.safetensors")))
    tensors = [(name, shard) for shard in shards for name in shard.names]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(target, architecture)
    _describe(writer, config)
    writer.add_tokenizer_pre(splitter)
    _add_tokenizer(writer, json.loads((files / "tokenizer.json").read_bytes()), config)
    for done, (name, shard) in enumerate(tensors):
        step(done, len(tensors))
        tensor = shard[name]
        if "q_proj" in name:
            tensor = _interleave(tensor, config["num_attention_heads"])
        elif "k_proj" in name:
            tensor = _interleave(tensor, config["num_key_value_heads"])
        kind = _precision(name, tensor, config)
        gguf_name = names[name.removesuffix(".weight")] + ".weight"
        writer.add_tensor(gguf_name, gguf.quantize(tensor, kind), raw_dtype=kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]) -> None:
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | added
    tokens = sorted(vocabulary, key=vocabulary.get)
    kinds = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for token in tokenizer["added_tokens"]
    }
    merges = [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _interleave(tensor: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """The checkpoint rotates the two halves of each head; llama.cpp rotates neighbouring rows."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def _precision(name: str, tensor: NDArray[np.float32], config: dict[str, Any]) -> gguf.GGMLQuantizationType:
    if tensor.ndim == 1:
        return gguf.GGMLQuantizationType.F32
    # The embeddings are also the output layer, where precision counts most.
    if "embed_tokens" in name or config["hidden_size"] < FOUR_BITS_FROM_WIDTH:
        return gguf.GGMLQuantizationType.Q8_0
    return gguf.GGMLQuantizationType.Q4_0
