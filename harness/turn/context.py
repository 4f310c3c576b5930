"""Deriving the next request from the log, within the model's window."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from ...models.messages import ChatRequest, Message, ToolSpec
from ..store.database import to_json
from ..store.log import Entry, Log
from ..text import shorten_to_tokens, tokens

# Fractions of the window. Compacting well below the ceiling keeps the prefix stable for many turns.
CEILING = 0.75
AFTER_COMPACTION = 0.45
DIGEST = 0.1
ONE_RESULT = 0.3

CUT_NOTE = "[The user cut in here and never heard the rest of this reply.]"
_MESSAGE_OVERHEAD = 6
_IMAGE_TOKENS = 1000
_DIGEST_LINE = 200
_LEAST_RESULT = 40
_REMEMBERED_CUTS = 1024  # Else every request would parse every cut reply again.


def build_request(log: Log, instructions: str, tools: Sequence[ToolSpec], window: int) -> ChatRequest:
    fixed = tokens(instructions) + sum(tokens(t.name + t.description + to_json(t.parameters)) for t in tools)
    entries = [_as_heard(_trimmed(entry, int(window * ONE_RESULT))) for entry in log.entries()]
    digest = log.digest()
    if fixed + tokens(digest) + _size(entries) > window * CEILING:
        entries, digest = _compact(log, entries, digest, int(window * AFTER_COMPACTION) - fixed, window)
    if digest:
        instructions += f"\n\nEarlier in this conversation, in brief:\n{digest}"
    entries = _squeeze(entries, max(int(window * CEILING) - fixed - tokens(digest), window // 8))
    messages = tuple(message for entry in entries for message in (entry.message, *entry.results))
    return ChatRequest(instructions, messages, tuple(tools))


def _as_heard(entry: Entry) -> Entry:
    if entry.heard is None:
        return entry
    return replace(entry, message=replace(entry.message, text=_heard_text(entry.message.text, entry.heard)))


@lru_cache(maxsize=_REMEMBERED_CUTS)
def _heard_text(text: str, heard: int) -> str:
    """A reply up to where it was cut, and whatever after that was only ever for the eye."""
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    parts = [text[:heard].rstrip(), CUT_NOTE]
    for token in MarkdownIt().enable("table").parse(text):
        if token.type in ("fence", "code_block", "table_open") and token.map:
            start = sum(len(line) + 1 for line in lines[: token.map[0]])
            block = "\n".join(lines[slice(*token.map)])
            parts.append(block[max(heard - start, 0) :])
    return "\n".join(filter(None, parts))


def _trimmed(entry: Entry, limit: int) -> Entry:
    results = tuple(replace(result, text=shorten_to_tokens(result.text, limit)) for result in entry.results)
    return replace(entry, results=results) if results else entry


def _size(entries: Sequence[Entry]) -> int:
    return sum(
        _MESSAGE_OVERHEAD
        + tokens(message.text)
        + _IMAGE_TOKENS * len(message.images)
        + sum(tokens(call.name + to_json(call.arguments)) for call in message.calls)
        for entry in entries
        for message in (entry.message, *entry.results)
    )


def _compact(
    log: Log, entries: list[Entry], digest: str, budget: int, window: int
) -> tuple[list[Entry], str]:
    """Fold the oldest turns into the digest. The current turn always stays."""
    keep, remaining = 0, _size(entries)
    for index, entry in enumerate(entries):
        if entry.message.role == "user" and (index == 0 or entries[index - 1].message.role != "user"):
            keep = index
            if remaining <= budget:
                break
        remaining -= _size([entry])
    if keep:
        lines = [*digest.splitlines(), *filter(None, map(_digest_line, entries[:keep]))]
        excess = sum(tokens(line) + 1 for line in lines) - window * DIGEST
        while excess > 0 and len(lines) > 1:
            excess -= tokens(lines.pop(1)) + 1  # The opening request stays: it names the subject.
        digest = "\n".join(lines)
        log.set_digest(digest, entries[keep - 1].id)
    return entries[keep:], digest


def _digest_line(entry: Entry) -> str:
    message = entry.message
    used = [f"(used {call.name} {call.arguments.get('path', '')}".strip() + ")" for call in message.calls]
    words = " ".join([*message.text.split(), *used])[:_DIGEST_LINE]
    return f"{'User' if message.role == 'user' else 'You'}: {words}"


def _squeeze(entries: list[Entry], budget: int) -> list[Entry]:
    """Fit one overlong turn: thin its results, then drop its oldest steps, then cut its words."""
    entries = list(entries)
    excess = _size(entries) - budget
    for index, entry in enumerate(entries):
        if excess > 0 and entry.results:
            room = sum(tokens(result.text) for result in entry.results) - excess
            entries[index] = _trimmed(entry, max(room // len(entry.results) - 20, _LEAST_RESULT))
            excess -= _size([entry]) - _size([entries[index]])
    for entry in entries[:-1]:
        if excess > 0 and entry.message.role == "assistant":
            entries.remove(entry)
            excess -= _size([entry])
    if excess > 0:
        entries = [replace(e, message=_cut(e.message, budget // (len(entries) + 1))) for e in entries]
    return entries


def _cut(message: Message, limit: int) -> Message:
    calls = tuple(
        replace(
            c,
            arguments={
                k: shorten_to_tokens(v, limit) if isinstance(v, str) else v for k, v in c.arguments.items()
            },
        )
        for c in message.calls
    )
    return replace(message, text=shorten_to_tokens(message.text, limit), calls=calls)
