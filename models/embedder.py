"""Sentences as vectors, so that those which mean the same lie close together."""

import contextlib
import hashlib
import secrets
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .catalogue import EMBEDDER
from .weights import Weights

if TYPE_CHECKING:
    from .messages import Vectors

MAX_TOKENS = 64
KEPT_FROM = 500
"""A batch of this many sentences takes seconds, so its vectors are kept on disk."""


class Embedder:
    """Loads at its first use. Its methods block."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._loading = threading.Lock()
        self._model: tuple[Any, Any] | None = None

    def embed(self, texts: Sequence[str]) -> "Vectors | None":
        """A row of length one for each text, or None while the model is not installed."""
        if not self._weights.installed(EMBEDDER):
            return None
        import numpy as np

        if len(texts) < KEPT_FROM:
            return np.stack([self._vector(text) for text in texts])
        digest = hashlib.sha256(repr(texts).encode()).hexdigest()[:16]
        kept = self._weights.path(EMBEDDER) / f"{digest}.npy"
        with contextlib.suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(kept), np.float32)
        vectors = np.stack([self._vector(text) for text in texts])
        _keep(vectors, kept)
        return vectors

    def _vector(self, text: str) -> "Vectors":
        # One at a time: the model scales its integers by batch, so neighbours would change the result.
        import numpy as np

        tokenizer, session = self._load()
        ids = np.array([tokenizer.encode(text.encode(errors="replace").decode()).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vectors = session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def _load(self) -> tuple[Any, Any]:
        with self._loading:
            if self._model is None:
                import onnxruntime
                from tokenizers import Tokenizer

                folder = self._weights.path(EMBEDDER)
                tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
                tokenizer.no_padding()
                tokenizer.enable_truncation(MAX_TOKENS)
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1
                options.enable_cpu_mem_arena = False
                options.add_session_config_entry("session.disable_prepacking", "1")  # a second copy
                session = onnxruntime.InferenceSession(folder / "model_quantized.onnx", options)
                self._model = tokenizer, session
            return self._model


def _keep(vectors: "Vectors", file: Path) -> None:
    import numpy as np

    draft = file.with_name(f"{secrets.token_hex(4)}.npy")
    with contextlib.suppress(OSError):  # with read-only weights, they are just worked out at each launch
        for older in file.parent.glob("*.npy"):
            older.unlink()
        np.save(draft, vectors)
        draft.replace(file)
