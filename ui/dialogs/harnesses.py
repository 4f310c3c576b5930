"""The coding agents: which are installed, which one is active, and whether it is the model."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QScrollArea, QWidget

from ...harness.agents.events import UNDECLARED, Catalogue, HarnessRow, InventoryChanged, Presence
from ..agent_commands import AgentCommands
from ..conversation.calls import Disclosure
from ..link import Link
from ..widgets import (
    STRETCH,
    Button,
    Card,
    Chip,
    Dialog,
    IconButton,
    Label,
    Line,
    TextView,
    clear,
    column,
    restyle,
    row,
)
from ..wording import reveal

TALLEST_CATALOGUE = 240
_STATUSES: dict[Presence | None, tuple[str, str]] = {
    None: ("Checking…", ""),
    "present": ("Present", "success"),
    "unknown": ("Unknown", "warning"),
    "unrunnable": ("Unrunnable", "danger"),
    "absent": ("Absent", ""),
}
_DIRECT_HINT = (
    "It needs no API key. Your words go to the agent and its model, and it runs with your full rights."
)


class HarnessesDialog(Dialog):
    def __init__(self, parent: QWidget | None, link: Link, commands: AgentCommands) -> None:
        super().__init__(
            parent,
            "Harnesses",
            "Coding agents that can take a job: “Ask Claude to fix the failing test.”",
            (720, 700),
        )
        self._link = link
        self._commands = commands
        self._cards: dict[str, _HarnessCard] = {}
        self._list = column(margins=(0, 0, 6, 0))
        page = QWidget()
        page.setLayout(column(self._list, STRETCH))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setAccessibleName("Harnesses")
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(page)
        self._direct = QCheckBox("Direct mode: talk to the active harness instead of a model")
        self._direct.clicked.connect(self._set_direct)
        self._refresh = Button("Refresh", partial(self._survey, refresh=True), icon_name="refresh")
        self.body.addWidget(scroll, 1)
        self.body.addLayout(column(self._direct, Label(_DIRECT_HINT, "small", wrap=True), spacing=2))
        self.buttons.addLayout(row(self._refresh, Button("Close", self.accept, "primary")))
        link.events.connect(self._on_event)
        self._survey(refresh=False)

    def _survey(self, *, refresh: bool) -> None:
        self._refresh.setEnabled(False)
        self._send(
            "Checking…", self._commands.survey(refresh=refresh), lambda _: self._refresh.setEnabled(True)
        )

    def _choose(self, harness: str | None) -> None:
        self._send("Switching…", self._commands.choose(harness))

    def _set_direct(self, on: bool) -> None:
        self._send("", self._commands.set_direct(on), lambda done: self._direct.setChecked(on == done))

    def _send(
        self, doing: str, command: Coroutine[Any, Any, None], after: Callable[[bool], None] = lambda _: None
    ) -> None:
        def done(_: None) -> None:
            if self.status.text() == doing:
                self.say("")
            after(True)

        def failed(problem: str) -> None:
            self.complain(problem)
            after(False)

        self.say(doing)
        self._link.send(command, done, failed)

    def _on_event(self, event: object) -> None:
        if isinstance(event, InventoryChanged):
            self._direct.setChecked(event.direct)
            rows = sorted(event.rows, key=lambda harness: harness.status == "absent")
            if [harness.id for harness in rows] != list(self._cards):
                clear(self._list)
                self._cards = {}
            for harness in rows:
                if harness.id not in self._cards:
                    self._cards[harness.id] = _HarnessCard(harness, self._choose)
                    self._list.addWidget(self._cards[harness.id])
                self._cards[harness.id].fill(harness, active=harness.id == event.active)


class _HarnessCard(Card):
    """Filled in place, so that the keyboard's focus stays where it is while probes end."""

    def __init__(self, harness: HarnessRow, choose: Callable[[str | None], None]) -> None:
        super().__init__(padding=10)
        self.setAccessibleName(harness.name)
        self._active = False
        self._catalogue: Catalogue | None = None
        self._aside = Line(role="muted")
        self._status = Chip()
        self._chosen = Chip("Active", "accent")
        self._use = Button("Use", lambda: choose(None if self._active else harness.id))
        self._why = Label(role="muted", wrap=True)
        self._purpose = Label(role="small")
        self._command = TextView(role="mono")
        self._command.setAccessibleName(f"The command that installs {harness.name}")
        copy = IconButton("content-copy", f"Copy the command for {harness.name}", self._copy, 16)
        self._install = QWidget()
        self._install.setLayout(row(self._purpose, self._command, copy))
        self._opener = Disclosure("", "toolbox-outline")
        self._tools = TextView(role="muted", tallest=TALLEST_CATALOGUE)
        self._tools.hide()
        self._opener.toggled.connect(self._tools.setVisible)
        name = Label(harness.name, "strong")
        self.body.setSpacing(4)
        self.body.addLayout(
            row(name, self._status, self._chosen, self._aside, STRETCH, self._opener, self._use)
        )
        for widget in (self._why, self._install, self._tools):
            self.body.addWidget(widget)

    def fill(self, harness: HarnessRow, *, active: bool) -> None:
        self._active = active
        word, tone = _STATUSES[harness.status]
        self._status.setText(word)
        restyle(self._status, tone=tone)
        restyle(self, tone="accent" if active else "")
        self._chosen.setVisible(active)
        self._use.setText("Stop using" if active else "Use")
        self._use.setAccessibleName(f"{self._use.text()} {harness.name}")
        self._use.setEnabled(active or harness.status not in (None, "absent"))
        beside, below = (harness.why, "") if harness.status == "absent" else (harness.version, harness.why)
        for label, text in ((self._aside, beside), (self._why, below)):
            label.setText(text or "")
            label.setVisible(bool(text))
        self._purpose.setText("Needs its ACP adapter:" if harness.needs_adapter else "To install:")
        self._install.setVisible(bool(harness.install))
        if harness.install != self._command.toPlainText():
            self._command.setPlainText(harness.install)
        if harness.catalogue != self._catalogue:
            self._catalogue = catalogue = harness.catalogue
            self._opener.set_text("Tools unknown" if catalogue.why else f"Tools ({len(catalogue.tools)})")
            broken = catalogue.why and catalogue != UNDECLARED
            self._opener.glyph.set(*("alert-outline", "warning") if broken else ("toolbox-outline",))
            self._opener.setAccessibleName(f"Tools of {harness.name}")
            self._tools.setPlainText(reveal(_describe(catalogue)))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._command.toPlainText())


def _describe(catalogue: Catalogue) -> str:
    if catalogue.why:
        return catalogue.why
    tools = (": ".join(filter(None, (tool.name, tool.description))) for tool in catalogue.tools)
    heading = (
        f"Source: {catalogue.source}\nScope: {catalogue.scope}\nA catalogue describes; it grants nothing.\n"
    )
    return "\n".join([heading, *tools]).rstrip()
