"""Turns a server's failure into a sentence that can be spoken."""

import re
from typing import Any

from ..messages import ModelError

MAX_DETAIL = 200
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|prompt is too long|too many tokens|maximum number of tokens", re.I
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|insufficient (credit|balance)", re.I)


def refusal(status: int, body: object, key: str = "") -> ModelError:
    """Explain an HTTP error, or an error sent in mid-stream."""
    detail = _detail(body, key)
    if status == 401 or (status in (400, 403) and "api key" in detail.lower()):
        cause = "did not accept the key" if key else "needs a key"
        return ModelError("auth", f"The model server {cause}. Check it in Settings.")
    if status == 402 or _NO_CREDIT.search(str(body)):
        return ModelError("no_credit", "The account with the model service is out of credit.")
    if status == 429:
        text = "The model server is getting too many requests. Try again in a moment."
        return ModelError("rate_limit", text, retryable=True)
    if status == 413 or _OVERFLOW.search(detail):
        return ModelError("too_long", "The conversation is too long for this model. Start a new one.")
    said = f" It said: {detail}" if detail else ""
    if status == 404:
        return ModelError("not_found", f"The server has no such model or address. Check Settings.{said}")
    if status >= 500 or status == 408:
        return ModelError("server_error", f"The model server had a fault.{said}", retryable=True)
    return ModelError("refused", f"The model server refused the request.{said}")


def unreachable(host: str) -> ModelError:
    text = f"I cannot reach the model server at {host}. Check that it is running and that you are online."
    return ModelError("unreachable", text, retryable=True)


def stalled() -> ModelError:
    return ModelError("stalled", "The model stopped answering.", retryable=True)


def broken() -> ModelError:
    return ModelError("broken", "The connection to the model broke before it had finished.", retryable=True)


def garbled() -> ModelError:
    return ModelError("garbled", "The server's answer was not a model's. Check the address in Settings.")


def _detail(body: Any, key: str) -> str:
    """The server's own words, unless they are a web page or more JSON."""
    while isinstance(body, dict | list) and body:
        if isinstance(body, list):
            body = body[0]
        else:
            body = body.get("error") or body.get("message") or body.get("detail")
    if not isinstance(body, str) or body.lstrip().startswith(("<", "{")):
        return ""
    return " ".join((body.replace(key, "the key") if key else body).split())[:MAX_DETAIL]
