"""The large round button."""

from PySide6.QtCore import QElapsedTimer, QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton

from ..presence import THINKING, Presence
from ..theme import icon, theme

HOLD_MS = 400  # anything shorter is a click, which leaves the microphone on
SIZE, RADIUS, REACH = 100, 34, 11
SPIN_MS, SPIN_DEGREES = 50, 14


class Microphone(QAbstractButton):
    """`pressed` starts or ends a recording; `let_go` follows only if it was held."""

    let_go = Signal()

    def __init__(self, presence: Presence) -> None:
        super().__init__()
        self._presence = presence
        self._level = 0.0
        self._angle = 0
        self._held = QElapsedTimer()
        self._spinner = QTimer(self, interval=SPIN_MS)
        self.setFixedSize(SIZE, SIZE)
        self.setAccessibleName("Microphone")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.pressed.connect(self._held.start)
        self.released.connect(self._released)
        self._spinner.timeout.connect(self._spin)
        presence.changed.connect(self._follow)
        presence.level.connect(self._hear)

    def hitButton(self, position: QPoint) -> bool:
        """A pointer that drifts off while held must not end the recording."""
        return self.isDown() or super().hitButton(position)

    def _released(self) -> None:
        if self._held.hasExpired(HOLD_MS):
            self.let_go.emit()

    def _follow(self) -> None:
        look = self._presence.look
        self.setAccessibleDescription(look.caption)
        if not look.lively:
            self._level = 0.0
        if look is THINKING:
            self._spinner.start()
        else:
            self._spinner.stop()
        self.update()

    def _hear(self, level: float) -> None:
        # It rises at once and falls gently; rounding spares a quiet room any repainting.
        level = round(max(level, self._level * 0.75 - 0.02, 0), 2)
        if self._presence.look.lively and level != self._level:
            self._level = level
            self.update()

    def _spin(self) -> None:
        self._angle = (self._angle - SPIN_DEGREES) % 360
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = self._presence.look
        colour = theme().colour(look.colour)
        halo = QColor(colour)
        halo.setAlphaF(0.26 if look.lively else 0.14)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(halo)
            painter.drawEllipse(_circle(RADIUS + 5 + REACH * min(self._level, 1)))
            painter.setBrush(colour.darker(108) if self.underMouse() else colour)
            painter.drawEllipse(_circle(RADIUS - self.isDown()))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if look is THINKING:
                painter.setPen(QPen(colour, 3, c=Qt.PenCapStyle.RoundCap))
                painter.drawArc(_circle(RADIUS + 4), self._angle * 16, 90 * 16)
            if self.hasFocus():
                painter.setPen(QPen(theme().colour("accent_text"), 2))
                painter.drawEllipse(_circle(RADIUS + 8))
            icon(look.icon, look.ink).paint(painter, _circle(18).toRect())


def _circle(radius: float) -> QRectF:
    centre, corner = QPointF(SIZE / 2, SIZE / 2), QPointF(radius, radius)
    return QRectF(centre - corner, centre + corner)
