"""Opens the microphone while it is wanted, notices when it fails, and cuts its sound into frames."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

import numpy as np

from .devices import Devices
from .events import AudioNotice
from .ledger import Account, Drop
from .line import Connection, Line
from .samples import FRAME, RATE, Resampler, Samples, silence
from .threads import Alarm, now

LINGER = 30.0  # open this long after use, so that the next press has what was said just before it
STALL = 2.0
OPENING_LIMIT = 10.0
MUTE = 2.5
RETRY = 2.0
CHECK_EVERY = 0.5


class Need(Enum):
    NONE = auto()
    STANDBY = auto()  # open, but nobody is listening
    LISTENING = auto()


class Microphone:
    def __init__(
        self,
        devices: Devices,
        account: Account,
        *,
        on_frame: Callable[[Samples], None],
        on_ready: Callable[[], None],
        on_failure: Callable[[], None],
        notify: Callable[[AudioNotice], None],
    ) -> None:
        self._account = account
        self._on_frame = on_frame
        self._on_ready = on_ready
        self._on_failure = on_failure
        self._notify = notify
        self._line = Line(devices, "input", on_block=self._copy, on_failure=self._fail, notify=notify)
        self._linger = Alarm(self._close)
        self._watchdog = Alarm(self._check)
        self._retry = Alarm(self._open)
        self._name = ""
        self._need = Need.NONE
        self._resample: Resampler | None = None
        self._rest = silence(0)
        self._zeros = 0
        self._told_mute = False
        self._told_failure = False
        self._suspect = False  # it stalled or went mute, so the next opening takes the default device
        account.watch(lambda: len(self._rest))

    @property
    def ready(self) -> bool:
        return self._resample is not None

    def choose(self, name: str) -> None:
        if name != self._name:
            self._name, self._suspect, self._told_failure = name, False, False
            self._close()
            if self._need is not Need.NONE:
                self._open()

    def require(self, need: Need) -> None:
        if need is self._need:
            return
        self._need, self._zeros = need, 0
        if need is Need.NONE:
            self._retry.cancel()
            self._linger.set(LINGER)
        else:
            self._linger.cancel()
            if self._line.connection is None:
                self._open()

    def insist(self) -> None:
        """Somebody is about to speak: replace a doubtful device now, and tell them if that fails."""
        self._told_failure = False
        if self._suspect or self._line.connection is None:
            self._open()

    def release(self) -> None:
        """Closes without lingering, unless it is still needed."""
        if self._need is Need.NONE:
            self._close()

    async def close(self) -> None:
        self._need = Need.NONE
        self._close()
        await self._line.shut_down()

    def _open(self) -> None:
        self._close()
        self._line.open("" if self._suspect else self._name)
        self._suspect = self._told_mute = False
        self._watchdog.set(CHECK_EVERY)

    def _close(self) -> None:
        for alarm in (self._linger, self._watchdog, self._retry):
            alarm.cancel()
        self._line.close()
        self._account.drop(len(self._rest), Drop.IDLE)
        self._rest, self._zeros = silence(0), 0
        if self._resample:
            self._resample = None
            self._on_ready()

    def _copy(self, connection: Connection, block: Samples, overflowed: bool) -> None:
        connection.post(partial(self._receive, connection, block.copy(), overflowed))

    def _receive(self, connection: Connection, block: Samples, overflowed: bool) -> None:
        if connection is not self._line.connection:
            return
        if self._resample is None:
            self._resample, self._told_failure = Resampler(connection.rate), False
            self._on_ready()
        elif overflowed and self._need is Need.LISTENING:
            self._account.lost = True  # the device does not say how much
        mono = block[:, 0] if block.shape[1] == 1 else block.mean(axis=1)
        samples = self._resample(mono)
        self._account.received += len(samples)
        self._rest = np.concatenate([self._rest, samples])
        if self._need is Need.LISTENING:
            self._notice_mute(len(samples), sounding=bool(mono.any()))
        while len(self._rest) >= FRAME:
            frame, self._rest = self._rest[:FRAME], self._rest[FRAME:]
            self._on_frame(frame)

    def _notice_mute(self, count: int, *, sounding: bool) -> None:
        self._zeros = 0 if sounding else self._zeros + count
        self._suspect = self._zeros >= MUTE * RATE
        if self._suspect and not self._told_mute:
            self._told_mute = True
            text = (
                "The microphone gives only silence. Check that it is not muted and that Voicebox may use it."
            )
            self._notify(AudioNotice("microphone_silent", text))

    def _check(self) -> None:
        connection = self._line.connection
        if connection and now() - connection.active_at < (STALL if connection.opened else OPENING_LIMIT):
            self._watchdog.set(CHECK_EVERY)
        else:
            self._suspect = self._need is not Need.NONE
            self._fail("The microphone stopped sending sound.")

    def _fail(self, reason: str) -> None:
        self._close()
        if self._need is Need.NONE:
            return
        self._retry.set(RETRY)
        if not self._told_failure:
            self._told_failure = True
            self._notify(AudioNotice("no_microphone", f"{reason} You can still type."))
        self._on_failure()
