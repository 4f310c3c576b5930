"""How soon the canvas draws, and the longest that it holds up the window, beside stock Qt widgets.

Run `python -m benchmarks.canvas`. It draws on a private Xvfb screen.
"""

import argparse
import asyncio
import os
import statistics
import tempfile
import threading
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QTextBrowser

from tests.support.canvas import Easel
from tests.support.desktop import Display
from voicebox_desktop.app.errors import explain
from voicebox_desktop.app.system.interpreter import shorten_pauses
from voicebox_desktop.ui.link import Link
from voicebox_desktop.ui.window import create_application

SECTION = (
    "## Day {0}\n\nA walk with **one** sight.\n\n- Alfama\n- Castle\n\n| a | b |\n|-|-|\n| {0} | 2 |\n\n"
)
SCROLL_STEPS = 50


def markdown(sections, salt):
    return "".join(SECTION.format(number + salt) for number in range(sections))


def page(salt):
    return f"<h1>Tip {salt}</h1><input value=40><script>document.title = 'ready'</script>"


def table(rows):
    lines = (f"{n};item {n * 7919 % rows};{n % 997},{n % 89};2024-01-{n % 28 + 1:02}" for n in range(rows))
    return "id;name;price;day\n" + "\n".join(lines)


def timed(start):
    """Run Qt's loop until the condition from `start` holds. Gives the time and the longest stall, in ms."""
    loop, ticks, done = QEventLoop(), [time.perf_counter()], start()

    def tick():
        ticks.append(time.perf_counter())
        if done():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return 1000 * (ticks[-1] - ticks[0]), 1000 * max(b - a for a, b in pairwise(ticks))


def show(easel, kind, content, whole=lambda view: True):
    async def shown():
        result = await easel.bench.call("show", title=kind, kind=kind, content=content)
        assert result.status == "ok", result.output
        await easel.canvas.pages.front.loading()

    def start():
        call = easel.start(shown())
        return lambda: call.done() and not call.result() and whole(easel.pane.front) and painted(easel.pane)

    return timed(start)


def painted(widget):
    widget.repaint()
    return True


def ends_with(words):
    return lambda view: words in view.editor.document().lastBlock().text()


def stock_markdown(browser, text):
    def start():
        browser.setMarkdown(text)
        return lambda: painted(browser)

    return timed(start)


def stock_page(html):
    from PySide6.QtWebEngineWidgets import QWebEngineView

    view, loaded = QWebEngineView(), []

    def start():
        view.loadFinished.connect(loaded.append)
        view.setHtml(html)
        view.show()
        return lambda: loaded

    figures = timed(start)
    view.close()
    return figures


def sort(view):
    first = view.table.model().rows

    def start():
        view.header.setSortIndicator(1, Qt.SortOrder.DescendingOrder)
        return lambda: view.table.model().rows is not first

    return timed(start)


def scroll(view):
    bar = view.table.verticalScrollBar()
    places = [bar.maximum() * step // SCROLL_STEPS for step in range(SCROLL_STEPS)]

    def step():
        bar.setValue(places.pop())
        return painted(view.table.viewport()) and not places

    took, stall = timed(lambda: step)
    return took / SCROLL_STEPS, stall


def report(name, runs, stock=()):
    took, stall = statistics.median(run[0] for run in runs), max(run[1] for run in runs)
    ratio = f"{took / statistics.median(run[0] for run in stock):.1f}x" if stock else ""
    print(f"{name:<34}{took:>10.0f}{stall:>15.0f}{ratio:>10}", flush=True)


def measure(easel, runs, rows):
    print(f"{'':<34}{'median ms':>10}{'worst stall ms':>15}{'of stock':>10}")
    browser = QTextBrowser()
    browser.resize(easel.pane.size())
    browser.show()
    report("first Markdown", [show(easel, "markdown", markdown(10, -1))])
    texts = [markdown(10, salt) for salt in range(runs)]
    pairs = [(show(easel, "markdown", text), stock_markdown(browser, text)) for text in texts]
    report("Markdown", *zip(*pairs, strict=True))
    browser.close()
    report(
        "Markdown, 500 sections, whole", [show(easel, "markdown", markdown(500, 0) + "end", ends_with("end"))]
    )
    code = Path(argparse.__file__).read_text("utf-8") + "# end"
    report("code, 2,600 lines, whole", [show(easel, "code", code, ends_with("# end"))])
    report(f"table, {rows:,} rows", [show(easel, "table", table(rows))])
    report("  sorting it", [sort(easel.pane.front)])
    report("  scrolling it, each frame", [scroll(easel.pane.front)])
    chart = {"data": {"values": [{"a": 1}]}, "mark": "bar", "encoding": {"x": {"field": "a"}}}
    report("chart", [show(easel, "chart", chart)])
    report("first HTML, starting the engine", [show(easel, "html", page(-1))])
    pairs = [(show(easel, "html", page(salt)), stock_page(page(salt))) for salt in range(runs)]
    report("HTML", *zip(*pairs, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--rows", type=int, default=100_000)
    args = parser.parse_args()
    with Display() as display, tempfile.TemporaryDirectory() as folder:
        os.environ.update(display.env)
        application = create_application("voicebox-benchmark", "light")
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        with Easel(Path(folder), Link(loop, explain), loop) as easel:
            shorten_pauses()  # as the app does
            measure(easel, args.runs, args.rows)
        application.shutdown()  # Before its screen goes.


if __name__ == "__main__":
    main()
