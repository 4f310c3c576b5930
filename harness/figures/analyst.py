"""Choosing the table that some words are about, and running the two tools on it."""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from ..canvas.stage import Canvas
from ..canvas.store import Draft
from ..phrases.asking import is_question
from ..records.store import Collections
from ..session import Session
from ..tool import Arguments, Call, Choices, Result, ToolError
from ..turn.briefing import Clue
from .answers import answer
from .charting import read_chart
from .finder import Finder
from .followups import amended
from .questions import read_question
from .request import Request
from .sheet import Sheet
from .specs import chart_for

MAX_REQUEST_CHARACTERS = 300
SPOKEN_ITEMS = 6
LISTED_ITEMS = 60

_SURE = 3
"""The evidence of a table's name, a heading or a value."""
_CLUE_COLUMNS = 10
_ASKS = re.compile(
    r"(?i)\b(?:what|which|who|whose|when|where|how|total|sum|average|add up|count|compare|number of|by|per"
    r"|top|(?:bigg|larg|high|low|small)est|break ?down)\b|^(?:tell|give|show|list|find|look up)\b"
)
_TELLS = re.compile(r"(?i)(?:i|we)(?:'ve)? (?!want|need|wonder)|(?:log|record|track|put|make|create|write)\b")
_CHARTS = re.compile(r"(?i)chart|graph|plot|diagram|visuali[sz]|histogram|\bpie\b|\bbars\b|scatter")
_REFERS_BACK = re.compile(
    r"(?i)\b(?:it|instead|(?:that|this)(?! (?:week|month|year|shows))|the (?:chart|graph))\b"
)

Read = TypeVar("Read")


