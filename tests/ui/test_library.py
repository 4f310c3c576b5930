import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from tests.support.qt import click, pump, shown, texts, until
from tests.ui.rig import PROJECT
from voicebox_desktop.app.errors import Failure
from voicebox_desktop.harness.events import ConversationSummary, Project
from voicebox_desktop.ui.bars import ProjectButton
from voicebox_desktop.ui.dialogs.history import HistoryDialog
from voicebox_desktop.ui.events import ProjectsChanged

OTHER = Project(2, "Thesis", PROJECT.folder.with_name("thesis"), trusted=False)
PAST = [ConversationSummary(7, "Shopping", 0), ConversationSummary(8, "Lisbon ../trip", 0)]


def choose(rig, entry):
    rig.post(ProjectsChanged(PROJECT, (PROJECT, OTHER)))
    menu = rig.window.findChild(ProjectButton).menu()
    next(action for action in menu.actions() if action.text() == entry).trigger()
    pump()


def pick(parent, path):
    chooser = parent.findChild(QFileDialog)
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    chooser.accept()


@pytest.fixture
def history(rig):
    rig.commands.answers["conversations"] = lambda query: [c for c in PAST if query in c.title]
    click(rig.window, "Conversations")
    rig.sent()
    return rig.window.findChild(HistoryDialog)


def test_projects_are_switched_and_opened_from_the_menu(rig, tmp_path):
    choose(rig, "Thesis")
    choose(rig, "Open a folder…")
    pick(rig.window, tmp_path)
    assert rig.sent() == [("switch_project", OTHER), ("open_folder", tmp_path)]


def test_a_refused_project_name_stays_to_be_corrected(qt, rig):
    rig.commands.answers["create_project"] = Failure("That name is taken.")
    choose(rig, "New project…")
    dialog = qt.activeModalWidget()
    QTest.keyClicks(dialog.findChild(QLineEdit), "Home")
    click(dialog, "Create")
    until(lambda: "That name is taken." in texts(dialog))
    assert dialog.findChild(QLineEdit).text() == "Home"


def test_trust_is_confirmed_for_the_folder_that_it_names(qt, rig):
    choose(rig, "Trust this folder…")
    rig.post(ProjectsChanged(OTHER, (PROJECT, OTHER)))
    assert qt.activeModalWidget() is None
    choose(rig, "Trust this folder…")
    assert rig.sent() == []
    click(qt.activeModalWidget(), "Trust")
    assert rig.sent() == [("set_trusted", True)]


def test_a_conversation_is_found_and_opened_by_keyboard(rig, history):
    search = history.findChild(QLineEdit)
    QTest.keyClicks(search, "Lis")
    until(lambda: "Shopping" not in texts(history))
    QTest.keyClick(search, Qt.Key.Key_Return)
    assert rig.sent()[-1] == ("open_conversation", 8)
    until(lambda: not shown(rig.window, HistoryDialog))


def test_deleting_asks_first(qt, rig, history):
    click(history, "Delete…")
    assert rig.sent() == []
    click(qt.activeModalWidget(), "Delete")
    assert rig.sent()[0] == ("delete_conversation", 7)


def test_export_goes_to_the_chosen_file(rig, history, tmp_path):
    QTest.keyClick(history.findChild(QLineEdit), Qt.Key.Key_Down)
    click(history, "Export…")
    assert history.findChild(QFileDialog).selectedFiles()[0].endswith("/Lisbon trip.md")
    pick(history, tmp_path / "trip")
    assert rig.sent() == [("export_conversation", 8, tmp_path / "trip.md")]
