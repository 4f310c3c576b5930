"""Keeps a model's inline reasoning out of its reply."""

import re

_TAGS = [f"<{slash}{name}>" for name in ("think", "thinking", "thought") for slash in ("", "/")]
_TAG = re.compile("|".join(_TAGS))


class ReasoningFilter:
    """Drops `<think>` blocks from streamed text, wherever the chunks are cut."""

    def __init__(self) -> None:
        self.text = ""
        """All that has been let through."""
        self._held = ""
        self._thinking = False

    def feed(self, piece: str) -> str:
        """Return the part of the reply that is now certain."""
        start = len(self.text)
        rest = self._held + piece
        while tag := _TAG.search(rest):
            self._keep(rest[: tag.start()])
            if not self._thinking and self.text.endswith("`"):  # quoted, so the reply is about the tag
                self._keep(tag[0])
            else:
                self._thinking = not tag[0].startswith("</")
            rest = rest[tag.end() :]
        tail = rest[rest.rfind("<") :]
        self._held = tail if any(known.startswith(tail) for known in _TAGS) else ""
        self._keep(rest.removesuffix(self._held))
        return self.text[start:]

    def flush(self) -> str:
        """Return what looked like the start of a tag and was not."""
        start = len(self.text)
        self._keep(self._held)
        self._held = ""
        return self.text[start:]

    def _keep(self, text: str) -> None:
        if not self._thinking:
            self.text += text if self.text else text.lstrip()
