"""The sound indicator, and the ledger that it opens."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from ..audio.events import LedgerChanged, Tally
from .link import Link
from .theme import icon
from .widgets import Button, Label, clear, column, restyle
from .wording import duration

_REASONS = {
    "idle": "Nobody was talking",
    "silence": "Silence",
    "echo": "Voicebox’s own voice",
    "discarded": "Cancelled",
    "hushed": "Cut short by you",
    "backlog": "Lost: too much was waiting",
    "failed": "Lost: could not be played",
}
_LOSSES = {reason for reason, words in _REASONS.items() if words.startswith("Lost")}


class SoundIndicator(Button):
    """Quiet until audio is lost, and quiet again once that has been looked at."""

    def __init__(self, link: Link) -> None:
        super().__init__("", self._open, "quiet")
        self._ledger = LedgerChanged(Tally(1), Tally(1))
        self._seen_loss = 0
        self._popup = LedgerPopup(self)
        self._warn(False)
        link.events.connect(self._on_event)

    def _on_event(self, event: object) -> None:
        if isinstance(event, LedgerChanged):
            self._ledger = event
            if self._popup.isVisible():
                self._open()
            elif event.lost and _lost(event) > self._seen_loss:
                self._warn(True)

    def _open(self) -> None:
        self._seen_loss = _lost(self._ledger)
        self._warn(False)
        self._popup.fill(self._ledger)
        corner = self.mapToGlobal(QPoint(self.width(), -6))
        self._popup.move(corner - QPoint(self._popup.width(), self._popup.height()))
        self._popup.show()

    def _warn(self, lost: bool) -> None:
        self.setText("Audio was lost" if lost else "Sound")
        self.setIcon(icon("alert-outline", "warning") if lost else icon("waveform"))
        restyle(self, tone="warning" if lost else "")


class LedgerPopup(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAccessibleName("Sound ledger")
        self._verdict = Label()
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(28)
        self._grid.setVerticalSpacing(7)
        heading = column(Label("Where the sound went", "heading"), self._verdict, spacing=4)
        self._page = column(heading, self._grid, spacing=14, margins=(20, 18, 20, 18))
        self.setLayout(self._page)

    def fill(self, ledger: LedgerChanged) -> None:
        self._verdict.setText(
            "Some audio was lost." if ledger.lost else "Nothing was lost since Voicebox started."
        )
        restyle(self._verdict, role="warning" if ledger.lost else "muted")
        clear(self._grid)
        for line, (role, *cells) in enumerate(_table(ledger)):
            for place, text in enumerate(cells):
                cell = Label(text, role)
                self._grid.addWidget(
                    cell, line, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                )
                cell.show()
        self._page.activate()
        self.adjustSize()


def _table(ledger: LedgerChanged) -> list[tuple[str, ...]]:
    both = (ledger.inbound, ledger.outbound)

    def line(role: str, name: str, samples: Callable[[Tally], int]) -> tuple[str, ...]:
        return (role, name, *(duration(samples(t) / t.rate) if samples(t) else "–" for t in both))

    def dropped(reason: str) -> tuple[str, ...]:
        name = _REASONS.get(reason, reason.replace("_", " ").capitalize())
        return line(
            "warning" if reason in _LOSSES else "muted", f"    {name}", lambda t: t.dropped.get(reason, 0)
        )

    return [
        ("small", "", "Your voice", "Replies"),
        line("", "Received", lambda t: t.received),
        line("", "Delivered", lambda t: t.delivered),
        line("", "Pending", lambda t: t.pending),
        line("", "Dropped", lambda t: sum(t.dropped.values())),
        *map(dropped, sorted({reason for t in both for reason, count in t.dropped.items() if count})),
    ]


def _lost(ledger: LedgerChanged) -> int:
    return sum(
        tally.dropped.get(reason, 0) for tally in (ledger.inbound, ledger.outbound) for reason in _LOSSES
    )
