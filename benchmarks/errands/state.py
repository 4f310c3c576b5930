"""All that a person can find in a project, and what differs between two looks at it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import vl_convert

from benchmarks.errands.project import Opened
from voicebox_desktop.harness.canvas.charts import render_chart
from voicebox_desktop.harness.canvas.events import Rendering
from voicebox_desktop.harness.records.store import Collections
from voicebox_desktop.harness.store.facts import Facts
from voicebox_desktop.harness.store.timers import Timers
from voicebox_desktop.harness.tool import ToolError

OWN_FOLDER = ".voicebox"
STORES = ("files", "timers", "facts", "collections", "tools")

Place = tuple[str, str]
"""One of `STORES`, and a name in it."""


@dataclass(frozen=True)
class Shown:
    """The artefact in front."""

    kind: str
    text: str = ""
    marks: frozenset[str] = frozenset()
    series: tuple[list[float], ...] = ()
    """For each way to read a chart as labels and heights, the heights."""


@dataclass(frozen=True)
class State:
    files: Mapping[str, str] = field(default_factory=dict)
    timers: Mapping[str, tuple[str, float]] = field(default_factory=dict)
    """What each is about, and when it is due."""
    facts: Mapping[str, str] = field(default_factory=dict)
    collections: Mapping[str, list[dict[str, Any]]] = field(default_factory=dict)
    tools: Mapping[str, str] = field(default_factory=dict)
    shown: Shown | None = None

    def changed_since(self, before: "State") -> set[Place]:
        pairs = {store: (getattr(before, store), getattr(self, store)) for store in STORES}
        return {
            (store, name)
            for store, (old, new) in pairs.items()
            for name in old.keys() | new.keys()
            if old.get(name) != new.get(name)
        }


async def look(opened: Opened) -> State:
    db, project = opened.session.db, opened.session.project
    collections = Collections(db, project)
    files = {path.relative_to(project.folder).as_posix(): path for path in project.folder.rglob("*")}
    return State(
        {
            name: path.read_text("utf-8", "replace") if path.is_file() else ""
            for name, path in files.items()
            if not name.startswith(OWN_FOLDER) and (path.is_file() or not any(path.iterdir()))
        },
        {str(timer.id): (timer.text, timer.due) for timer in Timers(db).pending()},
        {fact.text: fact.text for fact in Facts(db, project).newest()},
        {name: collections.named(name).records() for name in collections.names()},
        {tool.name: tool.hash for tool in opened.tools.tools() if tool.scope},
        await _in_front(opened),
    )


async def _in_front(opened: Opened) -> Shown | None:
    canvas = opened.canvas
    for artefact in canvas.store.newest(1):
        kind, content = canvas.store.version(artefact.card.id, artefact.card.versions[-1])
        if kind != "chart":
            return Shown(kind, content.decode(errors="replace"))
        plotter = _Plotter()
        try:
            await render_chart(content, artefact.name, canvas.sources, plotter)
        except (ToolError, ValueError):
            return None
        return plotter.shown
    return None


class _Plotter:
    """Takes the painter's place, to read what a chart draws however its specification gets there."""

    shown: Shown | None = None

    async def paint(self, job: dict[str, Any]) -> Rendering:
        self.shown = plotted(job["chart"])
        return Rendering()


def plotted(spec: dict[str, Any]) -> Shown:
    marks = list(_marks(vl_convert.vegalite_to_scenegraph(spec, allowed_base_urls=[])["scenegraph"]))
    totals: dict[tuple[str, str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for mark in marks:
        for item in mark["items"]:
            cells = dict(cell.rpartition(": ")[::2] for cell in item.get("description", "").split("; "))
            for height, value in _numeric(cells):
                for label in cells.keys() - {height}:
                    totals[mark["marktype"], label, height][cells[label]] += value
    series = tuple(sorted(heights.values()) for heights in totals.values())
    return Shown("chart", marks=frozenset(mark["marktype"] for mark in marks), series=series)


def _marks(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if node.get("role") == "mark":
        yield node
    for child in node.get("items", ()):
        yield from _marks(child)


def _numeric(cells: Mapping[str, str]) -> Iterator[tuple[str, float]]:
    for name, text in cells.items():
        try:
            yield name, float(text.replace(",", "").replace("−", "-").strip("$£€"))
        except ValueError:
            continue
