"""How alike sentences are in meaning."""

from collections.abc import Sequence

from ..text import keywords


class Meaning:
    async def closeness(self, words: str, texts: Sequence[str]) -> list[float]:
        """From about 0 for unrelated to 1 for the same. Over 0.5 is the same subject."""
        own = set(keywords(words))
        others = [set(keywords(text)) for text in texts]
        return [len(own & other) / (len(own) * len(other) or 1) ** 0.5 for other in others]
