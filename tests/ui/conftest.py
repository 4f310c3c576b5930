import asyncio
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.support.qt import pump
from tests.ui.rig import Rig
from voicebox_desktop.app.errors import explain
from voicebox_desktop.ui.link import Link
from voicebox_desktop.ui.theme import theme


@pytest.fixture(scope="session")
def application():
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    return QApplication.instance() or QApplication(["voicebox", "-platform", "offscreen"])


@pytest.fixture
def qt(application, monkeypatch):
    """The styled application. An exception in a slot fails the test, and its windows are deleted after it."""
    errors = []
    monkeypatch.setattr("sys.excepthook", lambda _kind, error, _trace: errors.append(error))
    theme().choose("light")
    yield application
    for widget in application.topLevelWidgets():
        widget.deleteLater()
    pump()
    if errors:
        raise errors[0]


@pytest.fixture
def loop():
    """An event loop on a thread of its own, as in the app."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    stop = asyncio.Event()

    def run():
        with runner:
            runner.run(stop.wait())

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    yield loop
    loop.call_soon_threadsafe(stop.set)
    thread.join()


@pytest.fixture
def link(qt, loop):
    return Link(loop, explain)


@pytest.fixture
def rig(link, tmp_path):
    return Rig(link, tmp_path / "window.ini")
