"""The queue of questions for the person. One is live at a time."""

import asyncio
from typing import Protocol

from ..events import Answer, Emit, Question, QuestionAsked, QuestionClosed

PATIENCE_SECONDS = 120.0


class Asker(Protocol):
    async def ask(self, question: Question) -> Answer | None:
        """None when there turns out to be nobody to ask."""


class Questions:
    def __init__(self, emit: Emit, patience: float = PATIENCE_SECONDS) -> None:
        self._emit = emit
        self._patience = patience
        self._floor = asyncio.Lock()
        self._live: tuple[Question, asyncio.Future[Answer]] | None = None

    @property
    def live(self) -> Question | None:
        return self._live[0] if self._live and not self._live[1].done() else None

    async def ask(self, question: Question) -> Answer:
        async with self._floor:
            reply: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
            self._live = (question, reply)
            answer = Answer("withdrawn")
            self._emit(QuestionAsked(question))
            try:
                answer = await asyncio.wait_for(reply, self._patience)
            except TimeoutError:
                answer = Answer("no_answer")
            finally:
                self._live = None
                self._emit(QuestionClosed(question.id, answer.verdict))
            return answer

    def answer(self, question: str, answer: Answer) -> None:
        """An answer to any question but the live one is dropped."""
        if self._live and self.live and self.live.id == question:
            self._live[1].set_result(answer)
