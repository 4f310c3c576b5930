"""The canvas from end to end: a real session on its own thread, and the real pane on this one."""

import asyncio

from PySide6.QtWidgets import QLineEdit, QWidget

from tests.support.qt import pump, until
from tests.support.session import Bench
from voicebox_desktop.app.window.canvas import CanvasControl
from voicebox_desktop.ui.canvas.pane import CanvasPane
from voicebox_desktop.ui.widgets import column


class Easel:
    """`with Easel(folder, link, loop) as easel`. A second one on the same folder is a restart."""

    def __init__(self, folder, link, loop, **host):
        self.loop = loop
        self.opened = []

        async def start():
            bench = Bench(folder, canvas=link.post, desktop=self, **host)
            return bench, bench.canvas

        self.bench, self.canvas = self.run(start())
        self.control = CanvasControl(lambda: self.canvas, self)
        self.pane = CanvasPane(link, self.control, self.bench.say)
        self.typing = QLineEdit()
        self.window = QWidget()
        self.window.setLayout(column(self.pane, self.typing, margins=(16, 16, 16, 16)))
        self.window.resize(820, 760)
        self.window.show()
        self.run(self.control.attach())

    def start(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def finish(self, future):
        until(future.done, "the session")
        pump()
        return future.result()

    def run(self, work):
        return self.finish(self.start(work))

    def call(self, tool, /, **arguments):
        return self.run(self.bench.call(tool, **arguments))

    def show(self, kind, content, title="Trial"):
        result = self.call("show", title=title, kind=kind, content=content)
        self.drawn()
        return result

    def drawn(self):
        """The view in front, once it has loaded."""
        self.run(self.canvas.pages.front.loading())
        return self.pane.front

    def script(self, source):
        """Run a script in the page in front, as its own code."""
        results = []
        self.pane.front.web.runJavaScript(source, 0, results.append)
        return until(lambda: results, "the script")[0]

    async def open(self, target):
        self.opened.append(target)
        return True

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run(self.bench.__aexit__())
        self.window.deleteLater()
        pump()
