"""Turning what is said about a list into a call, with the list that is meant."""

import asyncio
import re

from ...models.messages import has_trait
from ..events import CallStarted, UserSaid
from ..files.naming import PROSE
from ..phrases.asking import is_question
from ..session import Session
from ..tool import Arguments, Choices, ToolError
from .entries import split_items
from .finding import Kept, all_lists, find_list, is_list, kind_of, lists_holding
from .wording import Said, mention, understand

_RECENT_MESSAGES = 5
_NO_THING = re.compile(
    r"(?i)\b(?:i|i'm|i'll|we|you|it|it's|that|that's|is|are|was|thanks?|please|nothing|not?|yes|okay|good|bye|goodbye|done"
    r"|wait|wrong|then|never|don't|minutes?|to)\b|^[\d\W]*$"
)


def _fits_kind(name: str, words: str) -> bool:
    """Whether words that name no list are of this one's kind. A small model would use any list."""
    cues = {
        kind_of(
            "shopping"
        ): r"\b(?:need|out of|low on|buy|get|pick up|more|no|finished|last of|shops?|grocer\w+)\b",
        kind_of("todo"): r"\b(?:(?:need|have|got|ought) to|must|should|tasks?|jobs?|chores?|to-?do)\b",
    }
    return bool(re.search(cues.get(kind_of(name), "$^"), words, re.IGNORECASE))


class Ear:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._workspace = session.workspace

    async def read(self, action: str, words: str) -> Arguments | None:
        said = understand(words)
        if said is None or said.action != action:
            return None
        return await asyncio.to_thread(self._arguments, said, self._in_play())

    async def amend(self, action: str, last: Arguments, fragment: str) -> Arguments | None:
        """Another list, or other items."""
        named = mention(f"to {fragment}")
        if named and re.fullmatch(r"(?i)to (?:(?:on|to|from|off|in) )?§", named[1]):
            return {**last, "list": named[0]} if named[0] else None
        if "list" not in last:
            name = re.sub(r"(?i)^(?:call it |the |my )| one$", "", fragment)
            return (
                {**last, "list": name}
                if name.count(" ") < 4 and not _NO_THING.search(name.replace("to do", "todo"))
                else None
            )
        is_answer = action in ("add", "remove", "tick") and "items" not in last
        if named or (
            not is_answer and (_NO_THING.search(fragment) or (action == "ask" and "items" not in last))
        ):
            return None
        return {**last, "items": fragment}

    async def settle(self, action: str, arguments: Arguments, words: str) -> Arguments:
        """Code knows better than a small model which list is meant."""
        name = named[0] if (named := mention(words)) else arguments.get("list", "")
        items = arguments.get("items", "")
        is_guess = not named and name.lower() not in words.lower()
        if is_guess and (action == "start" or (action == "add" and not _fits_kind(name, words))):
            name = ""
        if not named and action in ("remove", "tick"):
            holders = await asyncio.to_thread(self._holders, items)
            name = self._workspace.name(holders[0].path) if len(holders) == 1 else name
        said = Said(action, name, "" if mention(items) or items == name else items)
        return await asyncio.to_thread(self._completed, said, self._in_play())

    async def choices(self, words: str) -> Choices:
        if (named := mention(words)) and named[0]:
            return {"list": [named[0]]}
        return {"list": [kept.name for kept in await asyncio.to_thread(all_lists, self._workspace)]}

    def phrase(self, slots: dict[str, str]) -> Arguments | None:
        """For "add … to …", if that names a list that is there."""
        said = understand(f"add {slots['items']} to my list")
        path = self._workspace.find(slots["list"]) if said and said.items == slots["items"] else None
        if (
            path
            and path.suffix.lower() in PROSE
            and (mention(slots["list"]) or is_list(self._workspace, path))
        ):
            return {"list": self._workspace.name(path), "items": slots["items"]}
        return None

    def _arguments(self, said: Said, in_play: str) -> Arguments | None:
        if said.action == "name":
            return {}
        if said.name is None:  # "Add bread" and "tick off the dentist" are about a list only if one fits.
            if said.action in ("add", "ask"):
                return (
                    self._completed(said, in_play)
                    if in_play and (said.action == "ask" or not _NO_THING.search(said.items))
                    else None
                )
            holders = self._holders(said.items) if in_play or said.action == "tick" else []
            return self._completed(said, in_play) if holders else None
        try:
            kept = find_list(self._workspace, said.name) if said.name else None
        except ToolError:
            return None if said.by_name_alone else self._completed(said, in_play)
        if said.by_name_alone:
            is_known = bool(kept and (kept.heading or is_list(self._workspace, kept.path)))
        else:  # A capable model can tell "the user list" of a program from a list to start.
            is_known = bool(kept or kind_of(said.name) or has_trait(self._session.model, "guided"))
            is_known = is_known or (not said.name and bool(in_play or all_lists(self._workspace)))
        return self._completed(said, in_play) if is_known else None

    def _completed(self, said: Said, in_play: str) -> Arguments:
        name = said.name or ("" if said.action == "start" else self._unnamed(said, in_play))
        return {key: value for key, value in (("list", name), ("items", said.items)) if value}

    def _unnamed(self, said: Said, in_play: str) -> str:
        holders = self._holders(said.items) if said.action != "add" else []
        if in_play and len(holders) != 1:
            return in_play
        lists = holders or all_lists(self._workspace)
        lists = [kept for kept in lists if said.to_buy and kind_of(kept.name) == kind_of("shopping")] or lists
        return self._workspace.name(lists[0].path) if len(lists) == 1 else ""

    def _holders(self, items: str) -> list[Kept]:
        first = next(iter(split_items(items, tasks=False)), "")
        return lists_holding(self._workspace, first) if first else []

    def _in_play(self) -> str:
        """The list that has just been spoken of, unless something else has been done since."""
        for event in reversed(self._session.log.replay(_RECENT_MESSAGES)):
            if isinstance(event, CallStarted) and event.name != "undo":
                is_file = event.name == "create_file"
                return str(event.arguments.get("path" if is_file else "list", ""))
            if (
                isinstance(event, UserSaid)
                and not is_question(event.text)
                and (named := mention(event.text[:600]))
                and named[0]
            ):
                return named[0]
        return ""
