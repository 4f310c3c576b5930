"""Which records are meant."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..tool import ToolError

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": lambda cell, value: str(value) in str(cell),
}


@dataclass(frozen=True)
class Condition:
    field: str
    test: str
    value: Any

    def holds(self, record: Mapping[str, Any]) -> bool:
        cell = record.get(self.field)
        if (cell is None or self.value is None) and self.test not in ("=", "!="):
            return False
        return _TESTS[self.test](comparable(cell), comparable(self.value))


def comparable(value: Any) -> Any:
    # Dictated words come in any case.
    return value.casefold() if isinstance(value, str) else value


def parse_where(where: Mapping[str, Any]) -> list[Condition]:
    """`{"route": "park", "km": {">=": 5}}`: every condition must hold."""
    conditions = []
    for field, wanted in where.items():
        tests = wanted if isinstance(wanted, Mapping) else {"=": wanted}
        if not tests or any(test not in _TESTS for test in tests):
            raise ToolError(f'where.{field} must be a value, or like {{">=": 5}} with {" ".join(_TESTS)}.')
        conditions += [Condition(field, test, value) for test, value in tests.items()]
    return conditions
