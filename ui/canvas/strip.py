"""The row of cards under the canvas."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QScrollArea, QWidget

from ...harness.canvas.events import Card, Kind
from ..theme import icon, theme
from ..widgets import STRETCH, discard, row, tooltip

CARD_SIZE = QSize(172, 56)


@dataclass(frozen=True)
class Look:
    name: str
    icon: str


LOOKS: dict[Kind, Look] = {
    "markdown": Look("Document", "text-box-outline"),
    "text": Look("Text", "text"),
    "code": Look("Code", "code-tags"),
    "diff": Look("Changes", "plus-minus-variant"),
    "table": Look("Table", "table"),
    "chart": Look("Chart", "chart-bar"),
    "svg": Look("Drawing", "shape-outline"),
    "image": Look("Image", "image-outline"),
    "pdf": Look("PDF", "file-document-outline"),
    "html": Look("Page", "application-outline"),
}


class _CardButton(QAbstractButton):
    def __init__(self, card: Card) -> None:
        super().__init__()
        self.setFixedSize(CARD_SIZE)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.current = self.unseen = False
        self.take(card)

    def take(self, card: Card) -> None:
        self.card = card
        self.setAccessibleName(card.title)
        self.setToolTip(tooltip(card.title))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colour, look = theme().colour, LOOKS[self.card.kind]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            edge = "accent_text" if self.hasFocus() else "accent" if self.current else "border"
            painter.setPen(QPen(colour(edge), 2 if self.hasFocus() else 1))
            painter.setBrush(
                colour("accent_soft" if self.current else "sunken" if self.underMouse() else "surface")
            )
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
            icon(look.icon, "accent_text" if self.current else "muted").paint(painter, QRect(12, 17, 22, 22))
            width = self.width() - 54
            painter.setPen(colour("text"))
            title = self.fontMetrics().elidedText(self.card.title, Qt.TextElideMode.ElideRight, width)
            painter.drawText(QRect(44, 8, width, 21), Qt.AlignmentFlag.AlignVCenter, title)
            small = self.font()
            small.setPointSizeF(small.pointSizeF() * 0.88)
            painter.setFont(small)
            painter.setPen(colour("accent_text" if self.unseen else "muted"))
            detail = f"{look.name} · New" if self.unseen else look.name
            painter.drawText(QRect(44, 28, width, 19), Qt.AlignmentFlag.AlignVCenter, detail)


class Strip(QScrollArea):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._buttons: dict[int, _CardButton] = {}
        self._current: int | None = None
        self._row = row(STRETCH, spacing=10)
        self._row.setAlignment(Qt.AlignmentFlag.AlignTop)
        cards = QWidget()
        cards.setLayout(self._row)
        self.setWidget(cards)
        self.setWidgetResizable(True)
        self.setAccessibleName("Artefacts")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(CARD_SIZE.height() + 12)
        self.hide()

    def set_cards(self, cards: Sequence[Card]) -> None:
        """Cards that stay keep their buttons, and so the keyboard's focus."""
        former, self._buttons = self._buttons, {}
        same_project = any(card.id in former for card in cards)
        for place, card in enumerate(cards):
            button = former.pop(card.id, None)
            changed = button.card.versions != card.versions if button else same_project and place == 0
            button = self._buttons[card.id] = button or self._new_button(card)
            button.unseen = (button.unseen or changed) and card.id != self._current
            button.take(card)
            if self._row.indexOf(button) != place:
                self._row.removeWidget(button)
                self._row.insertWidget(place, button)
        for button in former.values():
            discard(button)
        self.setVisible(len(cards) > 1)

    def set_current(self, artefact: int | None) -> None:
        self._current = artefact
        for place, button in enumerate(self._buttons.values()):
            button.current = button.card.id == artefact
            button.update()
            if button.current:
                button.unseen = False
                self.ensureVisible(place * (CARD_SIZE.width() + 10) + CARD_SIZE.width() // 2, 0, 110, 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar, turned = self.horizontalScrollBar(), event.angleDelta()
        bar.setValue(bar.value() - (turned.x() or turned.y()))

    def _new_button(self, card: Card) -> _CardButton:
        button = _CardButton(card)
        button.current = card.id == self._current
        button.clicked.connect(lambda: self.chosen.emit(card.id))
        return button
