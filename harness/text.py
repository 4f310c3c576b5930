"""Measuring and cutting text."""

# Prose runs near four bytes a token; code, numbers and other scripts are denser.
BYTES_PER_TOKEN = 3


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


def spoken_list(items: list[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)
