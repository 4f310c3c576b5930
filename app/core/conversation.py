"""The one conversation behind every front. It only routes words: to a question, a control or the session."""

import asyncio
import itertools
import math
from collections.abc import Awaitable, Callable

from ...audio.events import Heard
from ...harness.authority.answers import read_answer
from ...harness.authority.questions import Questions
from ...harness.events import Answer, Question, QuestionAsked, ReplyEnded, UserSaid
from ...harness.phrases.book import Match
from ...harness.phrases.controls import CONTROLS, Control
from ...harness.session import Words
from ...ui.events import OpenDialog
from ..errors import Failure
from ..hub import Hub, Tasks
from ..voice.narrator import Narrator
from .projects import Projects

MAX_TEXT_CHARACTERS = 200_000
_MUMBLE_WORDS = 2


class Conversation:
    def __init__(
        self,
        projects: Projects,
        narrator: Narrator,
        hub: Hub,
        questions: Questions | None = None,
        set_hands_free: Callable[[bool], Awaitable[None]] | None = None,
    ) -> None:
        self._projects = projects
        self._narrator = narrator
        self._hub = hub
        self._questions = questions
        self._set_hands_free = set_hands_free
        self._turns = Tasks(hub)
        self._controls = Tasks(hub)
        self._in_order = asyncio.Lock()
        self._asked_at = -math.inf
        self._passing_ids = itertools.count(-1, -1)  # For lines that are shown but not stored.
        projects.before_moving = self.abort
        hub.add(self._on_event)

    def hear(self, words: Words, *, aloud: bool, heard: Heard | None = None) -> None:
        """Route the words at once, so that they steer before any waiting call can start."""
        if len(words.text) > MAX_TEXT_CHARACTERS:
            raise Failure(
                f"That is over the limit of {MAX_TEXT_CHARACTERS:,} characters. Attach it as a file."
            )
        if not words.text.strip():
            return
        self._narrator.aloud = aloud
        if not words.spoken:  # The microphone has done its own hushing.
            self._narrator.hush()
        control = self._control_in(words.text)
        question = self._questions.live if self._questions else None
        if control:
            self._controls.start(self._obey(words, control))
        elif question and words.caller.kind == "user":
            self._answer_in_words(question, words, heard)
        else:
            self._respond(words)

    def answer(self, question: str, answer: Answer) -> None:
        if self._questions:
            self._questions.answer(question, answer)

    async def abort(self) -> bool:
        """End the turn, never a job. Returns whether there was one."""
        running = bool(self._turns)
        self._narrator.hush()
        await self._turns.cancel()
        await self._narrator.record_cuts()
        return running

    async def finish(self) -> None:
        """Returns when everything that was heard has been dealt with."""
        await self._controls.wait()
        await self._turns.wait()

    async def close(self) -> None:
        await self._controls.cancel()
        await self.abort()

    def _on_event(self, event: object) -> None:
        if isinstance(event, QuestionAsked):
            self._asked_at = asyncio.get_running_loop().time()

    def _respond(self, words: Words) -> None:
        if self._controls or self._turns.ending or self._projects.moving.locked():
            self._controls.start(self._respond_afterwards(words))
        else:
            self._turns.start(self._projects.session.respond(words))

    async def _respond_afterwards(self, words: Words) -> None:
        """They must not steer a dying turn, nor land in a conversation that is being left."""
        async with self._in_order, self._projects.moving:
            if self._turns.ending:
                await self._turns.wait()
            self._turns.start(self._projects.session.respond(words))

    def _answer_in_words(self, question: Question, words: Words, heard: Heard | None) -> None:
        requests = question.requests
        answer = read_answer(words.text, requests[0].action) if requests else Answer("once", words.text)
        approves = answer is not None and answer.verdict != "no"
        if answer and not (approves and self._too_early(heard)):
            self.answer(question.id, answer)
            if answer.verdict == "no" and answer.words:
                self._respond(Words(answer.words, words.spoken))
        elif answer or (len(words.text.split()) <= _MUMBLE_WORDS and not self._is_phrase(words)):
            self._hub.notice("unclear", "That was not taken as an answer. Say yes or no, or use the buttons.")
            if self._narrator.aloud:
                self._narrator.ask_again(question.spoken)
        else:
            if question.from_turn and not self._is_phrase(words):
                self.answer(question.id, Answer("withdrawn"))
            self._respond(words)

    def _too_early(self, heard: Heard | None) -> bool:
        """Words that began before the question cannot be about it, and its own echo is no answer."""
        if heard is None:
            return False
        return heard.began_at < (
            max(self._asked_at, self._narrator.asked_until) if heard.hands_free else self._asked_at
        )

    def _is_phrase(self, words: Words) -> bool:
        return self._projects.session.registry.phrases.match(words.text) is not None

    def _control_in(self, text: str) -> Match[Control] | None:
        control = CONTROLS.match(text)
        if (
            control
            and control.target == "switch_project"
            and not self._projects.named(control.arguments["name"])
        ):
            return None  # "Switch to metric units" is for the model.
        return control

    async def _obey(self, words: Words, control: Match[Control]) -> None:
        try:
            async with self._in_order:
                reply = await self._carry_out(control, words)
        except Failure as failure:
            reply = str(failure)
        if control.target in ("stop", "hush"):
            self._narrator.aloud = False
        last_reply = self._narrator.last_reply
        self._hub.emit(UserSaid(next(self._passing_ids), words.text, words.spoken))
        self._hub.emit(ReplyEnded(next(self._passing_ids), reply))
        self._narrator.last_reply = last_reply

    async def _carry_out(self, control: Match[Control], words: Words) -> str:
        match control.target:
            case "stop":
                await self.abort()
                return "Stopped."
            case "hush":
                self._narrator.hush()
                return "All right."
            case "cancel":
                return await self._cancel(words)
            case "repeat":
                question = self._questions.live if self._questions else None
                return (
                    question.spoken
                    if question
                    else self._narrator.last_reply or "I have not said anything yet."
                )
            case "new_conversation":
                await self._projects.open_conversation(None)
                return "Here is a new conversation."
            case "create_project":
                await self._projects.create_project(control.arguments["name"])
                return f"I created the project {self._projects.session.project.name}, and we are in it."
            case "switch_project":
                if project := self._projects.named(control.arguments["name"]):
                    await self._projects.switch_project(project)
                return f"We are in {self._projects.session.project.name}."
            case _ if self._set_hands_free is None:
                return "That needs the running app."
            case "open_dialog":
                self._hub.emit(OpenDialog(control.arguments["dialog"]))
                return f"Opening {control.arguments['dialog']}."
            case "hands_free_on" | "hands_free_off":
                on = control.target == "hands_free_on"
                await self._set_hands_free(on)
                return f"Hands-free is {'on' if on else 'off'}."

    async def _cancel(self, words: Words) -> str:
        """The pending question, else the turn, else the newest job."""
        question = self._questions.live if self._questions else None
        if question and words.caller.kind == "user":
            self.answer(question.id, Answer("no"))
            return "I cancelled that request."
        if await self.abort():
            return "I cancelled what I was doing."
        return await self._projects.current.jobs.cancel_newest() or "There is nothing to cancel."
