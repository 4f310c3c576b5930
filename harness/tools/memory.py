"""Remembered facts and past conversations, both within one project."""

import re
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from ..events import Event, TurnEnded, TurnStarted
from ..phrases.book import Phrase
from ..session import Session
from ..store.facts import Fact, Facts
from ..store.history import History, PastMessage
from ..text import count, excerpt, keywords, spoken_list
from ..tool import Call, Need, Result, Tool, ToolError, parameters
from .domains import MEMORY
from .literal import one_request
from .provenance import may_be_steered

MAX_FACT_CHARACTERS = 4000
MAX_FOUND = 20
MAX_QUERY_WORDS = 50
EXCERPT_CHARACTERS = 400
_SPOKEN_FACTS = 5
_SPOKEN_MESSAGES = 2
_POINTS_BACK = re.compile(
    r"(?!(?:today|tonight|tomorrow|yesterday|now|sometimes|\w+ly|if|when\w*|after|before) )"
    r"[a-z]+ (?:we|you|I|when|where|from)\b"
)


def register(session: Session) -> None:
    memory, registry = _Memory(session), session.registry
    query = parameters(query="string")
    tools = (
        Tool(
            "remember",
            "Keep a fact for later conversations.",
            parameters(fact={"type": "string", "maxLength": MAX_FACT_CHARACTERS}),
            memory.remember,
            label="Remember {fact}",
        ),
        Tool(
            "recall",
            "Look up facts that the user asked you to remember.",
            parameters("query", query="string"),
            memory.recall,
            read_only=True,
            label="Recall {query}",
        ),
        Tool("forget", "Delete the facts that hold these words.", query, memory.forget, needs=memory.loss),
        Tool(
            "search_history",
            "Search past conversations by keywords.",
            query,
            memory.search_history,
            read_only=True,
            label="Search past conversations for {query}",
        ),
    )
    registry.add_domain(replace(MEMORY, tools=tuple(tool.name for tool in tools), select=memory.bears_on))
    for tool in tools:
        registry.add_tool(replace(tool, domain=MEMORY.name))
    history = "[my|our|the] [past|old|earlier] (history|conversations|chats)"
    for name, templates, arguments in (
        ("remember", ["(remember|don't forget) that {fact}"], _fact),
        ("remember", ["remember my {fact}"], _own_fact),
        ("recall", ["what do you remember [about me]"], None),
        ("recall", ["what do you remember about {query}"], one_request),
        ("recall", ["what did I (tell|ask) you [to remember] about {query}"], memory.if_known),
        ("forget", ["forget (that|about|what I said about|what I told you about) {query}"], memory.if_known),
        ("search_history", [f"search {history} for {{query}}"], one_request),
    ):
        registry.add_phrase(name, Phrase(templates, arguments=arguments))


def _fact(slots: dict[str, Any]) -> Mapping[str, Any] | None:
    """ "Remember that time we went to Paris" tells nothing."""
    return None if _POINTS_BACK.match(slots["fact"]) else one_request(slots)


def _own_fact(slots: dict[str, Any]) -> Mapping[str, Any] | None:
    """ "Remember my locker is 12" tells something, whereas "remember my locker?" asks."""
    return (
        one_request({"fact": f"my {slots['fact']}"})
        if {"is", "are"} & set(slots["fact"].split()[1:-1])
        else None
    )


def _words(query: str) -> list[str]:
    return keywords(query)[:MAX_QUERY_WORDS]


class _Memory:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._facts = Facts(session.db, session.project)
        self._turn_began = float("inf")
        session.listeners.add(self._follow_turn)

    def _follow_turn(self, event: Event) -> None:
        if isinstance(event, TurnStarted | TurnEnded):
            self._turn_began = time.time() if isinstance(event, TurnStarted) else float("inf")

    def bears_on(self, words: str) -> list[str]:
        """Brings `recall` for words that touch a stored fact, as "where did I park" may."""
        return ["recall"] if self._facts.holding(_words(words), 1, every=False) else []

    def if_known(self, slots: dict[str, Any]) -> Mapping[str, Any] | None:
        return slots if self._exactly(slots["query"]) else None

    async def remember(self, call: Call) -> Result:
        fact = " ".join(call.arguments["fact"].split()).rstrip(".")
        if not fact:
            raise ToolError("There is nothing to remember.")
        self._facts.add(fact, may_be_steered(self._session, call))
        return Result("I will remember that.", label=f"Remembered: {fact[:80]}")

    async def recall(self, call: Call) -> Result:
        query = call.arguments.get("query", "")
        if words := _words(query):
            facts = self._exactly(query) or self._facts.holding(words, MAX_FOUND, every=False)
        else:
            facts = self._facts.newest(MAX_FOUND)
        if not facts:
            return Result(f"I remember nothing about {query}." if words else "I remember nothing yet.")
        said = spoken_list([f"“{fact.text}”" for fact in facts[:_SPOKEN_FACTS]])
        return Result(
            "\n".join(f"{date.fromtimestamp(fact.created)}: {fact.text}" for fact in facts),
            label=f"Recalled {count(len(facts), 'fact')}",
            spoken=f"You told me {said}." + " There is more." * (len(facts) > _SPOKEN_FACTS),
            untrusted=any(fact.untrusted for fact in facts),
        )

    def loss(self, call: Call) -> list[Need]:
        facts = self._exactly(call.arguments["query"])
        if not facts:
            raise ToolError("No remembered fact holds all those words.")
        action = f"forget {count(len(facts), 'fact')}"
        return [Need("delete", action, "forget", tuple(fact.text for fact in facts))]

    async def forget(self, call: Call) -> Result:
        facts = self._exactly(call.arguments["query"])
        for fact in facts:
            self._facts.remove(fact)
        lost = count(len(facts), "fact")
        return Result(f"I forgot {lost}.", label=f"Forgot {lost}")

    async def search_history(self, call: Call) -> Result:
        query = call.arguments["query"]
        words = _words(query)
        found = History(self._session.db).messages(" ".join(words) or query, self._session.project, MAX_FOUND)
        # The question itself holds the words, and what was cut off was never said.
        earlier = [m for m in found if m.conversation != call.conversation or m.time < self._turn_began]
        messages = [replace(m, text=m.text[: m.heard]) for m in earlier if m.heard != 0]
        if not messages:
            return Result(f"I found nothing about {query} in this project's conversations.")
        lines = [_quote(message, words) for message in messages]
        return Result(
            "\n".join(lines),
            label=f"Found {count(len(messages), 'past message')}",
            spoken="\n".join([f"I found {count(len(messages), 'message')}.", *lines[:_SPOKEN_MESSAGES]]),
            untrusted=any(message.untrusted for message in messages),
        )

    def _exactly(self, query: str) -> list[Fact]:
        return self._facts.holding(_words(query), MAX_FOUND, every=True)


def _quote(message: PastMessage, words: list[str]) -> str:
    text = " ".join(message.text.split())
    day = date.fromtimestamp(message.time)
    who = "you" if message.role == "user" else "Voicebox"
    return f"On {day.day} {day:%B %Y}, {who} said: “{excerpt(text, words, EXCERPT_CHARACTERS)}”"
