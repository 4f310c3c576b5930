"""Telling a new name from one that is all but taken."""

import re
from collections.abc import Iterable

from .finder import stem

_COPY_MARK = re.compile(r"(?:(?<!\d)(?<!mp)_?v?\d|_(?:new|copy|fixed|again))$")


def near_duplicates(name: str, existing: Iterable[str]) -> list[str]:
    """The existing names that this one merely respells, pluralises or numbers."""
    own = _key(name)
    # A number on a bare verb, as in search2, is another go at whatever tool starts with it.
    numbered = _COPY_MARK.sub("", name) + "_" if _COPY_MARK.search(name) else None
    return sorted(
        {other for other in existing if _key(other) == own or (numbered and other.startswith(numbered))}
    )


def _key(name: str) -> str:
    words = _COPY_MARK.sub("", name).split("_")
    return "".join(stem(word) for word in words if word not in ("my", "the", "tool"))
