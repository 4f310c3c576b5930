import os
import signal
import socket
from pathlib import Path

import pytest

from tests.support.desktop import Display
from voicebox_desktop.app.errors import Failure
from voicebox_desktop.app.system import libraries, preflight
from voicebox_desktop.app.system.preflight import check_display


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def display(monkeypatch):
    with Display() as display:
        monkeypatch.setenv("DISPLAY", display.name)
        monkeypatch.setattr(preflight, "CONNECT_PATIENCE", 120)
        yield display


def test_no_display_points_at_ask():
    with pytest.raises(Failure, match=r"no display.*voicebox ask"):
        check_display()


def test_a_platform_that_needs_no_display_passes(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert check_display() is None


def test_a_display_passes_until_it_stops_answering(display, monkeypatch):
    check_display()
    monkeypatch.setattr(preflight, "CONNECT_PATIENCE", 0.1)
    display.server.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(Failure, match=f"Cannot reach the display {display.name}"):
            check_display()
    finally:
        display.server.send_signal(signal.SIGCONT)


def test_a_display_that_cannot_exist_is_named(monkeypatch):
    monkeypatch.setenv("DISPLAY", "nonsense")
    with pytest.raises(Failure, match=r"nonsense.*voicebox ask"):
        check_display()


def test_a_missing_library_names_its_package(display, monkeypatch):
    monkeypatch.setitem(libraries.XCB, "libxcb-absent.so.0", "libxcb-absent0")
    with pytest.raises(Failure, match=r"apt install libxcb-absent0$"):
        check_display()


def test_wayland_needs_its_socket_but_no_xcb(monkeypatch):
    monkeypatch.setitem(libraries.XCB, "libxcb-absent.so.0", "libxcb-absent0")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-7")
    with pytest.raises(Failure, match="wayland-7"):
        check_display()
    with socket.socket(socket.AF_UNIX) as compositor:
        compositor.bind(str(Path(os.environ["XDG_RUNTIME_DIR"], "wayland-7")))
        compositor.listen()
        check_display()
