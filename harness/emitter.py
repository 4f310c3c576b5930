"""Telling listeners of events, so that a fault in one reaches neither the rest nor the teller."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar, overload

E = TypeVar("E")
Kind = TypeVar("Kind")

logger = logging.getLogger(__name__)


class Emitter(Generic[E]):
    """Listeners are called at once, in the order in which they were added."""

    def __init__(self, *listeners: Callable[[E], object]) -> None:
        self._kinds: dict[Callable[[Any], object], tuple[type, ...]] = dict.fromkeys(listeners, ())

    @overload
    def add(self, listener: Callable[[E], object]) -> None: ...

    @overload
    def add(self, listener: Callable[[Kind], object], kind: type[Kind], /, *more: type[Kind]) -> None: ...

    def add(self, listener: Callable[[Any], object], *kinds: type) -> None:
        """It is told of events of these kinds, or with none named, of all."""
        self._kinds[listener] = kinds

    append = add

    def remove(self, listener: Callable[[Any], object]) -> None:
        del self._kinds[listener]

    @contextmanager
    def listening(self, listener: Callable[[E], object]) -> Iterator[None]:
        self.add(listener)
        try:
            yield
        finally:
            self.remove(listener)

    def emit(self, event: E) -> None:
        for listener, kinds in tuple(self._kinds.items()):
            if not kinds or isinstance(event, kinds):
                try:
                    listener(event)
                except Exception:
                    logger.exception("A listener failed on %s", type(event).__name__)
