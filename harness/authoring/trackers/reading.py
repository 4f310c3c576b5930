"""Reading an entry in a person's own words. Every word has to be accounted for, or a model gets them."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from ...phrases.sentences import partings
from ...records.days import names_a_time, past_moment, take_moment
from ...records.units import ANY, Quantity, converted, quantities, unit_named
from ...tool import Arguments, ToolError
from .form import ALSO, UNIT, Blank, Form
from .topics import roots

MAX_ENTRY_CHARACTERS = 300

Entry = dict[str, Any]

_GAP = " | "
_ORDER = re.compile(
    r"(?:i (?:want|need) to )?(?:(?P<firm>log|record|track|enter)|add|put|note|mark|save"
    r"|(?:write|jot)(?= down))"
    r"(?: down| in)?\b[:,]?(?: that\b)?",
    re.IGNORECASE,
)
_DID = "did done had have went been took taken got drank drunk ate eaten finished completed managed played"
_LITTLE_WORDS = (
    f"{_DID} i i've i'm we we've my our me a an the another some just only about around roughly of "
    "for as at in "
    "on is was were am are it it's that's and with to more total so far also gave give called "
    "titled named new "
    "entry session reading time times log tracker"
)
_LITTLE = frozenset(_LITTLE_WORDS.split())
_SPEAKER = re.compile(r"[\s|,]*(?:i|we)(?:'ve|'m| have| am)?(?: just| also| only)? (\S+)", re.IGNORECASE)
_NO_ENTRY = re.compile(
    r"\b(?:not|never|will|going to|should|would|could|might|must|wants?|needs?|if|usually"
    r"|remind\w*|timer|alarm"
    r"|list|calendar|file|goal|target|per)\b|n't\b|'ll\b|\?|\w\.(?:txt|md|csv)\b"
)
_PLACING = re.compile(
    r"\b(?:in|at|with|on|around|round|along|through|after|before|during|from|to) \S", re.IGNORECASE
)
_LOOSE_END = re.compile(
    r"(?:[\s,.:;]+(?:and|with|for|at|of|a|an|the|i|it|it's|gave|give|was|is|cost|costing))*[\s,.:;]*$"
)
_JOINT = re.compile(r"(?:[,.;]? (?:and|plus|then)(?: then| also)?|[,.;]) ", re.IGNORECASE)
_OUT_OF = r"(?:stars?\b)? ?(?:(?:out of|/) ?\w+(?: stars)?)?"


def runs_on(text: str, *, has_figure: bool) -> bool:
    """Whether a free text has swallowed a second request, or the "and 5 on parking" of a second entry."""
    if partings(f"so much {text}"):
        return True
    joint = _JOINT.search(text) if has_figure else None
    rest = text[joint.end() :] if joint else ""
    return any(not found.article for found in quantities(rest)) or bool(
        has_figure and re.search(r"\w{4}\. |\bthen\b|(?:,| and| but) (?:i|we)\b", text, re.IGNORECASE)
    )


class Reader:
    def __init__(self, form: Form, is_alone: Callable[[], bool]) -> None:
        """`is_alone`: there is no other tool that "log 5 km" could be meant for."""
        self._form = form
        self._is_alone = is_alone

    def read(self, words: str, *, meant: bool = False) -> Arguments | None:
        """`meant` is for words that are known to be about this tool."""
        if len(words) > MAX_ENTRY_CHARACTERS or not self._form.readable:
            return None
        entry = self._sentence(words, meant)
        return self._several(words, meant) if entry is None else self._finished(entry)

    def settle(self, arguments: Arguments, words: str) -> Arguments:
        """Once a small model has chosen this tool, code reads the words better. A model fills every blank."""
        values = list(arguments.values())
        once = {
            n: v
            for n, v in arguments.items()
            if not isinstance(v, str) or list(arguments)[values.index(v)] == n
        }
        return self.read(words, meant=True) or once

    def amend(self, arguments: Arguments, fragment: str) -> Arguments | None:
        form = self._form
        if ALSO in arguments or len(fragment) > MAX_ENTRY_CHARACTERS:
            return None
        waiting = next((b for b in form.blanks if b.name in form.asks and b.name not in arguments), None)
        entry = self._filled(fragment, [waiting] if waiting in form.figures and waiting else None)
        if waiting and waiting.kind == "text" and waiting.name not in (entry or {}):
            entry = {waiting.name: fragment}
        if not entry or (not waiting and _NO_ENTRY.search(fragment)):
            return None
        given = [blank for blank in form.blanks if blank.name in entry]
        if not waiting and given and not any(blank.kind != "text" for blank in given):
            # "No, Emma" names another book, but "and bread" has no price, and "no, thanks" is no title.
            if form.main or not fragment[:1].isupper():
                return None
            arguments = {name: arguments[name] for name in arguments if name == form.day}
        elif not waiting and len(entry.keys() - {UNIT}) > 1 and form.blanks[0] in given:  # A whole entry.
            arguments = {name: arguments[name] for name in arguments if name in (form.day, UNIT)}
        return self._finished({**arguments, **entry})

    def holds_more(self, text: str) -> bool:
        """Whether a phrase's free slot has in it what belongs to another parameter."""
        entry: Entry = {}
        self._take_labelled(self._take_figures(text, entry, []), entry)
        return bool(entry)

    @cached_property
    def _subject(self) -> tuple[set[str], set[str]]:
        return self._form.subject()

    def _is_cue(self, words: str) -> bool:
        return not self._subject[0].isdisjoint(roots(words))

    def _is_known(self, word: str) -> bool:
        return word.lower().strip(",.:;") in _LITTLE or self._subject[1].issuperset(roots(word))

    def _sentence(self, words: str, meant: bool) -> Entry | None:
        form = self._form
        rest, when = take_moment(words, only_past=True) if not _ORDER.match(words) else (words, "")
        order = _ORDER.match(rest.lstrip(" ,"))
        rest = f"{rest.lstrip(' ,')[order.end() :]} {when}" if order else words
        place = re.search(r"\b(?:to|in|into|on|under) (?:my|the|our) ([\w -]+?)\s*$", rest, re.IGNORECASE)
        placed = bool(
            order and place and self._is_cue(place[1]) and all(map(self._is_known, place[1].split()))
        )
        if placed and place:
            rest = rest[: place.start()]
        entry = None if _NO_ENTRY.search(rest) else self._filled(rest if order else _lowered(rest))
        if entry is None:
            return None
        firm = meant or placed or bool(order and order["firm"])
        counted = any(blank.name in entry for blank in form.figures)
        text = next((entry[blank.name] for blank in form.texts if blank.name in entry), "")
        noted = bool(form.note and form.note.name in entry)
        outside = rest.replace(text, "") if text and not re.search(r" for \w+$", text) else rest
        if not (meant or placed or self._is_cue(outside)):
            priced = UNIT in entry and bool(form.measured and form.measured.measure == "money")
            # "82 kilos this morning" can be little else.
            firm = firm or (UNIT in entry and form.day in entry and not _SPEAKER.match(rest))
            return (
                entry if firm and counted and (priced or (not (text or noted) and self._is_alone())) else None
            )
        if firm:
            return entry
        speaker = _SPEAKER.match(take_moment(rest)[0])
        if speaker and not (speaker[1].lower() in _DID.split() or self._is_cue(speaker[1])):
            return None
        if text and not (speaker or order or self._is_cue(rest.split()[0])):
            return None
        named = text[:1].isupper() or bool(
            (meal := re.search(r" for (\w+)$", text)) and self._is_cue(meal[1])
        )
        if counted and (not text or named or form.main):
            return entry
        return entry if speaker and not noted and (not text or (named and not form.main)) else None

    def _several(self, words: str, meant: bool) -> Arguments | None:
        """ "20 on petrol and 5 on parking": the day and the unit of one hold for the others."""
        form = self._form
        first, *others = _JOINT.split(words)
        if not others or not form.main or _NO_ENTRY.search(words):
            return None
        read = [self._sentence(first, meant), *(self._filled(_lowered(other)) for other in others)]
        entries = [entry for entry in read if entry and all(blank.name in entry for blank in form.main)]
        if len(entries) < len(read):
            return None
        shared = {name: e[name] for e in reversed(entries) for name in (form.day, UNIT) if name in e}
        whole = [self._finished(shared | entry) for entry in entries]
        return {**whole[0], ALSO: whole[1:]} if all(form.asks.keys() <= e.keys() for e in whole) else None

    def _finished(self, entry: Entry) -> Entry:
        form = self._form
        if form.own_day:
            moment = past_moment(entry.get(form.own_day, "today"))
            timed = "datetime" in form.records.fields.values()
            entry |= {form.own_day: f"{moment:%Y-%m-%d{' %H:%M' * timed}}"} if moment else {}
        if any(entry.get(blank.name) is not None for blank in (*form.figures, *form.texts)):
            # A walk of half an hour needs no distance, so none is asked for.
            entry = {b.name: None for b in form.blanks if b.question and not b.required} | entry
        return entry

    def _filled(self, words: str, main: list[Blank] | None = None) -> Entry | None:
        """The blanks that the words fill, or None if any word is left over."""
        form = self._form
        entry: Entry = {}
        rest, when = take_moment(words, _GAP, only_past=not form.looks_back)
        if "|" in words or names_a_time(rest) or (when and not form.day):
            return None
        if when:
            entry[form.day] = when
        rest = self._take_figures(rest, entry, form.main if main is None else main)
        rest = self._take_labelled(rest, entry)
        pieces = [piece for piece in rest.split("|") if not all(map(self._is_known, piece.split()))]
        return entry if all(self._take_text(piece, entry) for piece in pieces) else None

    def _take_figures(self, text: str, entry: Entry, main: list[Blank]) -> str:
        """Those that say what they are come first, so that in "2 books for 30 euros" the price is 30."""
        found = list(quantities(text))
        spans = [self._take_marked(text, quantity, entry) for quantity in found]
        free = [q for q, span in zip(found, spans, strict=True) if not span and not q.unit]
        blanks = [blank for blank in main if blank.name not in entry]
        numbers = [q for q in free if not q.article and self._stands_alone(text[q.end :])]
        if numbers[1:] and blanks[1:] and text[numbers[0].end : numbers[1].start].strip() in ("over", "/"):
            entry |= {blanks[0].name: numbers[0].value, blanks[1].name: numbers[1].value}
            spans.append((numbers[0].start, numbers[1].end))
        elif len(blanks) == 1:
            if blanks[0].measure == ANY:  # "A headache" is one.
                numbers += [
                    q for q in free if q.article and self._is_cue(" ".join(text[q.end :].split()[:2]))
                ]
            if numbers:
                entry[blanks[0].name] = numbers[0].value
                spans.append((numbers[0].start, numbers[0].end))
        for start, end in sorted(filter(None, spans), reverse=True):
            text = text[:start] + _GAP + text[end:]
        return text

    def _stands_alone(self, after: str) -> bool:
        """False for the 2 of "2 books", which counts something else."""
        word = re.match(r"\s*([\w:'-]*)", after)
        return (
            not word
            or word[1] in ("", "over")
            or self._is_known(word[1])
            or bool(_PLACING.match(after.strip()))
        )

    def _take_marked(self, text: str, quantity: Quantity, entry: Entry) -> tuple[int, int] | None:
        """Takes a figure that its unit or a label shows the place of, and gives the span used."""
        before, after = text[: quantity.start], text[quantity.end :]
        blanks = [] if quantity.article else [b for b in self._form.figures if b.name not in entry]
        for blank in sorted(
            blanks, key=lambda blank: (blank.measure == ANY, blank is not self._form.measured)
        ):
            label = _label(blank)
            leading = re.search(rf"\b{label}(?: it)?(?: of| is| was| as|:)? (?:a )?$", before, re.IGNORECASE)
            trailing = re.match(rf"[ -]?{label}", after, re.IGNORECASE)
            if blank.name in ("rating", "score", "stars") and (scale := re.match(f"[ -]?{_OUT_OF}", after)):
                trailing = scale if scale[0].strip(" -") else trailing
            if quantity.unit == "k" and trailing and not blank.measure:
                entry[blank.name] = quantity.value * 1000
            elif (quantity.unit and not self._take_in_unit(blank, quantity, entry)) or (
                not quantity.unit and not (leading or trailing)
            ):
                continue
            entry.setdefault(blank.name, quantity.value)
            return leading.start() if leading else quantity.start, quantity.end + (
                trailing.end() if trailing else 0
            )
        return None

    def _take_in_unit(self, blank: Blank, quantity: Quantity, entry: Entry) -> bool:
        unit = unit_named(quantity.unit, blank.measure)
        if unit and blank is self._form.measured:
            entry[UNIT] = unit.name
            return True
        try:
            if unit and blank.unit:
                entry[blank.name] = converted(quantity.value, unit.name, blank.unit.name, unit.measure)
        except ToolError:
            return False
        return blank.name in entry

    def _take_labelled(self, text: str, entry: Entry) -> str:
        """Choices, and texts that follow their own name: "room kitchen", "by Jane Austen"."""
        form = self._form
        for blank in form.blanks:
            for choice in blank.kind if isinstance(blank.kind, tuple) else ():
                if blank.name not in entry and (said := re.search(rf"(?i)\b{re.escape(choice)}\b", text)):
                    entry[blank.name] = choice
                    text = text[: said.start()] + _GAP + text[said.end() :]
        labelled = [b for b in (*form.texts, *filter(None, [form.note])) if b.name != "what"]
        marks = [(b, re.search(rf"\b{_label(b)}(?: of| is| was|:)? (?=[^\s|])", text)) for b in labelled]
        for blank, mark in sorted(((b, m) for b, m in marks if m), key=lambda pair: -pair[1].start()):
            value, bar, rest = text[mark.end() :].partition("|")
            if value := _LOOSE_END.sub("", value):
                entry[blank.name] = value
                text = text[: mark.start()] + _GAP + bar + rest
        return text

    def _take_text(self, piece: str, entry: Entry) -> bool:
        form = self._form
        piece = _LOOSE_END.sub("", piece).strip(" ,.:;")
        if runs_on(piece, has_figure=bool(form.main)):
            return False
        blanks = [blank for blank in form.texts if blank.name not in entry]
        if blanks and blanks[0] is form.texts[0]:
            words = piece.split()
            while (
                words[1:] and (words[0] == "I" or not words[0][:1].isupper()) and self._is_lead_in(words[0])
            ):
                del words[0]
            text = entry[blanks[0].name] = " ".join(words).strip('"“”')
            # "A fern in the kitchen" may hold a second text, which only a model can tell.
            others = [blank for blank in blanks[1:] if blank.name != "author"]
            return not (others and (_PLACING.search(text) or "," in text))
        placing = _PLACING.search(piece)
        if not (form.note and placing and all(map(self._is_known, piece[: placing.start()].split()))):
            return False
        entry[form.note.name] = f"{entry.get(form.note.name, '')} {piece[placing.start() :]}".strip()
        return not any(found.unit or not found.article for found in quantities(piece))

    def _is_lead_in(self, word: str) -> bool:
        return word.lower().strip(",:") in _LITTLE or self._is_cue(word)


def _label(blank: Blank) -> str:
    other = {"rating": "|rated", "author": "|by", "pulse": "|heart rate"}.get(blank.name, "")
    return rf"(?:{re.escape(blank.label.removesuffix('s'))}s?{other})\b"


def _lowered(sentence: str) -> str:
    """A capital that only starts the sentence is no sign of a name."""
    return sentence[:1].lower() + sentence[1:]
