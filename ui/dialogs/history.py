"""The project's conversations: search, open, export and delete."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from ...harness.events import ConversationSummary
from ..commands import LibraryCommands
from ..link import Link
from ..theme import icon
from ..widgets import STRETCH, Button, Dialog, Label, Line, column, confirm, row
from ..wording import moment

TYPING_PAUSE_MS = 150


class HistoryDialog(Dialog):
    def __init__(self, parent: QWidget, link: Link, library: LibraryCommands) -> None:
        super().__init__(parent, "Conversations", size=(620, 540))
        self._link = link
        self._library = library
        self._found: list[ConversationSummary] = []
        self._search = QLineEdit(placeholderText="Search everything that was said", clearButtonEnabled=True)
        self._search.setAccessibleName("Search conversations")
        self._search.addAction(icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        pause.timeout.connect(self._refresh)
        self._search.textChanged.connect(lambda: pause.start())
        self._list = QListWidget()
        self._list.setAccessibleName("Conversations")
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.itemDoubleClicked.connect(lambda: self._on_chosen(self._open))
        self._nothing = Label(role="muted")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._list.setLayout(column(self._nothing))
        self.body.addWidget(self._search)
        self.body.addWidget(self._list)
        self._actions = (
            Button("Delete…", partial(self._on_chosen, self._ask_to_delete), "danger"),
            Button("Export…", partial(self._on_chosen, self._export)),
            Button("Open", partial(self._on_chosen, self._open), "primary"),
        )
        self.buttons.addLayout(
            row(*self._actions[:2], Button("New conversation", partial(self._open, None)), self._actions[2])
        )
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """These keys work from the search field too."""
        match event.key():
            case Qt.Key.Key_Return | Qt.Key.Key_Enter:
                self._on_chosen(self._open)
            case Qt.Key.Key_Down | Qt.Key.Key_Up:
                step = 1 if event.key() == Qt.Key.Key_Down else -1
                self._list.setCurrentRow(max(0, min(self._list.currentRow() + step, self._list.count() - 1)))
            case _:
                super().keyPressEvent(event)

    def _refresh(self) -> None:
        query = self._search.text()
        self._link.send(self._library.conversations(query), partial(self._show, query), self.complain)

    def _show(self, query: str, found: list[ConversationSummary]) -> None:
        if query != self._search.text():
            return
        self._found = found
        self._list.clear()
        for summary in found:
            entry = _entry(summary, query)
            item = QListWidgetItem(self._list)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, summary.title)
            self._list.setItemWidget(item, entry)
            item.setSizeHint(QSize(0, entry.sizeHint().height() + 16))
        self._list.setCurrentRow(0)
        self._nothing.setText(
            "No conversation has those words." if query.strip() else "No conversations yet."
        )
        self._nothing.setVisible(not found)
        for button in self._actions:
            button.setEnabled(bool(found))

    def _on_chosen(self, action: Callable[[ConversationSummary], None]) -> None:
        if self._list.currentRow() >= 0:
            action(self._found[self._list.currentRow()])

    def _open(self, summary: ConversationSummary | None) -> None:
        opening = self._library.open_conversation(summary.id if summary else None)
        self._link.send(opening, lambda _: self.accept(), self.complain)

    def _ask_to_delete(self, summary: ConversationSummary) -> None:
        def delete() -> None:
            self._link.send(
                self._library.delete_conversation(summary.id), lambda _: self._refresh(), self.complain
            )

        text = f"“{summary.title}” will be gone for good. Files in the project stay."
        confirm(self, "Delete this conversation?", text, "Delete", delete)

    def _export(self, summary: ConversationSummary) -> None:
        def export(name: str) -> None:
            exporting = self._library.export_conversation(summary.id, Path(name))
            self._link.send(exporting, lambda _: self.say(f"Saved {Path(name).name}"), self.complain)

        stem = " ".join(re.findall(r"\w+", summary.title))[:60] or "Conversation"
        chooser = QFileDialog(self, "Export conversation", str(Path.home() / f"{stem}.md"), "Markdown (*.md)")
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.setDefaultSuffix("md")
        chooser.fileSelected.connect(export)
        chooser.open()


def _entry(summary: ConversationSummary, query: str) -> QWidget:
    lines = column(
        row(Line(summary.title), STRETCH, Label(moment(summary.updated), "small"), spacing=12), spacing=2
    )
    if summary.excerpt:
        lines.addWidget(Line(_around(summary.excerpt, query), "small"))
    entry = QWidget()
    entry.setLayout(lines)
    entry.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    return entry


def _around(text: str, query: str) -> str:
    """The part of a long message that holds the first word of the query."""
    word = next(iter(query.lower().split()), "")
    start = text.rfind(" ", 0, max(0, text.lower().find(word) - 30)) + 1
    return "…" * bool(start) + text[start : start + 200]
