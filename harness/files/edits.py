"""What undo keeps of a change to a file: only the part that differs."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .undo import Facts


@dataclass(frozen=True)
class Edit:
    """A file before and after, where None is no file."""

    path: str
    before: bytes | None
    after: bytes | None
    mode: int | None

    def packed(self) -> tuple[dict[str, Any], bytes | None]:
        """The facts of its undo step, and the bytes that it replaced."""
        facts = {
            "path": self.path,
            "was": fingerprint(self.before),
            "after": fingerprint(self.after),
            "mode": self.mode,
        }
        if self.before is None or self.after is None:
            return facts, self.before
        old, new, most = memoryview(self.before), self.after, min(len(self.before), len(self.after))
        head = _longest(most, lambda size: new.startswith(old[:size]))
        tail = _longest(most - head, lambda size: new.endswith(old[len(old) - size :]))
        return facts | {"same": (head, tail)}, self.before[head : len(old) - tail]


def fingerprint(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def is_as_before(facts: Facts, replaced: bytes | None, now: bytes | None) -> bool:
    # Release 0.1 kept whole files, and no fingerprint of them.
    return fingerprint(now) == facts["was"] if "was" in facts else now == replaced


def unpacked(facts: Facts, replaced: bytes | None, after: bytes | None) -> bytes | None:
    """The file from before the edit, given the one that the edit made."""
    if replaced is None or after is None:
        return replaced
    head, tail = facts.get("same", (0, 0))
    return after[:head] + replaced + after[len(after) - tail :]


def _longest(most: int, is_shared: Callable[[int], bool]) -> int:
    return bisect_left(range(1, most + 1), True, key=lambda size: not is_shared(size))
