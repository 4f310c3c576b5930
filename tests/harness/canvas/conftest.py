import pytest

from tests.support.session import Bench
from voicebox_desktop.harness.canvas.events import Loaded, PagePresented


class WindowedBench(Bench):
    """Stands in for the window: each page loads at once, after making the reports in `on_load`."""

    def __init__(self, folder, **host):
        self.drawn = []
        self.on_load = []
        super().__init__(folder, canvas=self._draw, **host)

    def _draw(self, event):
        self.drawn.append(event)
        if isinstance(event, PagePresented) and event.page:
            for report in (*self.on_load, Loaded()):
                self.canvas.pages.report(event.page.id, report)

    def told(self, kind):
        return [event for event in self.drawn if isinstance(event, kind)]

    def show(self, title, content, kind="markdown"):
        return self.call("show", title=title, kind=kind, content=content)


@pytest.fixture
async def bench(tmp_path):
    async with WindowedBench(tmp_path) as bench:
        yield bench
