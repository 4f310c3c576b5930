"""A connection to one device that can be opened and closed without blocking the asyncio thread."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .devices import DeviceError, Devices, Kind, Stream
from .events import AudioNotice
from .samples import Samples
from .threads import Worker, now


@dataclass
class Connection:
    """One attempt to open a device. Whatever comes from an earlier one is stale."""

    loop: asyncio.AbstractEventLoop
    active_at: float  # of the last callback, or of the opening
    stream: Stream | None = None
    rate: int = 0
    opened: bool = False

    def post(self, callback: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self.loop.call_soon_threadsafe(callback)


class Line:
    def __init__(
        self,
        devices: Devices,
        kind: Kind,
        *,
        on_block: Callable[[Connection, Samples, bool], None],
        on_open: Callable[[], None] = lambda: None,
        on_failure: Callable[[str], None],
        notify: Callable[[AudioNotice], None],
    ) -> None:
        self._devices = devices
        self._kind: Kind = kind
        self._on_block = on_block  # on the device's thread
        self._on_open = on_open
        self._on_failure = on_failure
        self._notify = notify
        self._worker = Worker(kind)
        self._refusal = ""
        self.connection: Connection | None = None

    def open(self, name: str) -> None:
        """Falls back to the default device if the named one refuses."""
        self.close()
        connection = self.connection = Connection(asyncio.get_running_loop(), now())
        opening = self._worker.run(partial(self._connect, connection, name))
        opening.add_done_callback(partial(self._connected, connection))

    def close(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            self._worker.run(partial(self._disconnect, connection))

    async def shut_down(self) -> None:
        self.close()
        await self._worker.close()

    def _connect(self, connection: Connection, name: str) -> str:
        def relay(block: Samples, glitch: bool) -> None:
            connection.active_at = connection.loop.time()
            self._on_block(connection, block, glitch)

        refusal = ""
        try:
            connection.stream = self._devices.open(self._kind, name, relay)
        except DeviceError as error:
            if not name:
                raise
            refusal = str(error)
            connection.stream = self._devices.open(self._kind, "", relay)
        connection.rate = connection.stream.rate
        connection.stream.start()
        return refusal

    @staticmethod
    def _disconnect(connection: Connection) -> None:
        if connection.stream:
            connection.stream.close()

    def _connected(self, connection: Connection, opening: asyncio.Future[str]) -> None:
        error = opening.exception()
        if connection is not self.connection:
            return
        if error:
            self.close()
            self._on_failure(str(error))
            return
        connection.opened, connection.active_at = True, now()
        refusal = opening.result()
        if refusal and refusal != self._refusal:
            self._notify(AudioNotice("default_device", f"{refusal} Using the default instead."))
        self._refusal = refusal
        self._on_open()
