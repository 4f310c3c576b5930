"""A tool call: one quiet line that opens for detail."""

import json
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QAbstractButton, QPushButton, QSizePolicy, QWidget

from ...harness.events import CallEnded, CallStarted, Status
from ..widgets import STRETCH, Button, Card, Chip, Fields, Glyph, Line, column, discard, row
from ..wording import outline

SHOWN_OUTPUT_CHARACTERS = 20_000
_OUTCOMES: dict[Status, tuple[str, str, str]] = {
    "ok": ("check", "success", ""),
    "error": ("alert-circle-outline", "danger", "Failed"),
    "denied": ("cancel", "muted", "Not allowed"),
    "skipped": ("debug-step-over", "muted", "Skipped"),
    "no_answer": ("clock-alert-outline", "warning", "No answer"),
}
_INTERRUPTED = ("help-circle-outline", "warning", "Interrupted")


class Disclosure(QPushButton):
    """An icon and an elided line that act as one button."""

    def __init__(self, text: str, icon_name: str, token: str = "muted") -> None:
        super().__init__()
        self.glyph = Glyph(icon_name, token, 16)
        self._line = Line(role="muted")
        self._inside = row(self.glyph, self._line, spacing=7, margins=(2, 3, 4, 3))
        self.setLayout(self._inside)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.set_text(text)

    def set_text(self, text: str) -> None:
        self._line.setText(text)
        self.setAccessibleName(text)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return self._inside.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._inside.minimumSize()


class CallLine(QWidget):
    def __init__(self, call: CallStarted, undo: Callable[[int], None]) -> None:
        super().__init__()
        self.call = call
        self.result: CallEnded | None = None
        self.change: int | None = None
        self._undo = undo
        self._detail: Card | None = None
        self._after: QAbstractButton | Chip | None = None
        self._summary = Disclosure(call.label, "progress-clock")
        self._summary.toggled.connect(self._refresh_detail)
        self._line = row(self._summary, STRETCH, spacing=4)
        self._column = column(self._line, spacing=4)
        self.setLayout(self._column)

    def end(self, result: CallEnded) -> None:
        self.result = result
        self.change = result.change
        icon_name, token, word = _INTERRUPTED if result.ran == "unknown" else _OUTCOMES[result.status]
        self._summary.glyph.set(icon_name, token)
        self._summary.set_text(result.label)
        self._summary.setAccessibleDescription(word)
        if (change := result.change) is not None:
            self._follow_with(Button("Undo", lambda: self._undo(change), "link"))
        elif word:
            self._follow_with(Chip(word, token))
        self._refresh_detail()

    def undone(self) -> None:
        self._summary.glyph.set("undo-variant")
        self._follow_with(Chip("Undone"))

    def _follow_with(self, widget: QAbstractButton | Chip) -> None:
        if self._after:
            discard(self._after)
        self._after = widget
        self._line.insertWidget(1, widget)

    def _refresh_detail(self) -> None:
        if self._detail:
            discard(self._detail)
            self._detail = None
        if self._summary.isChecked():
            self._detail = Card(
                Line(self.call.name, "strong"), Fields(self.call.arguments), tone="sunken", padding=10
            )
            if self.result:
                self._detail.body.addWidget(Fields({"result": _readable(self.result.output)}))
            self._column.addWidget(self._detail)


def _readable(output: str) -> str:
    if output.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            output = outline(json.loads(output))
    left = len(output) - SHOWN_OUTPUT_CHARACTERS
    return output[:SHOWN_OUTPUT_CHARACTERS].replace("\r\n", "\n").rstrip() + (
        f"\n… and {left:,} more characters" if left > 0 else ""
    )
