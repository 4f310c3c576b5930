"""One action on one collection."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...records import actions
from ...records.fields import collection_name, parse_fields
from ...records.query import Condition, parse_where
from ...records.store import Collections
from ...tool import ToolError
from ..templates import Arguments, fill
from .base import Context, Done, Primitive

_VERBS = {
    "add": "add records to",
    "query": "read",
    "show": "show on the canvas",
    "update": "change records in",
    "remove": "remove records from",
}


class Records(Primitive):
    KEYS = ("collection", "action", "values", "where", "order", "limit", "fields", "measured")
    EXAMPLE = '{"collection":"runs","action":"add","values":{"km":"{km}","date":"{today}"}}'

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        super().__init__(bounds)
        self.collection = collection_name(self.text("collection"))
        self.action = self.choice("action", _VERBS)
        self.read_only = self.action == "query"
        self.covers = {"delete"} if self.action == "remove" else set()
        if not bounds.get("fields"):
            raise ToolError(
                f"There is no collection called {self.collection}. Call create_collection first, with that "
                "name and its fields, and then create_tool again."
            )
        self.fields = parse_fields(bounds["fields"])
        self.values = self.mapping("values")
        # Read before the slots are filled, so that an argument cannot become an operator.
        self._where = parse_where(self.mapping("where"))
        self._order = self.text("order", "")
        self.measured = self.text("measured", "")
        """The figure that is kept in one unit, which the field `unit` names."""
        for name in (*self.values, *(condition.field for condition in self._where)):
            if name not in self.fields and name != "id":
                raise self.refusal(f"{self.collection} has no field {name}, only {', '.join(self.fields)}.")
        if self.action in ("update", "remove") and not self._where:
            raise self.refusal('bounds.where must say which records, such as {"id":"{id}"}.')
        if self.action == "update" and not self.values:
            raise self.refusal("bounds.values must say what to set.")

    def check_parameters(self, names: list[str]) -> None:
        if self.measured and not {self.measured, "unit"} <= {*names} & {*self.fields}:
            raise self.refusal("bounds.measured and unit must each be a parameter and a field.")
        # With no `values`, each argument goes into the field of its name, so there has to be one.
        if self.action == "add" and not self.values and not (names and set(names) <= set(self.fields)):
            raise self.refusal(f"Map the parameters to the fields {', '.join(self.fields)} in bounds.values.")

    def reach(self) -> list[str]:
        return [f"{_VERBS[self.action]} the collection {self.collection}"]

    async def run(self, context: Context, arguments: Arguments) -> Done:
        session = context.session
        collections = Collections(session.db, session.project)
        # A kept or imported tool may be new to this project.
        collection = collections.find(self.collection) or collections.create(self.collection, self.fields)
        values, where = fill(self.values, arguments), self._conditions(arguments)
        match self.action:
            case "add":
                given = {name: arguments[name] for name in self.fields if arguments.get(name) is not None}
                return Done(*actions.add(session, collection, values if self.values else given))
            case "query":
                order, limit = fill(self._order, arguments), fill(self.bounds.get("limit"), arguments)
                return Done(*actions.query(collection, where, order or "", limit))
            case "show":
                return Done(await actions.show(context.canvas, collection))
            case "update":
                return Done(*actions.update(session, collection, where, values))
            case _:
                return Done(*actions.remove(session, collection, where))

    def _conditions(self, arguments: Arguments) -> list[Condition]:
        """A query drops a condition whose argument was left out. A change must not widen that way."""
        conditions = []
        for condition in self._where:
            value = fill(condition.value, arguments)
            if value is not None or condition.value is None:
                conditions.append(replace(condition, value=value))
            elif not self.read_only:
                raise ToolError(f"This call needs a value for {condition.value}.")
        return conditions