class Analyst:
    def __init__(self, session: Session, canvas: Canvas, recent: Sequence[tuple[str, str]]) -> None:
        """`recent` has the tables in use, the latest first, each with what was last asked of it."""
        self._canvas, self._recent = canvas, recent
        self._finder = Finder(canvas.sources, Collections(session.db, session.project))

    async def answer(self, call: Call) -> Result:
        plan, doubt = await self._understood(call, read_question)
        listed, spoken = await asyncio.to_thread(
            lambda: [answer(plan, n) for n in (LISTED_ITEMS, SPOKEN_ITEMS)]
        )
        return Result(doubt + listed, label=f"Looked in {plan.sheet.name}", spoken=doubt + spoken)

    async def chart(self, call: Call) -> Result:
        self._canvas.painter.warm()
        drawing, doubt = await self._understood(call, read_chart)
        chart = await asyncio.to_thread(chart_for, drawing)
        content = json.dumps(chart.spec, ensure_ascii=False, indent=2).encode()
        draft = Draft("content", f"chart:{chart.title.casefold()}", chart.title, "chart", content)
        rendering, _ = await self._canvas.put(draft, background=not call.caller.in_conversation)
        if rendering.problem:
            raise ToolError(f"The chart could not be shown. {rendering.problem}")
        stored = "" if self._canvas.has_window else " It is stored for the canvas."
        return Result(doubt + chart.sentence + stored, label=f"Showed {chart.title}")

    async def read_question(self, words: str) -> Arguments | None:
        asks = is_question(words) or (_ASKS.search(words) and not _TELLS.match(words))
        return await self._read(words, read_question) if asks else None

    async def read_chart(self, words: str) -> Arguments | None:
        if not _CHARTS.search(words):
            return None
        refers_back = _REFERS_BACK.search(words) or re.fullmatch(r"(?i)(?:as )?an? \w+(?: \w+)?", words)
        if refers_back and self._recent and self._recent[0][1]:
            last = dict(zip(("table", "words"), self._recent[0], strict=True))
            return await self.amend(last, words, charting=True, or_same=True)
        front = self._canvas.store.last_viewed()
        if refers_back and front and front.card.kind == "chart":
            return None  # One that a model wrote, which only a model can change.
        return await self._read(words, read_chart)

    async def amend(
        self, last: Arguments, fragment: str, *, charting: bool, or_same: bool = False
    ) -> Arguments | None:
        def work(sheet: Sheet) -> Arguments | None:
            words = amended(Request(last["words"], sheet), Request(fragment, sheet))
            if words is None or (words == last["words"] and not or_same):
                return None
            fits = (read_chart if charting else read_question)(Request(words, sheet))
            return {"table": sheet.name, "words": words} if fits else None

        with suppress(ToolError):
            if "table" not in last:
                named = await self._finder.named(re.sub(r"(?i)^(?:in|from) | one$", "", fragment))
                return {**last, "table": named.name}
            if len(last["words"] + fragment) < MAX_REQUEST_CHARACTERS:
                return await asyncio.to_thread(work, await self._finder.named(last["table"]))
        return None

    async def choices(self, words: str) -> Choices:
        """A small model only says that a table is meant. It might drop a condition, so all words go."""
        fits = await self._fits(words)
        best = [request.sheet.name for strength, request in fits if strength == fits[0][0]]
        return {"words": [words]} | ({"table": best} if best else {})

    async def clues(self, words: str) -> list[Clue]:
        fits = await self._fits(words[:MAX_REQUEST_CHARACTERS])
        least = 0 if _CHARTS.search(words) else _SURE
        return [Clue(_outline(r.sheet)) for strength, r in fits[:2] if strength >= max(least, fits[0][0] - 2)]

    async def _understood(self, call: Call, reader: Callable[[Request], Read | None]) -> tuple[Read, str]:
        """What was asked, and what to say first if a word had to be passed over."""
        sheet, words = await self._finder.named(call.arguments["table"]), call.arguments["words"]
        if len(words) > MAX_REQUEST_CHARACTERS:
            raise ToolError(f"Ask in at most {MAX_REQUEST_CHARACTERS} characters.")
        request = await asyncio.to_thread(Request, words, sheet, forgiving=True)
        if (read := await asyncio.to_thread(reader, request)) is None:
            raise ToolError(request.complaint())
        return read, f"I did not understand “{request.passed_over}”. " * bool(request.passed_over)

    async def _fits(self, words: str) -> list[tuple[int, Request]]:
        """The words as they bear on each likely table, with how strongly they point to it. The best first."""
        if len(words) > MAX_REQUEST_CHARACTERS:
            return []
        front = self._canvas.store.last_viewed()
        shown = [front.name] if front and front.card.kind == "table" and front.origin != "content" else []
        recent = [*(name for name, _ in self._recent), *shown]
        sheets = await self._finder.candidates(words, recent)

        def fit(sheet: Sheet) -> tuple[int, Request]:
            request = Request(words, sheet)
            return request.evidence + (sheet.name in recent) + ([sheet.name] == recent[:1]), request

        return await asyncio.to_thread(lambda: sorted(map(fit, sheets), key=lambda found: -found[0]))

    async def _read(self, words: str, reader: Callable[[Request], object]) -> Arguments | None:
        fits = await self._fits(words)

        def is_read(strength: int, request: Request) -> bool:
            # With nothing to tell tables apart, "what's the total" is still plain.
            meant = (
                strength > 1 or request.figure or request.flow or request.is_personal or reader is read_chart
            )
            try:
                return bool(meant and reader(request))
            except ToolError:
                return True  # The tool will say what is wrong with the table.

        read = await asyncio.to_thread(lambda: [fit for fit in fits if is_read(*fit)])
        if fits and fits[0][0] >= _SURE and not read and fits[0][1].lacks_a_value and reader is read_question:
            read = fits[:1]  # "What did I spend on pets?" is answered by saying that there are none.
        if not read or fits[0][0] - read[0][0] >= _SURE:
            return None
        if len(read) > 1 and read[0][0] == read[1][0]:
            return {"words": words}
        return {"table": read[0][1].sheet.name, "words": words}


def _outline(sheet: Sheet) -> str:
    names = [field.name[:30] for field in sheet.fields[:_CLUE_COLUMNS]]
    return f"Table {sheet.name}: {', '.join(names)}{', …' * (len(sheet.fields) > len(names))}"
