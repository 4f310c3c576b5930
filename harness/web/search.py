"""Web search, by the user's SearXNG server or else by ddgs."""

import asyncio
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..tool import ToolError
from .addresses import authority_of, parse_url
from .client import TIME_LIMIT, fetch

MAX_RESULTS = 6
SNIPPET_CHARACTERS = 300


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str


async def search(query: str, searxng: str = "") -> list[Hit]:
    """Raises `ToolError` when the search itself fails."""
    if searxng:
        return await _ask_searxng(query, searxng)
    try:
        return await asyncio.wait_for(asyncio.to_thread(_ask_ddgs, query), TIME_LIMIT)
    except TimeoutError:
        raise ToolError(f"The search did not answer within {TIME_LIMIT:g} seconds.") from None


async def _ask_searxng(query: str, address: str) -> list[Hit]:
    base = parse_url(address)
    path = base.path.rstrip("/").removesuffix("/search") + "/search"
    url = base.copy_with(path=path).copy_merge_params({"q": query, "format": "json"})
    response = await fetch(str(url), private_hosts=[authority_of(base)])
    if response.status != 200:
        hint = " Its settings must list json under search.formats." * (response.status == 403)
        raise ToolError(f"The SearXNG server answered with status {response.status}.{hint}")
    try:
        return _hits(json.loads(response.text)["results"], "url", "content")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ToolError("The server in web.searxng did not answer as SearXNG does.") from None


def _ask_ddgs(query: str) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        return _hits(DDGS().text(query, max_results=MAX_RESULTS), "href", "body")
    except DDGSException as error:
        # ddgs has no other way to say that the search worked and found nothing.
        if str(error).startswith("No results"):
            return []
        raise ToolError("The search engines could not be reached, or refused. Try again later.") from error


def _hits(results: Iterable[Mapping[str, Any]], url_key: str, snippet_key: str) -> list[Hit]:
    def line(value: object) -> str:
        return " ".join(str(value or "").split())[:SNIPPET_CHARACTERS]

    hits = [Hit(line(r.get("title")), str(r.get(url_key)), line(r.get(snippet_key))) for r in results]
    return [hit for hit in hits if hit.url.startswith(("http://", "https://"))][:MAX_RESULTS]
