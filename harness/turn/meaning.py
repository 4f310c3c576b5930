"""How alike sentences are in meaning: by the host's embedding model, or else by the words that they share."""

import asyncio
import logging
from collections.abc import Sequence
from functools import lru_cache

from ...models.messages import Embed, Vectors
from ..text import keywords

REMEMBERED_TEXTS = 2048
EMBEDDED_CHARACTERS = 500

logger = logging.getLogger(__name__)


class Meaning:
    def __init__(self, embed: Embed | None) -> None:
        self.embed = embed
        self._vector = lru_cache(REMEMBERED_TEXTS)(self._one_vector)

    async def closeness(self, words: str, texts: Sequence[str]) -> list[float]:
        """From about 0 for unrelated to 1 for the same. Over 0.5 is the same subject."""
        if texts and (vectors := await asyncio.to_thread(self.vectors, [words, *texts])) is not None:
            return [float(value) for value in vectors[1:] @ vectors[0]]
        own = set(keywords(words))
        others = [set(keywords(text)) for text in texts]
        return [len(own & other) / (len(own) * len(other) or 1) ** 0.5 for other in others]

    def vectors(self, texts: Sequence[str]) -> "Vectors | None":
        """Blocks. Each is remembered, as the same few texts come up again and again."""
        try:
            rows = [self._vector(text[:EMBEDDED_CHARACTERS]) for text in texts]
        except LookupError:
            return None
        import numpy as np

        return np.concatenate(rows)

    def _one_vector(self, text: str) -> "Vectors":
        try:
            vector = self.embed([text]) if self.embed else None
        except Exception:
            logger.exception("the embedding model failed, so words alone are compared from now on")
            vector = self.embed = None
        if vector is None:
            raise LookupError  # Unlike None, this is not remembered: the model may yet arrive.
        return vector
