"""What Voicebox remembers: standing instructions, facts and taught wordings."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from ...preference_commands import MemoryCommands, Remembered
from ...widgets import Button, Dialog, IconButton, Label, confirm, row
from ...wording import reveal
from .controls import Entries, card, section
from .pages import Page
from .store import Store

SHOWN_FACTS = 30


class MemoryPage(Page):
    def __init__(self, store: Store, memory: MemoryCommands) -> None:
        super().__init__()
        self._store = store
        self._memory = memory
        self._known: Sequence[Remembered] = ()
        self._search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self._search.setAccessibleName("Search the facts")
        self._search.textChanged.connect(lambda: self._show_facts(self._known))
        self._about_facts, self._facts = Label(role="muted", wrap=True), Entries()
        self._about_wordings, self._wordings = Label(role="muted", wrap=True), Entries()
        self.fill(
            card(store, "Standing instructions"),
            section("Facts", self._about_facts, self._search, self._facts),
            section("Your wordings", self._about_wordings, self._wordings),
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _load(self, _: object = None) -> None:
        store = self._store
        store.link.send(self._memory.facts(), self._show_facts, store.complain)
        store.link.send(self._memory.wordings(), self._show_wordings, store.complain)

    def _show_facts(self, facts: Sequence[Remembered]) -> None:
        self._known, words = facts, self._search.text().casefold().split()
        found = [fact for fact in facts if all(word in fact.text.casefold() for word in words)]
        about = "Those about you hold in every project."
        if len(found) > SHOWN_FACTS:
            about += f" These are the newest {SHOWN_FACTS} of {len(found):,}; search for the others."
        self._about_facts.setText(about if facts else "Nothing yet. Say “remember that I am vegetarian”.")
        self._search.setVisible(bool(facts or words))
        self._facts.set([self._fact(fact) for fact in found[:SHOWN_FACTS]])

    def _fact(self, fact: Remembered) -> tuple[str, str, Sequence[QWidget]]:
        text = reveal(fact.text)
        correct = IconButton("pencil-outline", f"Correct {text}", partial(self._correct, fact))
        forget = IconButton("trash-can-outline", f"Forget {text}", partial(self._forget, fact))
        return text, reveal(fact.detail), (correct, forget)

    def _forget(self, fact: Remembered) -> None:
        def forget() -> None:
            self._store.run(self._memory.forget_fact(fact.id), self._load)

        confirm(self, "Forget this?", reveal(fact.text), "Forget", forget)

    def _correct(self, fact: Remembered) -> None:
        dialog = Dialog(self, "Correct the fact", size=(520, 260))
        text = QPlainTextEdit(tabChangesFocus=True)
        text.setPlainText(fact.text)
        text.setAccessibleName("Fact")

        def save() -> None:
            saving = self._memory.correct_fact(fact.id, text.toPlainText())
            self._store.link.send(saving, lambda _: dialog.accept(), dialog.complain)

        dialog.body.addWidget(text)
        dialog.buttons.addLayout(row(Button("Cancel", dialog.reject), Button("Save", save, "primary")))
        dialog.accepted.connect(self._load)
        dialog.open()

    def _show_wordings(self, wordings: Sequence[Remembered]) -> None:
        self._about_wordings.setText("When you have corrected Voicebox, say “remember that wording”.")
        self._wordings.set([self._wording(wording) for wording in wordings])

    def _wording(self, wording: Remembered) -> tuple[str, str, Sequence[QWidget]]:
        def remove() -> None:
            self._store.run(self._memory.forget_wording(wording.id), self._load)

        text = reveal(wording.text)
        return text, reveal(wording.detail), (IconButton("trash-can-outline", f"Remove {text}", remove),)
