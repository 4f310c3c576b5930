import json

import pytest

from benchmarks.errands.state import plotted
from voicebox_desktop.harness.canvas.charts import render_chart
from voicebox_desktop.harness.canvas.events import Rendering


class Tracing:
    """In the painter's place, it keeps the marks that Vega makes of a chart."""

    async def paint(self, job):
        self.shown = plotted(job["chart"])
        return Rendering()

    def warm(self):
        pass


@pytest.fixture
def painter(desk, monkeypatch):
    monkeypatch.setattr(desk.canvas, "painter", Tracing())
    return desk.canvas.painter


@pytest.mark.parametrize(
    ("said", "mark", "heights"),
    [
        (["Make a chart of my spending by month"], "rect", [46.5, 85.5, 940]),
        (["chart my spending"], "rect", [12, 60, 100, 900]),
        (["Graph my spending on groceries each month.", "a line"], "line", [25.5, 34.5, 40]),
        (["I'd like a pie chart of revenue by region."], "arc", [150, 150, 300]),
        (["Make a bar chart of revenue by region", "a pie", "by rep", "units"], "arc", [11, 22]),
        (["plot my spending by shop", "without rent", "March"], "rect", [12, 34.5]),
        (["chart the number of orders by region"], "rect", [1, 1, 2]),
        (["bar chart of the top two categories by spending"], "rect", [100, 900]),
        (["graph average salary by department"], "rect", [55000, 76500]),
        (["chart revenue by product and month"], "rect", [250, 350]),
        (["plot salary against age"], "symbol", [55000, 72000, 81000]),
        (["histogram of ages"], "rect", [1, 1, 1]),
    ],
)
async def test_a_chart_plots_the_right_figures(desk, painter, said, mark, heights):
    assert "Here is a" in await desk.ask(*said, tool="chart_table")
    assert mark in painter.shown.marks
    assert heights in painter.shown.series


async def test_a_chart_follows_its_collection(desk, painter):
    desk.track("runs", {"km": "number"}, (1, 5), (0, 3))
    await desk.ask("Chart my runs", tool="chart_table")
    desk.track("runs", {"km": "number"}, (0, 4))
    card = desk.canvas.store.last_viewed().card
    await render_chart(desk.canvas.store.version(card.id, 1)[1], "chart", desk.canvas.sources, painter)
    assert [5, 7] in painter.shown.series


async def test_headings_and_cells_stay_text(desk, painter):
    desk.write({"odd.csv": 'it\'s [a.b],Amount\n"x\'] + ""y",2\nz\\,3\n'})
    await desk.ask("chart the odd table", tool="chart_table")
    assert [2, 3] in painter.shown.series


async def test_a_pie_of_amounts_below_zero_is_refused(desk, painter):
    desk.write({"moves.csv": "Town,Change\nHull,5\nYork,-3\n"})
    assert "can't show amounts below zero" in await desk.ask("pie of change by town", tool="chart_table")


async def test_other_pictures_are_left_to_a_model(desk):
    for words in ("Show the chart", "Plot the sine function", "chart my spending against inflation"):
        assert await desk.read(words, "chart_table") is None, words


async def test_it_is_really_drawn(desk):
    said = await desk.ask("Make a chart of my spending by month", tool="chart_table")
    assert said.startswith("Here is a bar chart of spending by month, from the spending table.")
    card = desk.canvas.store.last_viewed().card
    assert json.loads(desk.canvas.store.version(card.id, 1)[1])["data"] == {"url": "spending.csv"}
