from PySide6.QtTest import QTest

from tests.support.qt import click, shown, texts, until
from tests.ui.rig import HOSTILE
from tests.ui.settings.desk import control, says
from voicebox_desktop.harness.store.facts import Facts
from voicebox_desktop.harness.store.wordings import Wordings
from voicebox_desktop.ui.widgets import Dialog


def facts(desk):
    return Facts(desk.assistant.db, desk.assistant.session.project)


def stored(desk):
    async def read():
        return [fact.text for fact in facts(desk).newest()], Wordings(desk.assistant.db).newest()

    return desk.run(read())


def test_facts_are_corrected_and_forgotten_and_wordings_removed(desk):
    async def furnish():
        facts(desk).add("I live in Leeds", False, everywhere=True)
        facts(desk).add(HOSTILE, True)
        Wordings(desk.assistant.db).add("brew time", "a timer for four minutes", "set_timer", {})

    desk.start().run(furnish())
    dialog = desk.dialog("Memory")
    says(dialog, "Every project")
    control(dialog, "Correct I live in Leeds").click()
    (editor,) = shown(dialog, Dialog)
    control(editor, "Fact").setPlainText("I live in York")
    click(editor, "Save")
    says(dialog, "I live in York")
    assert stored(desk)[0] == [HOSTILE, "I live in York"]
    control(dialog, "Forget I live in York").click()
    click(shown(dialog, Dialog)[0], "Forget")
    until(lambda: "I live in York" not in texts(dialog))
    control(dialog, "Remove brew time").click()
    until(lambda: stored(desk) == ([HOSTILE], []))


def test_standing_instructions_are_saved_on_closing(desk):
    dialog = desk.start().dialog("Memory")
    dialog.activateWindow()
    field = control(dialog, "Instructions")
    field.setFocus()
    until(field.hasFocus)
    QTest.keyClicks(field, "Be brief.")
    dialog.accept()
    until(lambda: desk.assistant.session.options.instructions == "Be brief.")
