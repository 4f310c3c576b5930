"""A scrolling column of entries that keeps to its end and to a fixed length."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget
from shiboken6 import isValid

from ..theme import theme
from ..widgets import STRETCH, IconButton, Label, column, discard

MAX_ENTRIES = 200
NEAR_END = 8
EDGE = 12
W = TypeVar("W", bound=QWidget)


class Feed(QScrollArea):
    """`empty` stands in while there are no entries, and `footer` stays after them.

    A `pinned` entry stays last, so that its buttons do not move. Beyond the limit the oldest other goes.
    """

    def __init__(self, empty: QWidget, footer: QLayout, pinned: Callable[[QWidget], bool]) -> None:
        super().__init__()
        self._empty = empty
        self._pinned = pinned
        self._following = True
        self._entries: list[QWidget] = []
        self._column = column(spacing=10)
        self._trimmed = Label("Export the conversation to read what came before.", "small", wrap=True)
        self._trimmed.hide()
        page = QWidget()
        layout = column(
            empty, self._trimmed, self._column, footer, STRETCH, spacing=10, margins=(18, EDGE, 4, EDGE)
        )
        layout.setStretch(0, 1000)
        page.setLayout(layout)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Conversation")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Always there, so that text does not rewrap when it starts to scroll.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._fade = _Fade(self)
        self._latest = IconButton("arrow-down", "Go to the latest", self.follow)
        self._latest.setObjectName("latest")
        self._latest.setParent(self)
        self._latest.setFixedSize(32, 32)
        self._latest.hide()
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.verticalScrollBar().rangeChanged.connect(self._grown)

    def add(self, entry: W) -> W:
        self._entries = self._living()
        place = self._end()
        self._entries.insert(place, entry)
        self._column.insertWidget(place, entry)
        self._empty.hide()
        if len(self._entries) > MAX_ENTRIES:
            self._drop_oldest()
        return entry

    def newest(self, kind: type[W], test: Callable[[W], bool]) -> W | None:
        return next(
            (entry for entry in reversed(self._entries) if isinstance(entry, kind) and test(entry)), None
        )

    def last(self) -> QWidget | None:
        return self._entries[self._end() - 1] if self._end() else None

    def clear(self, keep: Callable[[QWidget], bool]) -> list[QWidget]:
        """Entries to `keep` are not deleted, but handed back to be added again."""
        kept = []
        for entry in self._living():
            self._column.removeWidget(entry)
            if keep(entry):
                kept.append(entry)
            else:
                discard(entry)
        self._entries = []
        self._trimmed.hide()
        self._empty.show()
        self.follow()
        return kept

    def make_room(self, needed: bool) -> None:
        """The footer takes the place of `empty` while it shows something."""
        self._empty.setVisible(not needed and not self._entries)

    def follow(self) -> None:
        self._following = True
        self._grown()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fade.setGeometry(self.viewport().geometry())
        self._latest.move(self.width() - 52, self.height() - 42)

    def _living(self) -> list[QWidget]:
        """A card that came from elsewhere may have deleted itself."""
        return [entry for entry in self._entries if isValid(entry)]

    def _end(self) -> int:
        return len(self._entries) - bool(self._entries and self._pinned(self._entries[-1]))

    def _drop_oldest(self) -> None:
        oldest = next(entry for entry in self._entries if not self._pinned(entry))
        if not self._following:  # hold what is being read in place
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() - oldest.height() - self._column.spacing())
        self._entries.remove(oldest)
        discard(oldest)
        self._trimmed.show()

    def _scrolled(self, value: int) -> None:
        self._following = value >= self.verticalScrollBar().maximum() - NEAR_END
        self._latest.setVisible(not self._following)

    def _grown(self) -> None:
        bar = self.verticalScrollBar()
        bar.setEnabled(bar.maximum() > 0)
        if self._following:
            bar.setValue(bar.maximum())


class _Fade(QWidget):
    """Softens the edges where entries scroll out of sight."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        solid = theme().colour("window")
        clear = QColor(solid)
        clear.setAlpha(0)
        with QPainter(self) as painter:
            for edge, inner in ((0, EDGE), (self.height(), self.height() - EDGE)):
                gradient = QLinearGradient(0, edge, 0, inner)
                gradient.setStops([(0, solid), (1, clear)])
                painter.fillRect(0, min(edge, inner), self.width(), EDGE, gradient)
