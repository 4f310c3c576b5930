"""Saying an errand to a session, turn by turn."""

import asyncio
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from benchmarks.errands.errand import Errand
from benchmarks.errands.project import Opened, Person, fresh_project
from benchmarks.errands.state import State, look
from benchmarks.errands.verdict import Turn, Verdict, judge
from voicebox_desktop.harness.events import CallEnded, CallStarted, Failed, ReplyEnded
from voicebox_desktop.harness.session import Words
from voicebox_desktop.harness.text import tokens
from voicebox_desktop.models.messages import ChatModel, ChatRequest

PATIENCE_SECONDS = 120
"""Nobody would wait longer for one turn."""


@dataclass(frozen=True)
class Played:
    errand: Errand
    turns: list[Turn]
    verdict: Verdict
    requests: int
    tokens: int
    """In all its requests, cached or not, by the harness's estimate."""
    seconds: float


async def warm(errand: Errand, chat) -> None:
    """Load the model and have it read its fixed prefix, as the app does at launch."""
    async with fresh_project(errand, chat) as opened:
        await chat.warm(opened.session.lean_request())


async def play(errand: Errand, model: ChatModel, patience: float = PATIENCE_SECONDS) -> Played:
    began = datetime.now()
    async with fresh_project(errand, model) as opened:
        before, turns, seconds = await look(opened), [], 0.0
        for index, words in enumerate([*errand.say, *errand.later]):
            if index == len(errand.say):
                opened.session.open()
            start = time.monotonic()
            await _say(opened, words, patience)
            seconds += time.monotonic() - start
            turns.append(turn_of(words, opened.events, opened.person, await look(opened)))
    verdict, requests = judge(errand, before, turns, began, datetime.now()), opened.model.requests
    return Played(errand, turns, verdict, len(requests), sum(map(_size, requests)), seconds)


async def _say(opened: Opened, words: str, patience: float) -> None:
    opened.events.clear()
    opened.person.asked.clear()
    try:
        async with asyncio.timeout(patience):
            await opened.session.respond(Words(words, spoken=True))
            await opened.session.settle()
    except TimeoutError:
        opened.events.append(Failed("slow", f"no answer in {patience:g} s"))


def turn_of(words: str, events: Iterable[object], person: Person, after: State) -> Turn:
    replies, steps, failure = [], [], ""
    for event in events:
        match event:
            case ReplyEnded(text=text):
                replies.append(text)
            case CallStarted(name=name, arguments=arguments):
                steps.append(f"{name} {json.dumps(arguments, ensure_ascii=False)}")
            case CallEnded(status=status, output=output):
                steps.append(f"  {status}: {output[:200]!r}")
            case Failed(text=text):
                failure = text
    steps += [f"{question} {'Yes' if yes else 'No'}." for question, yes in person.asked]
    return Turn(words, " ".join(replies), after, steps, failure)


def _size(request: ChatRequest) -> int:
    tools = (f"{tool.name} {tool.description} {json.dumps(tool.parameters)}" for tool in request.tools)
    return sum(map(tokens, [request.instructions, *tools, *(message.text for message in request.messages)]))
