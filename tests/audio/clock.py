"""An event loop on which no real time passes, and on which threads are only pretended."""

import asyncio
import functools
import selectors


class _JumpingSelector(selectors.SelectSelector):
    def __init__(self, loop):
        super().__init__()
        self._loop = loop

    def select(self, timeout=None):
        assert timeout is not None, "nothing will ever happen again"
        self._loop.now += timeout
        assert self._loop.now < 7200, "still waiting after two hours"
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    """A job for a thread runs at once, and its result arrives after the time that it says it `spend`s."""

    def __init__(self):
        self.now = 0.0
        self._spent = 0.0
        self._free_at = {}
        super().__init__(_JumpingSelector(self))
        self._clock_resolution = 1e-6

    def time(self):
        return self.now

    def call_soon_threadsafe(self, callback, *args, context=None):
        return self.call_soon(callback, *args, context=context)

    def run_in_executor(self, executor, func, *args):
        future, self._spent = self.create_future(), 0.0
        try:
            settle = functools.partial(future.set_result, func(*args))
        except Exception as error:
            settle = functools.partial(future.set_exception, error)
        self._free_at[executor] = max(self.now, self._free_at.get(executor, 0)) + self._spent
        self.call_at(self._free_at[executor], lambda: future.cancelled() or settle())
        return future


def spend(seconds):
    asyncio.get_running_loop()._spent += seconds


def virtual(test):
    """Runs an async test on a VirtualLoop, and fails it on any error in a callback or task."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        errors = []
        with asyncio.Runner(loop_factory=VirtualLoop) as runner:
            runner.get_loop().set_exception_handler(lambda loop, context: errors.append(context))
            try:
                runner.run(test(*args, **kwargs))
            finally:
                if errors:
                    raise errors[0].get("exception") or AssertionError(errors[0])

    return run
