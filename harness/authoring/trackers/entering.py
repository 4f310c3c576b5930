"""Adding an entry on the day that was said, and in the unit of those before it."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from ...records.days import past_moment, spoken_day
from ...records.fields import typed
from ...records.store import Collections
from ...records.units import ANY, converted, figure, unit_named
from ...schema import value_problem
from ...text import spoken_list
from ...tool import Arguments, Result, ToolError
from ..primitives.base import Context
from ..templates import fill_text, with_clock
from .form import ALSO, UNIT, WHEN, Blank, Form

MAX_ENTRIES = 20


async def enter(form: Form, context: Context, given: Arguments) -> Result:
    """The entries of one call are one change, and none is added unless all can be."""
    further = given.get(ALSO, [])
    if problem := value_problem(
        {"type": "array", "items": {"type": "object"}, "maxItems": MAX_ENTRIES}, further
    ):
        raise ToolError(f"{ALSO}: {problem}")
    kept = _kept_unit(form, context)
    entries = []
    for said in (given, *further):
        arguments, remark = _prepared(form, {name: v for name, v in said.items() if v is not None}, kept)
        kept = kept or arguments.get(UNIT) or ""
        entries.append((arguments, remark))
    results = []
    for arguments, remark in entries:
        result = (await form.records.run(context, arguments)).result
        filling = {"result": result.output, "entry": _described(form, arguments), **arguments}
        reply = form.definition.data.get("reply", "")
        spoken = fill_text(reply, filling) if reply else result.spoken
        if reply and "{entry}" not in reply and form.day and arguments["today"] != with_clock({})["today"]:
            remark += f" That was {spoken_day(arguments['today'])}."
        results.append(replace(result, output=result.output + remark, spoken=spoken + remark))
    return replace(
        results[0],
        output="\n".join(result.output for result in results),
        spoken=" ".join(result.spoken for result in results),
        change=context.session.changes.join([r.change for r in results if r.change is not None]),
    )


def _kept_unit(form: Form, context: Context) -> str | None:
    """The unit of the measured figure: empty before the first entry, and None if the entries have none."""
    if form.measured is None or form.measured.unit:
        return form.measured.unit.name if form.measured and form.measured.unit else ""
    session = context.session
    collection = Collections(session.db, session.project).find(form.records.collection)
    earlier = [r for r in collection.records() if r.get(form.measured.name) is not None] if collection else []
    units = [record.get(UNIT) for record in reversed(earlier)]
    default = form.definition.properties[UNIT].get("default")
    return next(filter(None, (*units, default)), None if earlier else "")


def _prepared(form: Form, given: dict[str, Any], kept: str | None) -> tuple[dict[str, Any], str]:
    """The arguments for the bounds, and what the person should be told about them."""
    if problem := value_problem(form.parameters, given):
        raise ToolError(f"Bad arguments for {form.definition.name}: {problem}")
    if form.asks and not any(blank.name in given for blank in form.blanks):
        raise ToolError(next(iter(form.asks.values())))
    arguments = form.definition.arguments(given)
    remark = ""
    if (blank := form.measured) and (value := given.get(blank.name)) is not None:
        said = given.get(UNIT, "")
        said = unit.name if (unit := unit_named(said, blank.measure or ANY)) else said
        arguments[UNIT] = kept or said or None
        if said and kept and said != kept:
            arguments[blank.name] = converted(value, said, kept, blank.measure or ANY)
            remark = f" I converted that from {_amount(value, said)}."
        elif said and kept is None:
            remark = f" The earlier entries have no unit, so check that they are in {said} too."
    elif form.records.measured:
        arguments[UNIT] = None
    moment = _moment(given[WHEN]) if form.day and not form.own_day and given.get(WHEN) else None
    return with_clock(arguments, moment), remark


def _moment(when: str) -> datetime:
    try:
        return past_moment(when) or datetime.fromisoformat(typed({WHEN: "datetime"}, WHEN, when))
    except ToolError:
        raise ToolError(
            f"I can't tell which day “{when[:60]}” is, so I added nothing. Name one day."
        ) from None


def _described(form: Form, arguments: Arguments) -> str:
    """Such as "5 kilometres and 28 minutes, yesterday"."""
    blanks = [blank for blank in form.blanks if arguments.get(blank.name) is not None]
    parts = spoken_list([_part(form, blank, arguments) for blank in blanks])
    day = spoken_day(arguments["now" if "datetime" in form.records.fields.values() else "today"])
    return ", ".join(filter(None, (parts, day * (form.day == WHEN))))


def _part(form: Form, blank: Blank, arguments: Arguments) -> str:
    value = arguments[blank.name]
    if blank.kind != "number":
        return f"{blank.label} {value}" if blank in form.texts[1:] else str(value)
    unit = blank.unit.name if blank.unit else arguments.get(UNIT) if blank is form.measured else ""
    if unit or blank.measure:
        return _amount(value, unit or "")
    return f"{figure(value)} {blank.label}" if blank.name.endswith("s") else f"{blank.label} {figure(value)}"


def _amount(value: float, unit: str) -> str:
    known = unit_named(unit)
    return known.said(value) if known else f"{figure(value)} {unit}".strip()
