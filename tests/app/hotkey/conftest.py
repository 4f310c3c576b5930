import queue

import pytest

from tests.support.waiting import PATIENCE
from voicebox_desktop.app.system.hotkey import Hotkey, hotkey


class Heard:
    """A started Hotkey, and what it has called back with."""

    def __init__(self, chord):
        self._calls = queue.SimpleQueue()
        put = self._calls.put
        self.hotkey = Hotkey(chord, lambda: put("press"), lambda: put("release"), put)
        self.hotkey.start()

    def next(self):
        return self._calls.get(timeout=PATIENCE)

    def rest(self):
        self.hotkey.stop()
        return [self.next() for _ in range(self._calls.qsize())]


@pytest.fixture
def listen(monkeypatch):
    monkeypatch.setattr(hotkey, "STOP_PATIENCE", PATIENCE)
    started = []

    def start(chord="Ctrl+Alt+Space", settle=True):
        started.append(heard := Heard(chord))
        assert not settle or heard.hotkey.settled.wait(PATIENCE)
        return heard

    yield start
    for heard in started:
        heard.hotkey.stop()
