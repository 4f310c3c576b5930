"""The weights that the settings call for: their size and progress, with pause, resume and try again."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from ....audio.events import AudioNotice
from ....harness.events import Failed, Notice
from ...events import Download
from ...preference_commands import Need
from ...widgets import Action, Button, Card, Glyph, Label, Line, column, row
from ...wording import size
from .controls import NAME_WIDTH, Note
from .store import Store

TITLES = {"recogniser": "Hearing", "synthesiser": "Voice", "chat": "Model"}
REFRESH_MS = 150
STEPS = 1000
_LOOKS = {
    "ready": ("check-circle", "success", "Ready", ""),
    "missing": ("download-outline", "muted", "Not downloaded", "Download"),
    "working": ("download-outline", "accent_text", "One moment…", "Cancel"),
    "paused": ("pause-circle-outline", "muted", "Paused", "Resume"),
    "failed": ("alert-circle-outline", "danger", "Not downloaded", "Try again"),
}


class Needs(QWidget):
    """With `only`, it is one line under a setting, which goes away when there is nothing to say."""

    def __init__(self, store: Store, only: str = "") -> None:
        super().__init__()
        self._store = store
        self._only = only
        self._states: dict[str, str] = {}
        self._lines = {
            name: _NeedLine(name, partial(self._act, name), titled=not only)
            for name in TITLES
            if only in ("", name)
        }
        self._problem = Note(role="")
        self._advice = Card(self._problem, tone="danger", padding=8)
        self._advice.hide()
        self.setLayout(column(*self._lines.values(), self._advice, spacing=4))
        self._soon = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._soon.timeout.connect(self._ask)
        store.changed.connect(self._ask)
        store.link.events.connect(self._on_event)
        if only:
            self.hide()

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def _on_event(self, event: object) -> None:
        if isinstance(event, Download | AudioNotice | Notice | Failed) and not self._soon.isActive():
            self._soon.start()

    def _ask(self) -> None:
        self._store.link.send(self._store.models.needs(), self._show)

    def _act(self, name: str) -> None:
        store, state = self._store, self._states[name]
        if state == "working":
            store.run(store.models.pause_download(name))
            return
        for other in self._states:
            if other == name or self._states[other] == state == "failed":  # as a rule, for the same reason
                store.run(store.models.resume_download(other))

    def _show(self, everything: Sequence[Need]) -> None:
        needs = {need.name: need for need in everything if need.name in self._lines}
        before, self._states = self._states, {name: need.state for name, need in needs.items()}
        if any(state == "ready" != before.get(name, state) for name, state in self._states.items()):
            self._store.refresh()  # The lists say what is downloaded.
        for name, line in self._lines.items():
            line.setVisible(name in needs)
            if name in needs:
                line.follow(needs[name])
        problem = _advice([need.problem for need in needs.values() if need.state == "failed"])
        self._problem.say(problem)
        self._advice.setVisible(bool(problem))
        if self._only:
            self.setVisible(any(need.state != "ready" for need in needs.values()))
        # No event tells that weights have been put in place.
        if any(need.state == "working" for need in needs.values()):
            self._soon.start()


def _advice(problems: Sequence[str]) -> str:
    """Offline, every download fails alike, so each remedy is given once."""
    by_remedy = {problem.rpartition(". ")[2]: problem for problem in reversed(problems)}
    return "\n".join(reversed(by_remedy.values()))


class _NeedLine(QWidget):
    def __init__(self, name: str, act: Action, *, titled: bool) -> None:
        super().__init__()
        self._name = name
        self._glyph = Glyph("download-outline")
        self._status = Line(role="muted")
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._amount = Label(role="small")
        self._bar = QProgressBar(maximum=STEPS, textVisible=False)
        self._bar.setAccessibleName(f"{TITLES[name]} download")
        self._bar.setMinimumWidth(24)
        self._bar.setMaximumWidth(96)
        self._button = Button("", act, "link")
        self._button.setMinimumWidth(76)
        line = row(self._glyph, self._status, self._amount, self._bar, self._button)
        line.setStretch(1, 1)
        if titled:
            title = Label(TITLES[name])
            title.setFixedWidth(NAME_WIDTH - 2)
            line.insertWidget(0, title)
        self.setLayout(line)
        self.setFixedHeight(26)

    def follow(self, need: Need) -> None:
        icon_name, token, status, action = _LOOKS[need.state]
        progress = need.progress
        self._glyph.set(icon_name, token)
        self._status.setText(progress.label if progress else status)
        expected = size(need.size) if need.size and need.state != "ready" else ""
        self._amount.setText(progress.amount if progress and progress.total else expected)
        self._bar.setVisible(need.state == "working")
        self._bar.setValue(progress.done * STEPS // progress.total if progress and progress.total else 0)
        self._button.setText(action)
        self._button.setAccessibleName(f"{action}: {TITLES[self._name]}")
        self._button.setVisible(bool(action))
