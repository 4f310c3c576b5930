"""What to work out from a table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from ..phrases.days import WEEKDAYS
from ..phrases.periods import day_name, month_name
from ..tool import ToolError
from . import wording
from .conditions import Among, Compared, Condition, Within, matching
from .request import Grouping, Request
from .sheet import Field, Row, Sheet
from .vocabulary import SIZES

PERIODS = "period"
"""As a grouping's unit: each of the periods that were named."""


@dataclass(frozen=True)
class Plan:
    sheet: Sheet
    figure: str
    """total, average, median, share, count, highest, lowest, latest, earliest or list."""
    field: Field | None
    by: Grouping | None
    conditions: Sequence[Condition]
    pick: str = ""
    """Of the groups: "highest", "lowest" or "average"."""
    limit: int = 0
    flow: str = ""
    """"spending" or "income", where a column holds both and only one is meant."""
    implied: Sequence[Condition] = ()
    """What keeps the rows of that flow."""
    factor: float = 1
    """Takes the minus off spending, or converts to `unit`."""
    unit: str = ""

    @property
    def is_arithmetic(self) -> bool:
        return self.figure not in ("count", "latest", "earliest", "list") and self.field is not None

    @property
    def scope(self) -> str:
        """The conditions in words, after a space."""
        said = [c for c in self.conditions if not self.compares(c)]
        ordered = sorted(said, key=lambda condition: (isinstance(condition, Within), condition.negated))
        return "".join(f" {condition.phrase()}" for condition in ordered)

    @property
    def subject(self) -> str:
        return self.flow or (wording.subject(self.field) if self.field else "entries")

    @property
    def measured(self) -> str:
        """Such as "total distance"."""
        if not self.is_arithmetic:
            return "number of entries"
        return f"{self.figure.replace('share', 'total')} {self.subject}".replace("total total", "total")

    @property
    def grouping(self) -> str:
        return self.by.unit or wording.heading(self.by.field) if self.by else ""

    def compares(self, condition: Condition) -> bool:
        """Whether the groups are just what the condition names."""
        if not self.by or condition.field is not self.by.field or condition.negated:
            return False
        return self.by.unit == PERIODS or (isinstance(condition, Among) and not self.pick)

    def rows(self) -> Sequence[Row]:
        return matching(self.sheet.rows, [*self.conditions, *self.implied])

    def numbers(self, rows: Sequence[Row]) -> list[float]:
        cells = (row[self.field.index] for row in rows) if self.field else ()
        return [cell * self.factor for cell in cells if isinstance(cell, int | float)]

    def groups(self, rows: Sequence[Row]) -> dict[str, list[Row]]:
        """By name: in order of time, or else as they first appear."""
        assert self.by
        field, unit = self.by
        if unit == PERIODS:
            within = next(c for c in self.conditions if isinstance(c, Within) and self.compares(c))
            alone = (replace(within, periods=(period,), explicit=False) for period in within.periods)
            return {one.phrase().removeprefix("in "): list(matching(rows, [one])) for one in alone}
        found = defaultdict(list)
        for row in sorted(rows, key=lambda row: str(row[field.index])) if unit else rows:
            if (cell := row[field.index]) is None:
                found[f"no {wording.heading(field)}"].append(row)
            elif unit:
                found[_time_name(date.fromisoformat(str(cell)[:10]), unit)].append(row)
            else:
                found[wording.cell(field.spellings[cell], field)].append(row)
        return dict(found)


def planned(
    request: Request, figure: str, field: Field | None, by: Grouping | None = None, pick: str = ""
) -> Plan:
    """Raises `ToolError` if it would rest on a column that could not be read."""
    sheet, money = request.sheet, field if field and field.is_measure else request.measure
    plan = Plan(sheet, figure, field, by, request.conditions or (), pick, request.limit)
    used = [*(c.field for c in plan.conditions), by and by.field, field if plan.is_arithmetic else None]
    for column in used + [*sheet.dates[:1]] * (figure in ("latest", "earliest")):
        if column and column.unread:
            raise ToolError(f"I can't work that out from {sheet.title}. {' '.join(column.notes)}")
    if money and money.is_money and money.adds_up:
        return _directed(plan, money, request.flow)
    wanted = next((m.unit for m in request.terms if m.unit in SIZES and not m.tags), "")
    if field and wanted and field.usual_unit in SIZES:
        return replace(plan, factor=SIZES[field.usual_unit] / SIZES[wanted], unit=wanted)
    return plan


def _directed(plan: Plan, money: Field, flow: str) -> Plan:
    """A statement holds what came in as well as what went out, and a sum of both answers neither question."""
    sheet = plan.sheet
    if sheet.spending_is_negative(money):
        rows = matching(sheet.rows, [c for c in plan.conditions if c.field is not money])
        amounts = replace(plan, field=money).numbers(rows)
        bounds = [
            n for c in plan.conditions if isinstance(c, Compared) and c.field is money for _, n in c.bounds
        ]
        if not flow and amounts and max(amounts) <= 0 < min(bounds, default=1):
            flow = "spending"
        sign = -1 if flow == "spending" else 1
        signed = [
            replace(c, sign=sign) if isinstance(c, Compared) and c.field is money else c
            for c in plan.conditions
        ]
        implied = [Compared(money, ((">", 0),), sign=sign)] * bool(flow)
        return replace(
            plan, flow=flow, conditions=signed, implied=implied, factor=sign if plan.field is money else 1
        )
    named = {value for c in plan.conditions if isinstance(c, Among) and not c.negated for value in c.values}
    if flow and (marks := sheet.income_marks) and named.isdisjoint(marks[1]):
        return replace(plan, flow=flow, implied=[Among(*marks, negated=flow == "spending")])
    both = sheet.about(["spending"]), sheet.about(["income"])
    if flow and money in both and all(both) and both[0] is not both[1]:
        return replace(plan, implied=[Compared(money, (("!=", 0),))])  # Each has a column of its own.
    return replace(plan, flow=flow) if money.is_any_money else plan


def _time_name(day: date, unit: str) -> str:
    return {
        "day": day_name(day),
        "weekday": WEEKDAYS[day.weekday()].capitalize(),
        "week": f"the week of {day_name(day - timedelta(day.weekday()))}",
        "month": month_name(day),
        "quarter": f"Q{(day.month + 2) // 3} {day.year}",
        "year": str(day.year),
    }[unit]
