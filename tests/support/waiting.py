"""Waiting for conditions that have no event. Each helper returns the condition's first truthy value."""

import asyncio
import time

PATIENCE = 60.0  # generous, because a loaded machine must not fail a test
INTERVAL = 0.02


def _attempts(condition, timeout, what):
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        yield condition()
    yield condition()
    raise AssertionError(f"waited {timeout:g} s in vain for {what or condition}")


def wait_until(condition, timeout=PATIENCE, what=""):
    attempts = _attempts(condition, timeout, what)
    while not (value := next(attempts)):
        time.sleep(INTERVAL)
    return value


async def eventually(condition, timeout=PATIENCE, what=""):
    attempts = _attempts(condition, timeout, what)
    while not (value := next(attempts)):
        await asyncio.sleep(INTERVAL)
    return value
