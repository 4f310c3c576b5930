"""Work that takes a while: the turn's own, and downloads."""

from PySide6.QtWidgets import QProgressBar, QWidget

from ...harness.events import Working
from ..commands import Commands
from ..events import Download, WelcomeShown
from ..link import Link
from ..widgets import STRETCH, Action, Card, IconButton, Label, Line, column, discard, row

STEPS = 1000


def _bar(name: str) -> QProgressBar:
    bar = QProgressBar(maximum=STEPS, textVisible=False)
    bar.setAccessibleName(name)
    return bar


class WorkingLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._text = Line(role="muted")
        self._bar = _bar("Progress")
        self._bar.setFixedWidth(90)
        self.setLayout(row(self._text, self._bar, STRETCH, spacing=12))

    def follow(self, working: Working) -> None:
        self._text.setText(working.text)
        self._bar.setVisible(working.fraction is not None)
        self._bar.setValue(round((working.fraction or 0) * STEPS))
        self.setVisible(bool(working.text))


class Downloads(QWidget):
    """One line for each download. With none, or while the welcome page lists them, it takes no room."""

    def __init__(self, link: Link, commands: Commands) -> None:
        super().__init__()
        self._link = link
        self._commands = commands
        self._lines: dict[str, _DownloadLine] = {}
        self._shown_elsewhere = False
        self._card = Card(padding=8)
        self._card.body.setSpacing(2)
        self.setLayout(column(self._card, margins=(20, 6, 14, 4)))
        self.hide()
        link.events.connect(self._on_event)

    def _on_event(self, event: object) -> None:
        if isinstance(event, Download):
            self._follow(event)
        elif isinstance(event, WelcomeShown):
            self._shown_elsewhere = event.shown
        else:
            return
        self.setVisible(bool(self._lines) and not self._shown_elsewhere)

    def _follow(self, event: Download) -> None:
        name = event.name
        if not event.finished:
            if name not in self._lines:
                self._lines[name] = _DownloadLine(
                    event.label, lambda: self._link.send(self._commands.cancel_download(name))
                )
                self._card.body.addWidget(self._lines[name])
            self._lines[name].follow(event)
        elif name in self._lines:
            discard(self._lines.pop(name))


class _DownloadLine(QWidget):
    def __init__(self, label: str, cancel: Action) -> None:
        super().__init__()
        self._label = Line()
        self._amount = Label(role="small")
        self._bar = _bar(label)
        progress = column(row(self._label, STRETCH, self._amount), self._bar, spacing=3)
        self.setLayout(
            row(progress, IconButton("close", f"Cancel {label}", cancel, size=16), margins=(4, 3, 0, 3))
        )

    def follow(self, download: Download) -> None:
        done, total = download.done, download.total
        self._label.setText(download.label)
        self._amount.setText(download.amount)
        self._bar.setValue(done * STEPS // total if total else 0)
