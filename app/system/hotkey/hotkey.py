import logging
import os
import socket
import sys
import threading
from collections.abc import Callable

from ...settings.chord import Chord
from .backend import Listening, Stopped, Unavailable

STOP_PATIENCE = 2.0

log = logging.getLogger(__name__)


class Hotkey:
    """Calls back from its own thread: one press and one release for each hold. Never raises."""

    def __init__(
        self,
        chord: str,
        on_press: Callable[[], object],
        on_release: Callable[[], object],
        on_problem: Callable[[str], object],
    ) -> None:
        self.settled = threading.Event()  # set once the key is heard, or the problem has been reported
        self._chord = chord
        self._on_press = on_press
        self._on_release = on_release
        self._on_problem = on_problem
        self._held = False
        self._running: tuple[threading.Thread, socket.socket] | None = None

    def start(self) -> None:
        self.stop()
        self.settled.clear()
        ours, theirs = socket.socketpair()
        thread = threading.Thread(target=self._run, args=(theirs,), name="hotkey", daemon=True)
        self._running = thread, ours
        thread.start()

    def stop(self) -> None:
        """Give the key back, so that another Hotkey can take it at once."""
        if self._running is None:
            return
        (thread, ours), self._running = self._running, None
        ours.close()
        if thread is not threading.current_thread():
            thread.join(STOP_PATIENCE)

    def _run(self, stop: socket.socket) -> None:
        try:
            _listen(Chord.parse(self._chord), Listening(self.settled.set, self._set_held, stop))
        except Stopped:
            pass
        except (Unavailable, ValueError) as error:
            self._report(str(error))
        except Exception as error:
            log.exception("The hotkey's backend failed")
            self._report(f"{type(error).__name__}: {error}")
        finally:
            stop.close()
            self._set_held(False)
            self.settled.set()

    def _set_held(self, held: bool) -> None:
        if held != self._held:
            self._held = held
            try:
                (self._on_press if held else self._on_release)()
            except Exception:
                log.exception("A hotkey callback failed")

    def _report(self, reason: str) -> None:
        from ..launcher import command_line

        self._on_problem(
            f"The hotkey {self._chord} does not work: {reason}. "
            f"In your desktop's keyboard settings, bind a key to: {command_line('ctl', 'toggle')}"
        )


def _listen(chord: Chord, listening: Listening) -> None:
    if sys.platform != "linux":
        from .hook import listen
    elif os.environ.get("WAYLAND_DISPLAY"):  # an X11 grab there hears only while an X11 window has focus
        from .portal import listen
    else:
        from .x11 import listen
    listen(chord, listening)
