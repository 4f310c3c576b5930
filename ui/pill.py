"""The small pill that shows the state while another program is in front."""

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QCursor, QGuiApplication, QPainter, QPainterPath, QPaintEvent, QRegion
from PySide6.QtWidgets import QApplication, QWidget

from .presence import IDLE, Presence
from .theme import icon, theme

HEIGHT, WIDEST_TEXT, ABOVE_EDGE = 40, 420, 36
NEWS_MS = 8000


class Pill(QWidget):
    """It takes neither the focus nor a click."""

    def __init__(self, presence: Presence) -> None:
        kind = Qt.WindowType
        super().__init__(
            None,
            kind.Tool
            | kind.FramelessWindowHint
            | kind.WindowStaysOnTopHint
            | kind.WindowDoesNotAcceptFocus
            | kind.WindowTransparentForInput
            | kind.X11BypassWindowManagerHint,
        )
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.setWindowTitle("Voicebox status")
        self.text = ""
        self._presence = presence
        self._news = ""
        self._fade = QTimer(self, singleShot=True, interval=NEWS_MS)
        self._fade.timeout.connect(self.refresh)
        presence.changed.connect(self.refresh)
        presence.destroyed.connect(self.deleteLater)
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusWindowChanged.connect(self.refresh)

    def tell(self, news: str) -> None:
        """For desktops with no notifications."""
        self._news = news
        self._fade.start()
        self.refresh()

    def refresh(self) -> None:
        presence = self._presence
        news = self._news if self._fade.isActive() else ""
        in_front = QGuiApplication.focusWindow() not in (None, self.windowHandle())
        # Wayland lets no program place a window, or keep the focus from it.
        unwanted = in_front or QGuiApplication.platformName().startswith("wayland")
        if unwanted or (presence.look is IDLE and not news):
            self.hide()
            return
        words = " ".join((presence.hearing or news or presence.look.caption).split())
        cut = Qt.TextElideMode.ElideLeft if presence.hearing else Qt.TextElideMode.ElideRight
        self.text = self.fontMetrics().elidedText(words, cut, WIDEST_TEXT)
        self.setAccessibleName(self.text)
        self._place(HEIGHT + self.fontMetrics().horizontalAdvance(self.text) + 20)
        self.show()
        self.update()

    def _place(self, width: int) -> None:
        area = (QGuiApplication.screenAt(QCursor.pos()) or self.screen()).availableGeometry()
        self.setGeometry(area.center().x() - width // 2, area.bottom() - HEIGHT - ABOVE_EDGE, width, HEIGHT)
        # Without a compositor, the corners would be black.
        outline = QPainterPath()
        outline.addRoundedRect(0, 0, width, HEIGHT, HEIGHT / 2, HEIGHT / 2)
        self.setMask(QRegion(outline.toFillPolygon().toPolygon()))

    def paintEvent(self, event: QPaintEvent) -> None:
        look, colour = self._presence.look, theme().colour
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), colour("border"))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("surface"))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), HEIGHT / 2 - 1, HEIGHT / 2 - 1)
            painter.setBrush(colour(look.colour))
            painter.drawEllipse(6, 6, 28, 28)
            icon("bell" if look is IDLE else look.icon, look.ink).paint(painter, QRect(11, 11, 18, 18))
            painter.setPen(colour("text"))
            painter.drawText(
                self.rect().adjusted(HEIGHT + 2, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text
            )
