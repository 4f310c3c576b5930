"""One running app for each data folder, and the file by which others find its door."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from ..paths import Paths
from ..private_file import write_private
from .client import NotRunning, request

_STARTUP_SECONDS = 20


@contextmanager
def sole_instance(paths: Paths) -> Iterator[bool]:
    """Yields whether this process is the app. If another one is, that one has answered."""
    lock = FileLock(paths.data / "app.lock")
    deadline = time.monotonic() + _STARTUP_SECONDS
    while True:
        try:
            lock.acquire(timeout=0.1)
            break
        except Timeout:
            if _answers(paths, deadline):
                yield False
                return
    try:
        paths.runtime.unlink(missing_ok=True)
        yield True
    finally:
        paths.runtime.unlink(missing_ok=True)
        lock.release()


def publish_door(paths: Paths, port: int, token: str) -> None:
    write_private(paths.runtime, json.dumps({"port": port, "token": token, "pid": os.getpid()}).encode())


def _answers(paths: Paths, deadline: float) -> bool:
    """The holder of the lock may still be starting, or already leaving."""
    try:
        request(paths.runtime, "GET", "/api/status")
    except NotRunning:
        if time.monotonic() > deadline:
            raise
        return False
    return True
