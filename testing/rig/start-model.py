#!/usr/bin/env python3
"""Serves a small real model on loopback, behind the OpenAI and Anthropic APIs.

Usage: start-model.py SIZE FOLDER PORT [FLAG...]

SIZE is 135M, 360M or 1.7B, of HuggingFaceTB's SmolLM2 Instruct (Apache-2.0). Only the
largest was trained to call tools. The first run downloads it and writes it into FOLDER
as GGUF. TOOLC_LLAMA names llama.cpp's llama-server, which gets the flags.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

TEMPLATE = Path(__file__).with_name("model-template.jinja")


def tensors(path: str) -> Iterator[tuple[str, NDArray[Any]]]:
    """The tensors of a safetensors file in bfloat16, as float32."""
    raw = np.memmap(path, np.uint8, "r")
    start = 8 + int(raw[:8].view("<u8")[0])
    for name, entry in json.loads(raw[8:start].tobytes()).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16"
            low, high = entry["data_offsets"]
            halves = raw[start + low : start + high].view("<u2")
            yield (
                name,
                (halves.astype(np.uint32) << 16)
                .view(np.float32)
                .reshape(entry["shape"]),
            )


def interleave(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """llama.cpp rotates neighbouring rows, and the checkpoint the halves of a head."""
    return (
        weights.reshape(heads, 2, -1, weights.shape[1])
        .swapaxes(1, 2)
        .reshape(weights.shape)
    )


def convert(repo: str, target: Path) -> None:
    config, tokenizer = (
        json.loads(Path(hf_hub_download(repo, name)).read_text())
        for name in ("config.json", "tokenizer.json")
    )
    heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]
    out = gguf.GGUFWriter(target.with_suffix(".part"), "llama")
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads)
    out.add_head_count_kv(shared_heads)
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])

    words = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {
        token["content"] for token in tokenizer["added_tokens"] if token["special"]
    }
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(words)
    out.add_token_types(
        [
            gguf.TokenType.CONTROL if word in special else gguf.TokenType.NORMAL
            for word in words
        ]
    )
    out.add_token_merges(
        [
            pair if isinstance(pair, str) else " ".join(pair)
            for pair in tokenizer["model"]["merges"]
        ]
    )
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in tensors(hf_hub_download(repo, "model.safetensors")):
        if "q_proj" in name or "k_proj" in name:
            weights = interleave(weights, heads if "q_proj" in name else shared_heads)
        kind = (
            gguf.GGMLQuantizationType.Q8_0
            if weights.ndim == 2
            else gguf.GGMLQuantizationType.F32
        )
        out.add_tensor(
            names[name.removesuffix(".weight")] + ".weight",
            gguf.quantize(weights, kind),
            raw_dtype=kind,
        )
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    target.with_suffix(".part").rename(target)


size, folder, port, *more = sys.argv[1:]
model = Path(folder) / f"SmolLM2-{size}-Instruct.gguf"
if not model.exists():
    model.parent.mkdir(parents=True, exist_ok=True)
    convert(f"HuggingFaceTB/{model.stem}", model)
flags = [
    "--host",
    "127.0.0.1",
    "--port",
    port,
    "--ctx-size",
    "4096",
    "--parallel",
    "1",
    "--jinja",
    "--chat-template-file",
    str(TEMPLATE),
]
server = os.environ.get("TOOLC_LLAMA", "llama-server")
os.execvp(server, [server, "--model", str(model), *flags, *more])
