"""Carries questions to pages and their answers back. It is a channel, and decides nothing."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from ..events import Emit
from ..schema import value_problem
from ..tool import ToolError
from .events import MAX_ANSWER_CHARACTERS, MAX_PICTURE_CHARACTERS, PageAsked, Subject

ANSWER_SECONDS = 10.0


class NoAnswerError(Exception):
    """The page did not answer, which is not the same as answering no. The message says why."""


@dataclass
class Counts:
    sent: int = 0
    received: int = 0
    """Answers, including late, stray and invalid ones."""
    delivered: int = 0


class Broker:
    def __init__(self, window: Emit) -> None:
        self.counts = Counts()
        self.time_limit = ANSWER_SECONDS
        self._window = window
        self._ids = count(1)
        self._pending: dict[tuple[int, int], asyncio.Future[str]] = {}

    async def ask(
        self,
        page: int,
        subject: Subject,
        schema: Mapping[str, Any],
        tool: str = "",
        arguments: Mapping[str, Any] | None = None,
    ) -> Any:
        """Ask once. Raises `NoAnswerError`, or `ToolError` for a failure or an answer that does not fit."""
        question = next(self._ids)
        answer = self._pending[page, question] = asyncio.get_running_loop().create_future()
        try:
            self._window(PageAsked(page, question, subject, tool, arguments or {}))
            self.counts.sent += 1
            text = await asyncio.wait_for(answer, self.time_limit)
        except TimeoutError:
            raise NoAnswerError(f"did not answer within {self.time_limit:g} seconds") from None
        finally:
            del self._pending[page, question]
        limit = MAX_PICTURE_CHARACTERS if subject == "picture" else MAX_ANSWER_CHARACTERS
        value = await asyncio.to_thread(_checked, text, schema, limit)
        self.counts.delivered += 1
        return value

    def receive(self, page: int, question: int, text: str) -> None:
        self.counts.received += 1
        answer = self._pending.get((page, question))
        if answer and not answer.done():
            answer.set_result(text)

    def end(self, page: int, reason: str) -> None:
        """End the page's pending calls. The reason completes "The page …"."""
        for (asked, _), answer in self._pending.items():
            if asked == page and not answer.done():
                answer.set_exception(NoAnswerError(f"{reason} before it answered"))


def _checked(text: str, schema: Mapping[str, Any], limit: int) -> Any:
    if len(text) > limit:
        raise ToolError(f"The page's answer is over the limit of {limit:,} characters.")
    try:
        match json.loads(text):
            case {"error": error}:
                raise ToolError(f"The page reported an error: {str(error)[:1000]}")
            case {"value": value}:
                if problem := value_problem(schema, value):
                    raise ToolError(f"The page's answer does not fit its schema: {problem}")
                return value
    except (ValueError, RecursionError):
        pass
    raise ToolError("The page's answer is malformed.")
