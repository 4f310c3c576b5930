"""Hearing which collection and which of its records a person means."""

import re
from typing import Any

from ..phrases.numbers import parse_number
from ..tool import Arguments, Choices, ToolError
from .days import past_moment, take_moment
from .store import Collection, Collections, Record
from .units import ANY, converted, quantities, unit_named, unit_of

_LIST = re.compile(
    r"what (?:things )?(?:am i|are you|are we) (?:tracking|logging|keeping track of)(?: for me)?"
    r"|(?:what|which|how many) (?:trackers|collections|logs) (?:do i have|have i got|are there)"
    r"|(?:list|name|what are)(?: all)? my (?:trackers|collections|logs)|do i have any trackers",
    re.IGNORECASE,
)
_REMOVE = re.compile(r"(?:delete|remove|erase|scrap|drop|get rid of|clear|wipe) (.+)", re.IGNORECASE)
_CHANGE = re.compile(
    r"(?:change|correct|update|fix|set|edit|amend) "
    r"(?:the (?P<field>[\w ]+?) (?:of|for|on) )?(?P<which>.+) to "
    r"(?P<value>.+)",
    re.IGNORECASE,
)
_EXPORT = re.compile(
    r"(?:export|save|download|put|give me) (.+?)(?: data)? (?:as|to|in|into)(?: an?)? "
    r"(?:csv|spreadsheet)(?: file)?"
    r"|export (.+)",
    re.IGNORECASE,
)
_PLACE = re.compile(
    r"\b(?:(last|latest|most recent|newest)|(first|oldest)|(all)|(?:entry|record)(?: number)? (\w+))\b"
)
_ENTRY = re.compile(r"\b(?:entry|entries|records?|readings?|logged)\b")
_AROUND_A_NAME = re.compile(rf"{_ENTRY.pattern}|\b(?:the|my|our|that|from|in|of|i|log|tracker|collection)\b")


class Ear:
    def __init__(self, collections: Collections) -> None:
        self._collections = collections

    def choices(self, words: str) -> Choices:
        return {"collection": self._collections.names()}

    def listing(self, words: str) -> Arguments | None:
        return {} if _LIST.fullmatch(words) else None

    def export(self, words: str) -> Arguments | None:
        found = _EXPORT.fullmatch(words)
        collection = self._named((found[1] or found[2]).lower()) if found else None
        return {"collection": collection.name} if collection else None

    def removal(self, words: str) -> Arguments | None:
        found = _REMOVE.fullmatch(words)
        meant = self._meant(found[1]) if found else None
        return {"collection": meant[0].name, "where": meant[1]} if meant else None

    def change(self, words: str) -> Arguments | None:
        found = _CHANGE.fullmatch(words)
        if not found or (meant := self._meant(found["which"])) is None:
            return None
        collection, where = meant
        records = [r for r in collection.records() if r["id"] == where.get("id")]
        field = "_".join((found["field"] or "").lower().split())
        values = _new_values(collection, records[0], field, found["value"]) if records else None
        return {"collection": collection.name, "where": where, "values": values} if values else None

    def _named(self, words: str) -> Collection | None:
        said = "_".join(_AROUND_A_NAME.sub(" ", words.replace("-", "")).split()).removesuffix("s")
        names = [name for name in self._collections.names() if name.removesuffix("s") == said]
        return self._collections.find(names[0]) if names else None

    def _meant(self, words: str) -> tuple[Collection, dict[str, Any]] | None:
        """The collection and the `where` of "my last run", "yesterday's weight" or "entry 4 in my walks"."""
        rest, when = take_moment(words.lower())
        place = _PLACE.search(rest)
        rest = _PLACE.sub("", rest, count=1)
        nameless = _ENTRY.search(words.lower()) and not _AROUND_A_NAME.sub("", rest).strip()
        collection = self._collections.last_changed() if nameless else self._named(rest)
        if collection is None or not (place or when):
            return None
        records, where = collection.records(), {}
        if moment := past_moment(when):
            if (field := _day_field(collection)) is None:
                return None
            where = {field: {"contains": f"{moment:%Y-%m-%d}"}}
            records = [record for record in records if (record[field] or "").startswith(f"{moment:%Y-%m-%d}")]
        if place and place[4]:
            return None if (number := parse_number(place[4])) is None else (collection, {"id": number})
        if records and (len(records) == 1 or (place and not place[3])):
            where = {"id": records[0 if place and place[2] else -1]["id"]}
        return collection, where


def _day_field(collection: Collection) -> str | None:
    return next((name for name, kind in collection.fields.items() if kind in ("date", "datetime")), None)


def _new_values(collection: Collection, record: Record, field: str, words: str) -> Record | None:
    fields = collection.fields
    if (
        (moment := past_moment(words))
        and (day := _day_field(collection))
        and field in ("", "day", "date", day)
    ):
        return {day: moment.isoformat()}
    if fields.get(field) == "text":
        return {field: words}
    figures = list(quantities(words))
    if len(figures) != 1 or figures[0].article or figures[0].end - figures[0].start < len(words):
        return None
    value, said = figures[0].value, unit_named(figures[0].unit, ANY)
    for name in (name for name in fields if fields[name] in ("number", "integer") and field in ("", name)):
        kept = unit.name if (unit := unit_of(name)) else record.get("unit")
        try:
            if not said or kept:
                return {name: converted(value, said.name, kept) if said and kept else value}
        except ToolError:
            continue
    return None
