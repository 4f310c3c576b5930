"""The tray icon: the state at a glance, a menu, and notifications."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from .commands import Commands
from .events import OpenDialog, RaiseWindow
from .link import Link
from .presence import IDLE, Look, Presence
from .theme import APP_ICON, icon, theme

LONGEST_NOTIFICATION = 300
# Some desktops read a notification as markup and others do not, so escaping would show.
_NO_MARKUP = str.maketrans("<>", "‹›")


class Tray(QSystemTrayIcon):
    def __init__(self, window: QWidget, link: Link, commands: Commands, presence: Presence) -> None:
        super().__init__(window)
        self._link = link
        self._presence = presence
        self._look: Look | None = None
        menu = QMenu(window)
        menu.addAction("Show Voicebox", self._raise_window)
        menu.addSeparator()
        self._hands_free = menu.addAction(
            "Hands-free", lambda: link.send(commands.set_hands_free(not presence.sound.hands_free))
        )
        self._hands_free.setCheckable(True)
        self._stop = menu.addAction("Stop", lambda: link.send(commands.abort()))
        menu.addSeparator()
        menu.addAction("Settings…", lambda: link.post(OpenDialog("settings")))
        menu.addAction("Quit", lambda: link.send(commands.quit()))
        menu.aboutToShow.connect(self._follow)
        self.setContextMenu(menu)
        self.activated.connect(self._activated)
        self.messageClicked.connect(self._raise_window)
        presence.changed.connect(self._follow)
        self._follow()
        self.show()

    def notify(self, title: str, text: str) -> None:
        title, text = (words[:LONGEST_NOTIFICATION].translate(_NO_MARKUP) for words in (title, text))
        self.showMessage(title, text, QIcon(str(APP_ICON)))

    def _raise_window(self) -> None:
        self._link.post(RaiseWindow())

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self._raise_window()

    def _follow(self) -> None:
        look = self._presence.look
        self._hands_free.setChecked(self._presence.sound.hands_free)
        self._stop.setEnabled(self._presence.stoppable)
        if look is not self._look:
            self._look = look
            self.setIcon(QIcon(str(APP_ICON)) if look is IDLE else _badge(look))
            self.setToolTip("Voicebox" if look is IDLE else f"Voicebox · {look.caption}")


def _badge(look: Look) -> QIcon:
    picture = QPixmap(64, 64)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme().colour(look.colour))
        painter.drawEllipse(2, 2, 60, 60)
        icon(look.icon, look.ink).paint(painter, QRect(10, 10, 44, 44))
    return QIcon(picture)
