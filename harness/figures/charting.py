"""Working out from a request's words what to chart. What is not said is chosen to suit the table."""

from dataclasses import dataclass
from itertools import pairwise

from .conditions import matching
from .plan import Plan, planned
from .request import Grouping, Request
from .sheet import Field
from .vocabulary import CHART_KINDS, FLOWS

MAX_SERIES = 4
MANY_DAYS = 60


@dataclass(frozen=True)
class Drawing:
    plan: Plan
    kind: str
    fields: list[Field]
    """Each is a series. With none, rows are counted."""
    split: Field | None = None
    """The column to colour by."""


def read_chart(request: Request) -> Drawing | None:
    """None unless every word has its part in the chart."""
    sheet = request.sheet
    if request.strange or request.conditions is None or bool(request.rank) != bool(request.limit):
        return None
    if request.cue("latest", "earliest", "when", "median", "different"):
        return None
    known = any(a.text.lower() == "the" and "chart" in b.tags for a, b in pairwise(request.all))
    if (known and not request.evidence) or (request.tags.issuperset(FLOWS) and len(request.measures) < 2):
        return None  # "Show the chart" is for one that exists.
    kind = next((kind for kind in CHART_KINDS if request.cue(kind)), "")
    counted = request.cue("count", "how many") and (request.cue("times", "row") or not request.measures)
    alike = len({field.unit for field in sheet.measures}) == 1 and len(sheet.measures) <= MAX_SERIES
    usual = [sheet.main_measure] if sheet.main_measure else sheet.measures[: MAX_SERIES if alike else 1]
    fields = [] if counted else request.measures or usual
    # Time goes along the bottom, whichever was said first.
    groups = sorted(filter(None, [request.by, *request.subjects]), key=lambda group: not group.unit)
    if kind == "scatter" or (len(request.measures) == 2 and not (groups or kind) and _is_against(request)):
        pair = list(dict.fromkeys([*fields, *sheet.measures]))[:2]
        if len(pair) < 2 or groups or request.limit:
            return None
        return Drawing(planned(request, "total", pair[0], Grouping(pair[1])), "scatter", pair[:1])
    first = next(iter(fields), None)
    adds_up = first and (
        first.adds_up or kind == "pie" or request.flow == "spending" or request.figure == "total"
    )
    figure = "count" if not first else "total" if adds_up and request.figure != "average" else "average"
    if kind == "histogram":
        plain = len(fields) == 1 and not (groups or request.limit)
        return Drawing(planned(request, figure, first), kind, fields) if plain else None
    by = groups[0] if groups else _usual_grouping(request, first, kind)
    split = groups[1] if len(groups) > 1 else None
    series = (len(fields) > 1) + bool(split)
    if by is None or len(groups) > 2 or (split and split.unit) or series > (kind != "pie"):
        return None
    if request.limit and (by.unit or series):
        return None
    in_time = by.unit not in ("", "weekday") or bool(by.field.months)
    kind = kind or ("line" if in_time and (figure == "average" or len(fields) > 1) else "bar")
    return Drawing(planned(request, figure, first, by, request.rank), kind, fields, split and split.field)


def _is_against(request: Request) -> bool:
    """Two columns are set against each other, unless they are two series over the table's dates."""
    one, other = request.measures
    series = one.unit == other.unit and one.adds_up and other.adds_up and one.is_money == other.is_money
    return bool(request.cue("compare", "by")) and not series


def _usual_grouping(request: Request, field: Field | None, kind: str) -> Grouping | None:
    sheet, in_time = request.sheet, kind == "line" or bool(request.cue("over time"))
    rows = matching(sheet.rows, request.conditions or ())
    varied = [f for f in (sheet.category, sheet.label) if f and len({row[f.index] for row in rows}) > 1]
    periods = [f for f in sheet.fields if f.is_period]
    by_kind = not field or (field.is_money and field.adds_up) or sheet.is_roster or request.limit
    if varied and not in_time and (kind == "pie" or by_kind or not (sheet.dates or periods)):
        return Grouping(varied[0])
    if sheet.dates:
        days = {str(cell)[:10] for row in rows if (cell := row[sheet.dates[0].index])}
        summed = not field or (field.adds_up and (field.is_money or len(days) > MANY_DAYS))
        return Grouping(sheet.dates[0], "month" if summed and len({day[:7] for day in days}) > 2 else "day")
    others = [*periods, *(f for f in sheet.fields if f is not field and not request.cue("over time"))]
    return Grouping(others[0]) if others else None
