"""Measuring and cutting text."""

import json
import re

# Prose runs near four bytes a token; code, numbers and other scripts are denser.
BYTES_PER_TOKEN = 3

_COMMON_WORDS = (
    "a about an and any anything are as at be by can could did do does for from had has have how i in is it "
    "its me my of on or our please s t tell that the their there these they this to was we were what when "
    "where which who why will with would you your"
)


def tokens(text: str) -> int:
    """A cautious estimate that needs no tokeniser."""
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


def shorten(text: str, limit: int) -> str:
    """At most about `limit` characters: the start and the end, saying how much is left out."""
    if len(text) <= limit:
        return text
    head, tail = limit * 3 // 4, limit // 4
    return f"{text[:head]}\n[… {len(text) - head - tail} characters left out …]\n{text[len(text) - tail :]}"


def shorten_to_tokens(text: str, limit: int) -> str:
    size = tokens(text)
    return text if size <= limit else shorten(text, len(text) * max(limit, 0) // size)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False)


def spoken_list(items: list[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def keywords(text: str) -> list[str]:
    """The words worth searching for, in lower case."""
    common = _COMMON_WORDS.split()
    return [word for word in dict.fromkeys(re.findall(r"[^\W_]+", text.lower())) if word not in common]


def excerpt(text: str, words: list[str], limit: int) -> str:
    """At most `limit` characters, from around the first of these words that occurs."""
    found = re.search("|".join(map(re.escape, words)), text, re.IGNORECASE)
    start = max(min((found.start() if found else 0) - limit // 4, len(text) - limit), 0)
    return "…" * (start > 0) + text[start : start + limit] + "…" * (start + limit < len(text))


def unfenced(text: str) -> str:
    """Without the Markdown code fence that chat models put around a whole file."""
    fenced = re.fullmatch(r"```[\w-]*\n(.*)\n```", text.strip(), re.DOTALL)
    return fenced[1] if fenced else text
