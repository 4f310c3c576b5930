"""What the person said, what Voicebox replied, and the notes between."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from ..markdown import MarkdownView
from ..widgets import STRETCH, Button, Card, Glyph, IconButton, Label, TextView, beside, column, discard, row
from .entry import Entry

TALLEST_MESSAGE = 320
REDRAW_MS = 40


class Bubble(QWidget):
    """The person's words, at the right and no wider than they need."""

    def __init__(self, text: str, *, final: bool = True) -> None:
        super().__init__()
        self._words = TextView(role="" if final else "muted", tallest=TALLEST_MESSAGE)
        self._words.setAccessibleName("You said")
        self._card = Card(self._words, tone="soft" if final else "sunken", padding=10)
        self._line = row(STRETCH, self._card, spacing=4, margins=(24, 6, 0, 2))
        self._line.setStretch(1, 1000)
        self.setLayout(self._line)
        self.set_text(text)

    def set_text(self, text: str) -> None:
        self.text = text
        self._words.setPlainText(text)
        self._card.setMaximumWidth(
            min(self.fontMetrics().size(Qt.TextFlag.TextExpandTabs, text).width(), 4000) + 29
        )


class Transcript(Bubble):
    """Spoken words, which may have been misheard."""

    def __init__(self, text: str, resend: Callable[[str], None]) -> None:
        super().__init__(text)
        self._resend = resend
        self._editor: Card | None = None
        self._edit = IconButton("pencil-outline", "Edit and send again", self._begin, size=16)
        self._line.insertWidget(1, self._edit)

    def event(self, event: QEvent) -> bool:
        # While editing, Esc is ours and not the window's Stop.
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._editor:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self._end()
            return True
        return super().event(event)

    def _begin(self) -> None:
        entry = Entry("What you said", self.text)
        entry.submitted.connect(self._submit)
        choices = row(
            STRETCH, Button("Cancel", self._end, "quiet"), Button("Send again", entry.submit, "primary")
        )
        self._editor = Card(entry, choices, tone="accent", padding=10)
        self._line.addWidget(self._editor, 1000)
        self._editor.show()
        entry.setFocus()
        self._card.hide()
        self._edit.hide()

    def _submit(self, text: str) -> None:
        self._end()
        self._resend(text)

    def _end(self) -> None:
        if self._editor:
            self.window().setFocus()
            self._card.show()
            self._edit.show()
            discard(self._editor)
            self._editor = None


class Reply(MarkdownView):
    def __init__(self, reply: int) -> None:
        super().__init__()
        self.id = reply
        self._text = ""
        self._cut_at: int | None = None
        self._redraw = QTimer(self, singleShot=True)
        self._redraw.timeout.connect(self._show)
        self.setAccessibleName("Voicebox said")

    def extend(self, text: str) -> None:
        self._text += text
        if not self._redraw.isActive():
            # A redraw costs in proportion to the length, so long replies get fewer.
            self._redraw.start(REDRAW_MS + len(self._text) // 50)

    def finish(self, text: str) -> None:
        self._text = text
        self._show()

    def grey_after(self, heard: int) -> None:
        self._cut_at = heard
        self.setAccessibleDescription("The end of this reply was not heard")
        self._show()

    def _show(self) -> None:
        self._redraw.stop()
        self.set_markdown(self._text, self._cut_at)


class Note(Card):
    """A notice, a failure or an announcement. The text can be selected, since it may hold a command."""

    def __init__(self, text: str, icon_name: str, token: str, tone: str, title: str = "") -> None:
        self.text = text
        words = column(spacing=3)
        if title:
            words.addWidget(Label(title, "strong", wrap=True))
        words.addWidget(TextView(text, "muted" if token == "muted" else "", tallest=TALLEST_MESSAGE))
        super().__init__(beside(Glyph(icon_name, token), words), tone=tone, padding=10)
