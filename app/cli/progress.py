"""Download progress on stderr."""

import sys
from typing import Self

from ...models.catalogue import MB
from ...models.weights import Progress
from ...ui.events import Download

LOGGED_STEP = 10  # per cent


class ProgressPrinter:
    """A terminal gets one line that is redrawn; a log gets a line at every tenth."""

    def __init__(self) -> None:
        self._redrawn = sys.stderr.isatty()
        self._shown = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._redrawn and self._shown:
            print(file=sys.stderr)

    def __call__(self, progress: object) -> None:
        if not isinstance(progress, Progress | Download):
            return
        percent = 100 * progress.done // (progress.total or 1)
        if not self._redrawn:
            percent -= percent % LOGGED_STEP
        line = f"{progress.label}: {percent}%" if progress.total else f"{progress.label}…"
        if progress.total >= MB:  # a conversion counts steps, not bytes
            line += f" of {megabytes(progress.total)}"
        if self._redrawn:
            print(f"\r{line:<{len(self._shown)}}", end="", file=sys.stderr, flush=True)
        elif line != self._shown:
            print(line, file=sys.stderr, flush=True)
        self._shown = line


def megabytes(size: int) -> str:
    return f"{size / MB:,.0f} MB"
