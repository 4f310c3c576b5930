"""A scrolling column of entries that keeps to its end and to a fixed length."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from ..widgets import STRETCH, IconButton, Label, column, discard

MAX_ENTRIES = 200
NEAR_END = 8
W = TypeVar("W", bound=QWidget)


class Feed(QScrollArea):
    """`empty` stands in while there are no entries, and `footer` stays after them.

    Beyond the limit the oldest entry goes, unless it is `pinned`.
    """

    def __init__(self, empty: QWidget, footer: QLayout, pinned: Callable[[QWidget], bool]) -> None:
        super().__init__()
        self._empty = empty
        self._pinned = pinned
        self._following = True
        self._entries = column(spacing=10)
        self._trimmed = Label("Export the conversation to read what came before.", "small", wrap=True)
        self._trimmed.hide()
        page = QWidget()
        layout = column(
            empty, self._trimmed, self._entries, footer, STRETCH, spacing=10, margins=(22, 6, 6, 10)
        )
        layout.setStretch(0, 1000)
        page.setLayout(layout)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setAccessibleName("Conversation")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Always there, so that text does not rewrap when it starts to scroll.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._latest = IconButton("arrow-down", "Go to the latest", self.follow)
        self._latest.setObjectName("latest")
        self._latest.setParent(self)
        self._latest.setFixedSize(32, 32)
        self._latest.hide()
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.verticalScrollBar().rangeChanged.connect(self._grown)

    def add(self, entry: W) -> W:
        self._entries.addWidget(entry)
        self._empty.hide()
        if self._entries.count() > MAX_ENTRIES:
            self._remove(next(old for old in self._all() if not self._pinned(old)))
            self._trimmed.show()
        return entry

    def newest(self, kind: type[W], test: Callable[[W], bool]) -> W | None:
        return next(
            (entry for entry in self._all(newest_first=True) if isinstance(entry, kind) and test(entry)), None
        )

    def last(self) -> QWidget | None:
        return next(self._all(newest_first=True), None)

    def clear(self, keep: Callable[[QWidget], bool]) -> list[QWidget]:
        """Entries to `keep` are not deleted, but handed back to be added again."""
        kept = []
        for entry in list(self._all()):
            if keep(entry):
                self._entries.removeWidget(entry)
                kept.append(entry)
            else:
                self._remove(entry)
        self._trimmed.hide()
        self._empty.show()
        self.follow()
        return kept

    def make_room(self, needed: bool) -> None:
        """The footer takes the place of `empty` while it shows something."""
        self._empty.setVisible(not needed and not self._entries.count())

    def follow(self) -> None:
        self._following = True
        self._grown()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._latest.move(self.width() - 52, self.height() - 42)

    def _all(self, *, newest_first: bool = False) -> Iterator[QWidget]:
        places = range(self._entries.count())
        for place in reversed(places) if newest_first else places:
            if (item := self._entries.itemAt(place)) and (entry := item.widget()):
                yield entry

    def _remove(self, entry: QWidget) -> None:
        bar = self.verticalScrollBar()
        if not self._following:  # hold what is being read in place
            bar.setValue(bar.value() - entry.height() - self._entries.spacing())
        self._entries.removeWidget(entry)
        discard(entry)

    def _scrolled(self, value: int) -> None:
        self._following = value >= self.verticalScrollBar().maximum() - NEAR_END
        self._latest.setVisible(not self._following)

    def _grown(self) -> None:
        bar = self.verticalScrollBar()
        bar.setEnabled(bar.maximum() > 0)
        if self._following:
            bar.setValue(bar.maximum())
