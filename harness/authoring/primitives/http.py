"""Web requests to named hosts, within a budget."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote, urlencode

from ...store.database import Database
from ...text import count, shorten
from ...tool import Result, ToolError
from ...web.client import fetch
from ..templates import Arguments, as_structure, fill, fill_text
from .base import Context, Done, Primitive

DEFAULT_BUDGET = 30
MAX_BUDGET = 1000
_HOUR = 3600
_HOST = r"[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?"


class Http(Primitive):
    KEYS = ("url", "hosts", "method", "headers", "body", "budget")
    EXAMPLE = '{"url":"https://example.org/find?q={query}","budget":30}'

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        super().__init__(bounds)
        self.covers = {"net"}
        self._url = self.text("url")
        address = re.match(rf"https?://({_HOST})(?::\d+)?(?:[/?]|$)", self._url.lower())
        if address is None:
            raise self.refusal("bounds.url must be http or https with a fixed host. Slots go after the host.")
        self._hosts = list(dict.fromkeys([address[1], *map(str.lower, self.texts("hosts"))]))
        if not all(re.fullmatch(_HOST, host) for host in self._hosts):
            raise self.refusal("bounds.hosts must be plain host names, with no wildcard, port or slot.")
        self._method = self.choice("method", ("get", "post", "put", "patch", "delete"), "get").upper()
        self.read_only = self._method == "GET"
        self._headers = {name.lower(): str(value) for name, value in self.mapping("headers").items()}
        if "host" in self._headers:
            raise self.refusal("bounds.headers cannot set Host.")
        self._body = as_structure(self.bounds.get("body"))
        self._budget = self.bounds.get("budget", DEFAULT_BUDGET)
        if type(self._budget) is not int or not 1 <= self._budget <= MAX_BUDGET:
            raise self.refusal(f"bounds.budget must be 1 to {MAX_BUDGET} requests an hour.")

    def reach(self) -> list[str]:
        verb = "fetch from" if self.read_only else f"send data ({self._method}) to"
        sent = ", passing on what it is given" if self.slots else ""
        return [f"{verb} {' and '.join(self._hosts)}, up to {count(self._budget, 'time')} an hour{sent}"]

    async def run(self, context: Context, arguments: Arguments) -> Done:
        url = fill_text(self._url, arguments, _quoted)
        if {".", ".."} & set(re.split(r"[/\\]", unquote(url.partition("?")[0]))):
            raise ToolError("An argument cannot lead to another path of the site.")
        headers = {name: fill_text(value, arguments) for name, value in self._headers.items()}
        body = fill(self._body, arguments)
        if "urlencoded" in headers.get("content-type", "") and isinstance(self._body, str | dict):
            body = (
                urlencode(body) if isinstance(body, dict) else fill_text(str(self._body), arguments, _quoted)
            )
        if body is not None and not isinstance(body, str):
            body = json.dumps(body)
            headers.setdefault("content-type", "application/json")
        self._spend(context.session.db, f"{context.call.name} {' '.join(self._hosts)}")
        response = await fetch(
            url,
            method=self._method,
            headers=headers,
            body=None if body is None else body.encode(errors="replace"),
            private_hosts=context.session.options.allow_hosts,
            only_hosts=self._hosts,
        )
        if response.status >= 400:
            failure = f"{self._hosts[0]} answered {response.status}: {shorten(response.text, 500)}"
            return Done(Result(failure, "error", untrusted=True))
        return Done(Result(response.text, untrusted=True))

    def _spend(self, db: Database, budget: str) -> None:
        with db.transaction():
            db.write("DELETE FROM tool_requests WHERE time < ?", time.time() - _HOUR)
            if db.rows("SELECT count(*) FROM tool_requests WHERE budget = ?", budget)[0][0] >= self._budget:
                raise ToolError(
                    f"This tool has spent its budget of {count(self._budget, 'request')} an hour."
                )
            db.write("INSERT INTO tool_requests VALUES (?, ?)", budget, time.time())


def _quoted(value: str) -> str:
    return quote(value, safe="")
