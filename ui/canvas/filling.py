"""The base of the text views, which are filled a slice at a time so that a long text never stalls Qt."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from ...harness.canvas.events import Loaded
from ..theme import theme
from ..widgets import column
from .view import View

Piece = TypeVar("Piece")

SLICE_SECONDS = 0.008


class FillingView(View, Generic[Piece]):
    editor: QPlainTextEdit | QTextEdit

    def fill(self, editor: QPlainTextEdit | QTextEdit, prepare: Callable[[], Sequence[Piece]]) -> None:
        """`prepare` runs on another thread, and each of its pieces is then passed to `insert`."""
        self.editor = editor
        editor.setProperty("canvas", True)
        editor.setReadOnly(True)
        editor.setUndoRedoEnabled(False)
        editor.setAccessibleName(self.page.card.title)
        self.setLayout(column(editor, margins=(2, 0, 4, 8)))
        self._pieces: Sequence[Piece] = ()
        self._waiting: deque[Piece] = deque()
        self._timer = QTimer(self, interval=1)
        self._timer.timeout.connect(self._insert_some)
        theme().changed.connect(self._refill)
        self.compute(prepare, self._begin)

    def restyle(self) -> None:
        """Take up the theme's colours, before the first piece."""

    def insert(self, cursor: QTextCursor, piece: Piece) -> None:
        raise NotImplementedError

    def scrolled(self) -> int:
        return self.editor.verticalScrollBar().value()

    def stop(self) -> None:
        super().stop()
        self._timer.stop()

    def selection(self) -> str:
        return self.editor.textCursor().selection().toPlainText()

    def _begin(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self._refill()
        self.report(Loaded())

    def _refill(self) -> None:
        self.resume_at = self.resume_at or self.scrolled()
        self.editor.clear()
        self.restyle()
        self._waiting = deque(self._pieces)
        self._timer.start()
        self._insert_some()

    def _insert_some(self) -> None:
        deadline = time.perf_counter() + SLICE_SECONDS
        caret = self.editor.textCursor()
        anchor, position = caret.anchor(), caret.position()
        cursor = QTextCursor(self.editor.document())
        while self._waiting and time.perf_counter() < deadline:
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cursor.beginEditBlock()
            self.insert(cursor, self._waiting.popleft())
            cursor.endEditBlock()
        if self.editor.textCursor().position() != position:  # Text added at the caret pushes it along.
            caret.setPosition(anchor)
            caret.setPosition(position, QTextCursor.MoveMode.KeepAnchor)
            self.editor.setTextCursor(caret)
        if self.resume_at:
            self.editor.verticalScrollBar().setValue(self.resume_at)
            if self.scrolled() == self.resume_at or not self._waiting:
                self.resume_at = 0
        if not self._waiting:
            self._timer.stop()
