import asyncio
import json
import zlib
from base64 import b64encode
from contextlib import suppress

import psutil
import pytest

from tests.support.listener import Listener
from tests.support.waiting import eventually
from voicebox_desktop.harness.canvas import painter
from voicebox_desktop.harness.events import UserSaid
from voicebox_desktop.harness.tool import ToolError

BARS = {"mark": "bar", "encoding": {"x": {"field": "month"}, "y": {"field": "km.", "type": "quantitative"}}}
INLINE = {"values": [{"month": "May", "km.": 1}]}


def red_dot():
    def chunk(name, body):
        return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)

    header = chunk(b"IHDR", bytes([0, 0, 0, 1, 0, 0, 0, 1, 8, 2, 0, 0, 0]))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0\xff\0\0")) + chunk(b"IEND", b"")


async def test_a_chart_is_drawn_from_a_table_and_follows_it(bench):
    table = bench.workspace / "runs.csv"
    table.write_text("Runs\n\nmonth;km.\nMay;1.500,5\n")
    assert (await bench.show("Runs", BARS | {"data": {"url": "runs.csv"}}, "chart")).status == "ok"
    rendering = bench.canvas.front.rendering
    assert {"May", "1,400", "km."} <= set(rendering.text.splitlines())
    assert rendering.pictures["light"] != rendering.pictures["dark"]
    table.write_text("month;km.\nJune;3\n")
    await eventually(lambda: "June" in bench.canvas.front.rendering.text)


def studios():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] * any(word.endswith(".studio") for word in child.cmdline())
    return found


async def test_one_child_starts_on_the_request_draws_every_chart_and_then_leaves(bench, monkeypatch):
    bench.session.emit(UserSaid(1, "Plot my runs", spoken=True))
    first = await eventually(studios)
    broken = BARS | {"data": INLINE, "transform": [{"filter": "datum.a.b.c"}]}
    assert (await bench.show("Runs", broken, "chart")).status == "error"
    assert (await bench.show("Runs", BARS | {"data": INLINE}, "chart")).status == "ok"
    assert studios() == first
    monkeypatch.setattr(painter, "IDLE_SECONDS", 0)
    assert (await bench.show("Dot", "<svg><g/></svg>", "svg")).status == "ok"
    await eventually(lambda: not studios())


async def test_a_cancelled_drawing_is_not_taken_for_the_next(bench):
    paint = bench.canvas.painter.paint
    first = asyncio.create_task(paint({"chart": BARS | {"data": INLINE, "title": "First"}}))
    await eventually(studios)
    first.cancel()
    assert "Second" in (await paint({"chart": BARS | {"data": INLINE, "title": "Second"}})).text


async def test_a_date_is_the_same_day_in_every_time_zone(bench, monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    (bench.workspace / "runs.csv").write_text("day,km\n2024-01-01,3\n")
    year = {"field": "day", "timeUnit": "year", "type": "ordinal"}
    await bench.show("Runs", {"data": {"url": "runs.csv"}, "mark": "bar", "encoding": {"x": year}}, "chart")
    assert "2024" in bench.canvas.front.rendering.text.splitlines()


@pytest.mark.parametrize("field", ["Men's", 'Size in "', "*"])
async def test_any_heading_can_be_a_field(bench, field):
    data = {"values": [{"Men's": 800, 'Size in "': 800}] * 2}
    y = {"field": field, "aggregate": "count" if field == "*" else "max"}
    result = await bench.show("Shoes", {"data": data, "mark": "bar", "encoding": {"y": y}}, "chart")
    assert result.status == "ok", result.output
    wanted = {"2.0", "Count of Records"} if field == "*" else {"800", f"Max of {field}"}
    assert wanted <= set(bench.canvas.front.rendering.text.splitlines())


async def test_svg_written_for_a_web_page_is_drawn(bench):
    await bench.show("Sign", '<svg width="0" height="0"><text>20&deg; &lt; 30&deg;</text></svg>', "svg")
    assert bench.canvas.front.rendering.text == "20° < 30°"


async def test_a_chart_is_drawn_from_a_collection(bench):
    bench.canvas.sources.collections = lambda name: (["month", "km."], [["July", 5]])
    await bench.show("Runs", BARS | {"data": {"url": "runs"}}, "chart")
    assert "July" in bench.canvas.front.rendering.text


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("{oops", "not valid JSON"),
        (BARS, 'no "data"'),
        ({"data": INLINE, "mark": "pie"}, "A pie is an arc"),
        (BARS | {"data": {"values": [{"month": "May"}]}}, "no field 'km.'"),
        (BARS | {"data": {"url": "../history.db"}}, "outside the workspace"),
        (BARS | {"data": {"url": ".env"}}, "protected"),
        (BARS | {"data": INLINE, "transform": [{"filter": "datum.("}]}, "cannot be drawn"),
        (BARS | {"data": INLINE, "transform": [{"filter": "datum.a.b.c"}]}, "cannot be drawn"),
    ],
)
async def test_a_bad_chart_is_an_error_that_is_also_shown(bench, spec, cause):
    result = await bench.show("Runs", spec, "chart")
    assert result.status == "error"
    assert cause in result.output
    assert cause in bench.canvas.front.rendering.problem


