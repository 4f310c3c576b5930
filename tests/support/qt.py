"""Driving widgets in a test's own process."""

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel, QTextEdit, QWidget

from tests.support.waiting import wait_until


def pump():
    """Deliver what is queued, including the layouts and deletions that it causes."""
    for _ in range(5):
        QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until(condition, what=""):
    return wait_until(lambda: pump() or condition(), what=what)


def shown(root, kind=QWidget):
    return [widget for widget in root.findChildren(kind) if widget.isVisibleTo(root)]


def texts(root):
    """Everything that can be read in a widget, one text a line."""
    found = [widget.text() for kind in (QLabel, QAbstractButton) for widget in shown(root, kind)]
    return "\n".join(found + [widget.toPlainText() for widget in shown(root, QTextEdit)])


def buttons(root, name):
    return [b for b in shown(root, QAbstractButton) if name in (b.text(), b.accessibleName())]


def click(root, name):
    """Click the last visible button with this text or accessible name."""
    QTest.mouseClick(
        until(lambda: buttons(root, name), f"a button named {name}")[-1], Qt.MouseButton.LeftButton
    )
    pump()
