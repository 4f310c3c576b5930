"""Every tool, and what the person can do with the authored ones."""

from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QListWidget, QListWidgetItem, QScrollArea, QWidget

from ...harness.authoring.events import ToolInfo, ToolsChanged
from ...harness.events import ConversationOpened
from ..link import Link
from ..theme import icon
from ..tool_commands import ToolCommands
from ..widgets import Button, Dialog, Label, column, confirm, row
from .tools_page import ToolPage, state_icon

LIST_WIDTH = 250
_FILES = "Tool definitions (*.json)"


class ToolsDialog(Dialog):
    def __init__(self, parent: QWidget | None, link: Link, commands: ToolCommands) -> None:
        super().__init__(parent, "Tools", "To get a new one, say “Start tracking my runs.”", (900, 660))
        self._link = link
        self._commands = commands
        self._tools: list[ToolInfo] = []
        self._wanted = ""
        self._shown: ToolInfo | None = None
        self._search = QLineEdit(placeholderText="Search tools", clearButtonEnabled=True)
        self._search.setAccessibleName("Search tools")
        self._search.addAction(icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self._search.textChanged.connect(self._fill)
        self._list = QListWidget()
        self._list.setAccessibleName("Tools")
        self._list.setIconSize(QSize(18, 18))
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.currentRowChanged.connect(self._show_chosen)
        for widget in (self._search, self._list):
            widget.setFixedWidth(LIST_WIDTH)
        self._page = QScrollArea(widgetResizable=True)
        self._page.setAccessibleName("The chosen tool")
        self._page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.addLayout(row(column(self._search, self._list), self._page, spacing=20))
        self.buttons.addLayout(row(Button("Import…", self._import), Button("Close", self.accept, "primary")))
        link.events.connect(self._on_event)
        self._refresh()

    def _on_event(self, event: object) -> None:
        if isinstance(event, ToolsChanged | ConversationOpened):
            self._refresh()

    def _refresh(self) -> None:
        self._link.send(self._commands.tools(), self._take, self.complain)

    def _take(self, tools: list[ToolInfo]) -> None:
        self._tools = sorted(tools, key=lambda tool: tool.state != "unapproved")
        self._fill()

    def _fill(self) -> None:
        query = self._search.text().casefold().replace("_", " ")
        found = [t for t in self._tools if query in f"{t.name} {t.description}".casefold().replace("_", " ")]
        self._list.blockSignals(True)
        self._list.clear()
        for tool in found:
            QListWidgetItem(icon(*state_icon(tool)), tool.name, self._list)
        self._list.setCurrentRow(next((n for n, tool in enumerate(found) if tool.name == self._wanted), 0))
        self._list.blockSignals(False)
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen = self._list.currentItem()
        tool = next((tool for tool in self._tools if chosen and tool.name == chosen.text()), None)
        if tool is None:
            self._shown = None
            self._page.setWidget(Label("No tool matches.", "muted"))
        elif tool != self._shown:
            self._shown, self._wanted = tool, tool.name
            self._page.setWidget(ToolPage(tool, self._actions(tool)))

    def _actions(self, tool: ToolInfo) -> list[list[Button]]:
        """Two rows: what changes the tool's standing, and what can always be done with it."""
        if tool.scope is None:
            return []
        commands, name = self._commands, tool.name

        def doing(
            text: str, said: str, command: Callable[[], Coroutine[Any, Any, None]], kind: str = ""
        ) -> Button:
            return Button(text, lambda: self._send(command(), said), kind)

        standing = []
        if tool.state == "unapproved":
            approve = partial(commands.approve, name, tool.hash)
            standing.append(doing("Approve", f"Approved {name}.", approve, "primary"))
        elif tool.state == "disabled":
            standing.append(doing("Enable", f"{name} is on.", partial(commands.set_enabled, name, True)))
        elif tool.state == "active":
            standing.append(doing("Disable", f"{name} is off.", partial(commands.set_enabled, name, False)))
            if tool.scope != "project":
                text = "Keep for this project" if tool.scope == "conversation" else "Keep only here"
                standing.append(doing(text, f"Kept {name} here.", partial(commands.keep, name, "project")))
            if tool.scope != "everywhere":
                everywhere = partial(commands.keep, name, "everywhere")
                standing.append(doing("Keep everywhere", f"Kept {name} everywhere.", everywhere))
        always = [
            Button("Export…", partial(self._export, name)),
            Button("Remove…", partial(self._ask_to_remove, name), "danger"),
        ]
        if tool.earlier:
            text = f"Roll back to version {tool.earlier[-1]}"
            always.insert(0, doing(text, f"Rolled {name} back.", partial(commands.roll_back, name)))
        return [standing, always]

    def _send(self, command: Coroutine[Any, Any, None], said: str) -> None:
        def failed(problem: str) -> None:
            self.complain(problem)
            self._refresh()

        self._list.setFocus()  # The button that has it is about to be replaced.
        self._link.send(command, lambda _: self.say(said), failed)

    def _ask_to_remove(self, name: str) -> None:
        confirm(
            self,
            f"Remove {name}?",
            "Its versions and its file go too. Records that it made stay.",
            "Remove",
            lambda: self._send(self._commands.remove(name), f"Removed {name}."),
        )

    def _export(self, name: str) -> None:
        chooser = self._chooser("Export the tool")
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.selectFile(f"{name}.json")
        chooser.fileSelected.connect(
            lambda path: self._send(self._commands.export(name, Path(path)), f"Saved {Path(path).name}.")
        )
        chooser.open()

    def _import(self) -> None:
        chooser = self._chooser("Import a tool")
        chooser.setFileMode(QFileDialog.FileMode.ExistingFile)
        chooser.fileSelected.connect(
            lambda path: self._link.send(
                self._commands.import_file(Path(path)), self._imported, self.complain
            )
        )
        chooser.open()

    def _chooser(self, title: str) -> QFileDialog:
        chooser = QFileDialog(self, title, str(Path.home()), _FILES)
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return chooser

    def _imported(self, name: str) -> None:
        self._search.clear()
        self._wanted = name
        self.say(f"Imported {name}. It does nothing until you approve it.")
        self._refresh()
