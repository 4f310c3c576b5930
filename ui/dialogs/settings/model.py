"""Choosing the model. Nothing is sent away, fetched or saved until a button asks for it."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QRadioButton, QWidget

from ....harness.agents.events import HarnessRow
from ...preference_commands import ModelChoice, ModelKind, Provider, Snapshot
from ...widgets import STRETCH, Action, Button, Glyph, Label, beside, column, restyle, row
from .controls import Form, Note, Picker, Tiles, decided_by, priced
from .store import Store

T = TypeVar("T")

_KINDS: dict[ModelKind, str] = {
    "embedded": "Embedded",
    "local": "Local server",
    "agent": "Coding agent",
    "hosted": "Hosted service",
}
_KEY_PLACES = {"": "", "keyring": "Saved in the system keyring", "file": "Saved in a file only you can read"}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class ModelChooser(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._snapshot: Snapshot | None = None
        self._saved = ModelChoice("")
        self._provider = Provider("", "embedded", "", "")
        self._found: Mapping[str, tuple[str, Sequence[str]]] = {}
        self._asked = 0
        self._kinds = {kind: QRadioButton(words) for kind, words in _KINDS.items()}
        group = QButtonGroup(self)
        for kind, button in self._kinds.items():
            button.setProperty("kind", "tile")
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(partial(self._pick_kind, kind))
            group.addButton(button)
        self._overridden = Note(role="warning")
        self._shield, self._privacy = Glyph("shield-check-outline"), Label(role="muted", wrap=True)
        self._outcome = Note(role="muted")
        self._test = Button("Test connection", self._try)
        self._use = Button("Use this model", self.use)
        self._actions = QWidget()
        self._actions.setLayout(row(self._test, self._use, STRETCH))
        tiles = Tiles(list(self._kinds.values()))
        privacy = beside(self._shield, self._privacy)
        self.setLayout(
            column(tiles, self._overridden, self._fields(), privacy, self._actions, self._outcome, spacing=10)
        )
        store.changed.connect(self._show)

    @property
    def pending(self) -> bool:
        return self._snapshot is not None and self._choice() != self._saved

    def use(self, then: Action | None = None) -> None:
        def used(_: None) -> None:
            self._key.clear()
            self._say("Saved. It answers your next request.", "success")
            self._store.refresh()
            if then:
                then()

        self._ask("Switching…", self._store.models.use(self._choice()), used)

    def _fields(self) -> Form:
        self._embedded, self._agent, self._service, self._name = (
            Picker(),
            Picker(),
            Picker(),
            Picker("Model name"),
        )
        self._name.setEditable(True)
        self._name.setInsertPolicy(Picker.InsertPolicy.NoInsert)
        self._url, self._key = QLineEdit(), QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self._key.setAccessibleName("API key")
        self._forget = Button(
            "Forget", lambda: self._store.run(self._store.models.forget_key(self._provider.id))
        )
        self._list = Button("List models", self._list_models)
        self._service.activated.connect(lambda: self._pick(self._service.currentData()))
        for signal in (self._embedded.activated, self._agent.activated, self._name.editTextChanged):
            signal.connect(self._describe)
        for field in (self._url, self._key):
            field.textChanged.connect(self._describe)
        names = row(self._name, self._list)
        names.setStretch(0, 1)
        form, served = Form(), ("local", "hosted")
        self._rows = [
            (form.add("Model", self._embedded), ("embedded",)),
            (form.add("Agent", self._agent), ("agent",)),
            (form.add("Provider", self._service), served),
            (form.add("Address", self._url), served),
            (form.add("API key", row(self._key, self._forget)), served),
            (form.add("Model", names), served),
        ]
        for line, _ in self._rows[1:]:
            line.hide()
        return form

    def _show(self, snapshot: Snapshot) -> None:
        values, untouched = snapshot.values, not self.pending
        self._snapshot, provider = snapshot, values["model.provider"]
        preset = self._providers()[provider]
        if preset.kind == "agent":
            saved = ModelChoice(provider, values["agents.active"])
        else:
            url = "" if preset.kind == "embedded" else values["model.url"] or preset.url
            saved = ModelChoice(provider, values["model.name"], url)
        moved, self._saved = saved != self._saved, saved
        if moved and untouched:
            self._pick(provider)
        self._provider = self._providers()[self._provider.id]
        self._embedded.offer(map(priced, snapshot.chat_models), self._embedded.currentData() or "")
        fixed = "model.provider" in snapshot.overridden
        for control in (*self._kinds.values(), self._service, self._url):
            control.setEnabled(not fixed)
        for control in (self._name, self._list, self._embedded):
            control.setEnabled("model.name" not in snapshot.overridden)
        self._overridden.say(decided_by(snapshot, "model.url") or decided_by(snapshot, "model.name"))
        self._describe()

    def _providers(self) -> dict[str, Provider]:
        return {provider.id: provider for provider in (self._snapshot.providers if self._snapshot else ())}

    def _pick_kind(self, kind: ModelKind) -> None:
        ids = [provider.id for provider in self._providers().values() if provider.kind == kind]
        if ids and kind != self._provider.kind:
            self._pick(next(each for each in (self._saved.provider, *self._found, *ids) if each in ids))
            if kind == "local":
                self._ask("Looking on this machine…", self._store.models.local_servers(), self._detected)

    def _pick(self, provider_id: str) -> None:
        assert self._snapshot
        provider = self._provider = self._providers()[provider_id]
        url, names = self._found.get(provider_id, (provider.url, ()))
        start = (
            self._saved
            if provider_id == self._saved.provider
            else ModelChoice("", next(iter(names), ""), url)
        )
        self._asked += 1
        self._say("")
        self._kinds[provider.kind].setChecked(True)
        for line, kinds in self._rows:
            line.setVisible(provider.kind in kinds)
        self._offer_services()
        self._embedded.offer(
            map(priced, self._snapshot.chat_models), start.name * (provider.kind == "embedded")
        )
        self._url.setText(start.url)
        self._url.setPlaceholderText(provider.url or "http://127.0.0.1:8080/v1")
        self._key.clear()
        self._offer_names(names, start.name)
        if provider.kind == "agent":
            self._agent.offer((), start.name)
            self._ask("Looking for coding agents…", self._store.models.agents(), self._surveyed)
        self._describe()

    def _offer_services(self) -> None:
        alike = [each for each in self._providers().values() if each.kind == self._provider.kind]
        self._service.offer(
            ((each.id, each.label + " · running" * (each.id in self._found)) for each in alike),
            self._provider.id,
        )

    def _offer_names(self, names: Sequence[str], current: str) -> None:
        self._name.clear()
        self._name.addItems(names)
        self._name.setEditText(current)
        if line := self._name.lineEdit():
            line.setPlaceholderText("Automatic")

    def _detected(self, found: Mapping[str, tuple[str, Sequence[str]]]) -> None:
        self._found = found
        untouched = self._choice() == ModelChoice(self._provider.id, "", self._provider.url)
        if found and untouched and self._provider.id != self._saved.provider:
            self._pick(next(iter(found)))
        self._offer_services()
        self._say("" if found else "No server answered on the usual ports. Start one, or type its address.")

    def _surveyed(self, rows: Sequence[HarnessRow]) -> None:
        usable = {agent.id: agent.name for agent in rows if agent.choosable}
        current = self._agent.currentData() or next(iter(usable), "")
        self._agent.offer(usable.items() or [("", "None is installed")], current)
        self._say("" if usable else "Harnesses, at the top of the window, says how to install one.")
        self._describe()

    def _choice(self) -> ModelChoice:
        provider = self._provider
        if provider.kind in ("embedded", "agent"):
            picker = self._agent if provider.kind == "agent" else self._embedded
            return ModelChoice(provider.id, picker.currentData() or "")
        url = self._url.text().strip() or provider.url
        return ModelChoice(provider.id, self._name.currentText().strip(), url, self._key.text().strip())

    def _describe(self) -> None:
        provider, url = self._provider, self._choice().url
        stays = provider.kind == "embedded" or (provider.kind == "local" and _host(url) in _THIS_MACHINE)
        privacy = provider.privacy
        if url != provider.url and _host(url) and not (stays and provider.url):
            privacy = (
                f"Your words as text, and whatever the tools read, go to {_host(url)}. Audio stays here."
            )
        self._privacy.setText(privacy)
        self._shield.set(
            *(("shield-check-outline", "success") if stays else ("cloud-upload-outline", "warning"))
        )
        origin, served = provider.key_origin, provider.kind in ("local", "hosted")
        missing = "Paste your key" if provider.kind == "hosted" else "Only if the server asks for one"
        self._key.setPlaceholderText(
            _KEY_PLACES.get(origin, f"Set by {origin} in the environment") or missing
        )
        self._key.setEnabled(origin in _KEY_PLACES)
        self._forget.setVisible(origin in ("keyring", "file"))
        self._test.setVisible(served)
        self._use.setEnabled(self.pending)
        self._actions.setVisible(served or self.pending)

    def _list_models(self) -> None:
        def listed(names: Sequence[str]) -> None:
            self._offer_names(names, self._name.currentText())
            self._say("" if names else "The server lists no model.")
            if names:
                self._name.setFocus()
                self._name.showPopup()

        self._ask("Asking the server…", self._store.models.list_models(self._choice()), listed)

    def _try(self) -> None:
        self._ask(
            "Asking for one word…",
            self._store.models.test(self._choice()),
            partial(self._say, role="success"),
        )

    def _ask(self, doing: str, command: Coroutine[Any, Any, T], then: Callable[[T], object]) -> None:
        """An answer is dropped once something else has been picked or asked."""
        asked = self._asked = self._asked + 1
        self._say(doing)
        self._store.link.send(
            command,
            lambda result: then(result) if asked == self._asked else None,
            lambda problem: self._say(problem, "danger") if asked == self._asked else None,
        )

    def _say(self, text: str, role: str = "muted") -> None:
        self._outcome.say(text)
        restyle(self._outcome, role=role)


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
