"""A Transformers Whisper checkpoint as an int8 CTranslate2 model, with no PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec

from .checkpoint import Checkpoint
from .weights import Step

TIMESTAMP_STEP = 0.02  # seconds


def convert(files: Path, out: Path, step: Step) -> None:
    config, generation, tokenizer = (
        json.loads((files / f"{name}.json").read_bytes())
        for name in ("config", "generation_config", "tokenizer")
    )
    tensors = Checkpoint(files / "model.safetensors")
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    for done, side in enumerate(("encoder", "decoder")):
        step(done, 3)
        _fill_stack(getattr(spec, side), tensors, f"model.{side}")
    _fill_linear(spec.encoder.conv1, tensors, "model.encoder.conv1")
    _fill_linear(spec.encoder.conv2, tensors, "model.encoder.conv2")
    embeddings = tensors["model.decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings

    spec.register_vocabulary(_vocabulary(tokenizer, len(embeddings)))
    spec.config.suppress_ids = generation.get("suppress_tokens", [])
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])

    step(2, 3)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(out))
    shutil.copyfile(files / "tokenizer.json", out / "tokenizer.json")
    step(3, 3)


def _fill_stack(stack: Any, tensors: Checkpoint, prefix: str) -> None:
    stack.position_encodings.encodings = tensors[f"{prefix}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, tensors, f"{prefix}.layer_norm")
    for index, layer in enumerate(stack.layer):
        name = f"{prefix}.layers.{index}"
        _fill_attention(layer.self_attention, tensors, f"{name}.self_attn", ("qkv", "o"))
        if hasattr(layer, "attention"):
            _fill_attention(layer.attention, tensors, f"{name}.encoder_attn", ("q", "kv", "o"))
        _fill_linear(layer.ffn.linear_0, tensors, f"{name}.fc1")
        _fill_linear(layer.ffn.linear_1, tensors, f"{name}.fc2")
        _fill_norm(layer.ffn.layer_norm, tensors, f"{name}.final_layer_norm")


def _fill_attention(attention: Any, tensors: Checkpoint, prefix: str, groups: tuple[str, ...]) -> None:
    """Each group names the projections that CTranslate2 keeps fused in one matrix."""
    _fill_norm(attention.layer_norm, tensors, f"{prefix}_layer_norm")
    for linear, group in zip(attention.linear, groups, strict=True):
        names = [f"{prefix}.{'out' if letter == 'o' else letter}_proj" for letter in group]
        _fill_linear(linear, tensors, *names)


def _fill_linear(linear: Any, tensors: Checkpoint, *names: str) -> None:
    weights = [tensors[f"{name}.weight"] for name in names]
    linear.weight = np.concatenate(weights)
    linear.bias = np.concatenate(
        [
            np.zeros(len(weight), np.float32) if name.endswith("k_proj") else tensors[f"{name}.bias"]
            for name, weight in zip(names, weights, strict=True)
        ]
    )


def _fill_norm(norm: Any, tensors: Checkpoint, name: str) -> None:
    norm.gamma, norm.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]


def _vocabulary(tokenizer: dict[str, Any], size: int) -> list[str]:
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens: list[str] = sorted(ids, key=ids.__getitem__)
    return tokens + [f"<|{index * TIMESTAMP_STEP:.2f}|>" for index in range(size - len(tokens))]
