"""Runs the page on standard input, in a process of its own because the engine's flags are read once.

"canvas" uses the canvas as it is, and "open" a plain web view, as the control.
"""

import asyncio
import os
import sys
import threading
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QApplication

from tests.support.canvas import Easel
from tests.support.qt import until
from voicebox_desktop.app.errors import explain
from voicebox_desktop.ui.link import Link


def in_canvas(html):
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    easel = Easel(Path(sys.argv[2]), Link(loop, explain), loop)
    easel.show("html", html)
    until(lambda: easel.script("window.tried"))
    print(easel.script("location.protocol + window.stolen"), *easel.pane.front.problems, sep="\n", flush=True)


def in_open_view(html):
    view = QWebEngineView()
    view.setHtml(html, QUrl("http://127.0.0.1/"))
    QApplication.exec()


if __name__ == "__main__":
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(["page", "-platform", "offscreen"])
    {"canvas": in_canvas, "open": in_open_view}[sys.argv[1]](sys.stdin.read())
    os._exit(0)