async def test_a_chart_fetches_nothing_by_any_route(bench):
    with Listener() as listener:
        url = f"http://{listener.tcp}/x"
        lookup = {"lookup": "month", "from": {"data": {"url": url}, "key": "a", "fields": ["b"]}}
        for spec in (
            BARS | {"data": {"url": url}},
            {"layer": [BARS | {"data": {"url": url}}]},
            BARS | {"data": INLINE, "transform": [lookup]},
            {"data": {"values": [{"u": url}]}, "mark": "image", "encoding": {"url": {"field": "u"}}},
        ):
            assert (await bench.show("Runs", json.dumps(spec), "chart")).status == "error"
        with pytest.raises(ToolError):  # The renderer refuses too, should a reference ever get past.
            await bench.canvas.painter.paint({"chart": BARS | {"data": {"url": url}}})
        assert not listener.heard()


async def test_text_is_drawn_even_when_its_font_is_missing(bench):
    async def painted(text):
        await bench.show("Logo", f'<svg viewBox="0 0 90 30"><g font-family="Absent">{text}</g></svg>', "svg")
        return bench.canvas.front.rendering.pictures

    assert await painted('<text y="20" style="font-family: Gone">Hi</text>') != await painted("")


async def test_a_drawing_that_takes_too_long_is_given_up(bench, monkeypatch):
    monkeypatch.setattr(painter, "PAINT_SECONDS", 0.01)
    assert "took more than" in (await bench.show("Slow", "<svg><g/></svg>", "svg")).output


async def test_svg_and_markdown_load_pictures_from_the_workspace_alone(bench, tmp_path):
    for folder in (tmp_path, bench.workspace):
        (folder / "dot.png").write_bytes(red_dot())
    (bench.workspace / "link.png").symlink_to(tmp_path / "dot.png")
    nested = b64encode(f'<svg><image href="{tmp_path}/dot.png"/></svg>'.encode()).decode()

    async def painted(*addresses):
        images = "".join(f'<image width="9" height="9" href="{address}"/>' for address in addresses)
        await bench.show("Logo", f'<svg viewBox="0 0 9 9">{images}</svg>', "svg")
        return bench.canvas.front.rendering

    with Listener() as listener:
        outside = [f"http://{listener.tcp}/x.png", "../dot.png", f"{tmp_path}/dot.png", "link.png"]
        refused = await painted(*outside, f"data:image/svg+xml;base64,{nested}")
        assert len(refused.blocked) == 5
        assert refused.pictures == (await painted()).pictures != (await painted("dot.png")).pictures
        result = await bench.show("Doc", " ".join(f"![]({address})" for address in [*outside, "dot.png"]))
        assert list(bench.canvas.front.rendering.pictures) == ["dot.png"]
        assert all(address in result.output for address in outside)
        assert not listener.heard()
