"""Telling words that a phrase may take as they stand from those that need a model."""

import re
from collections.abc import Mapping
from typing import Any

_ORDER = (
    r"(?:add|commit|count|create|delete|draft|find|fix|give|list|make|open|put|read|remind|run|save|send|set"
    r"|show|summari[sz]e|tell|total|update|write)\b"
)
_GOES_ON = re.compile(
    rf"\?|(?:[,.;!]| so| then| and)(?: (?:and|so|then|now|please))* {_ORDER} "
    r"(?:an?|the|my|me|it|them|that|up|everything)\b",
    re.IGNORECASE,
)


def one_request(slots: dict[str, Any]) -> Mapping[str, Any] | None:
    """No match if a slot has swallowed a question or a second order: "invoices and add them up"."""
    return None if any(map(_GOES_ON.search, slots.values())) else slots
