"""Tensors of a safetensors file as float32 arrays, read one at a time."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
MAX_HEADER_BYTES = 100_000_000  # the format's own limit


class Checkpoint:
    """The `safetensors` package is no help here: it cannot give bfloat16 to numpy."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            if length > MAX_HEADER_BYTES:
                raise ValueError(f"{path.name} is not a safetensors file")
            self._tensors = json.loads(file.read(length))
        self._tensors.pop("__metadata__", None)
        self._start = 8 + length
        self.names: list[str] = list(self._tensors)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        tensor = self._tensors[name]
        stored = np.dtype(STORED_AS[tensor["dtype"]])
        begin, end = tensor["data_offsets"]
        values = np.fromfile(self._path, stored, (end - begin) // stored.itemsize, offset=self._start + begin)
        if tensor["dtype"] == "BF16":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32, copy=False).reshape(tensor["shape"])
