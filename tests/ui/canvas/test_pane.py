import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPdfWriter, QTextCursor, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from tests.support.qt import buttons, click, texts, until
from voicebox_desktop.ui.canvas.invitation import PHRASES, REQUESTS
from voicebox_desktop.ui.events import SetupChanged
from voicebox_desktop.ui.theme import theme


def test_the_empty_canvas_suggests_what_works_with_the_model(easel, link):
    link.post(SetupChanged("light", "", "big", weak_model=False))
    until(lambda: buttons(easel.pane, REQUESTS[0][1]))
    link.post(SetupChanged("light", "", "small", weak_model=True))
    click(easel.pane, PHRASES[0][1])
    until(lambda: "milk\neggs" in (easel.pane.front.text() if easel.pane.front else ""))
    assert not easel.bench.model.requests


def test_the_pane_starts_without_the_web_engine():
    check = (
        "import sys, voicebox_desktop.ui.canvas.pane; sys.exit(any('WebEngine' in m for m in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize("kind", ["markdown", "text", "code", "diff"])
def test_a_long_text_arrives_whole_and_its_selection_can_be_read(easel, kind):
    lines = [f"line{number} <b>" for number in range(1500)]
    easel.show(kind, "\n\n".join(lines))
    editor = easel.pane.front.editor
    until(lambda: lines[-1] in editor.toPlainText())
    assert list(filter(None, editor.toPlainText().splitlines())) == lines
    assert easel.call("page_selection").output == "Nothing is selected."
    editor.moveCursor(QTextCursor.MoveOperation.EndOfWord, QTextCursor.MoveMode.KeepAnchor)
    assert easel.call("page_selection").output == "line0"


def test_a_long_numbered_list_counts_on(easel):
    easel.show("markdown", "".join(f"1. item{number}\n" for number in range(1, 401)))
    document = easel.pane.front.editor.document()
    until(lambda: "item400" in document.toPlainText())
    last = document.find("item400").block()
    assert last.textList().itemText(last) == "400."


def test_code_is_highlighted_in_the_colours_of_the_theme(easel):
    easel.show("code", "def f():\n    return 'x'", "f.py")
    editor = easel.pane.front.editor

    def ink(word):
        return editor.document().find(word).charFormat().foreground().color().name()

    keyword = ink("return")
    assert keyword != ink("x")
    theme().choose("dark")
    assert ink("return") != keyword


def test_a_table_sorts_by_value_and_is_copied_without_formulas(easel):
    easel.show("table", "name;km\nb;10,5\n=c;\na;9\n")
    view = easel.pane.front
    QTest.mouseClick(
        view.header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(view.header.length() - 40, 9)
    )
    until(lambda: view.text() == "name\tkm\na\t9.0\nb\t10.5\n=c\t")
    assert view.table.model().headerData(1, Qt.Orientation.Horizontal) == "km ↑"
    assert easel.call("page_selection").output == "Nothing is selected."
    view.table.selectRow(1)
    assert easel.call("page_selection").output == "name\tkm\nb\t10.5"
    click(easel.pane, "Copy")
    until(lambda: "'=c" in QGuiApplication.clipboard().text())


def test_a_tiny_number_is_not_shown_as_zero(easel):
    easel.show("table", "p\n1.5e-12\n")
    assert easel.pane.front.text() == "p\n1.5e-12"


def test_a_picture_is_drawn_and_can_be_seen_by_the_model(easel):
    image = QImage(400, 400, QImage.Format.Format_RGB32)
    image.fill("red")
    image.save(str(easel.bench.workspace / "red.png"))
    assert easel.call("show", path="red.png").status == "ok"
    seen = QImage.fromData(easel.call("page_picture").images[0])
    assert seen.pixelColor(seen.rect().center()).name() == "#ff0000"


def test_a_pdf_is_drawn_and_can_be_read(easel):
    QTextDocument("The lease").print_(QPdfWriter(str(easel.bench.workspace / "lease.pdf")))
    assert easel.call("show", path="lease.pdf").status == "ok"
    assert "The lease" in " ".join(easel.call("page_text").output.split())


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG\r\n"), ("a.pdf", b"%PDF-1.4")])
def test_a_damaged_file_is_reported_to_the_user_and_the_model(easel, name, start):
    (easel.bench.workspace / name).write_bytes(start + b" and no more")
    result = easel.call("show", path=name)
    assert result.status == "error"
    assert "damaged" in result.output
    assert "damaged" in texts(easel.pane)


def test_versions_cards_and_closing_by_mouse(easel):
    for title, content in (("Plan", "one"), ("Plan", "two"), ("<i>Other", "three")):
        easel.show("text", content, title)
    for button, content in (("Plan", "two"), ("Previous version", "one"), ("Close", "three")):
        click(easel.pane, button)
        until(lambda content=content: easel.pane.front.text() == content)
    click(easel.pane, "Close")
    until(lambda: "What shall we make?" in texts(easel.pane))


def test_an_artefact_is_saved_where_the_user_says(easel, tmp_path):
    easel.show("table", '[{"a": "=x", "b": 2}]')
    click(easel.pane, "Save as…")
    dialog = easel.pane.findChild(QFileDialog)
    dialog.fileSelected.emit(str(tmp_path / "out.csv"))
    until((tmp_path / "out.csv").exists)
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "a,b\n'=x,2\n"


def test_opening_outside_never_runs_a_program(easel):
    for name, opened in (("notes.md", "notes.md"), ("run.bat", "run.bat.txt")):
        (easel.bench.workspace / name).write_text("echo")
        easel.call("show", path=name)
        easel.drawn()
        click(easel.pane, "Open outside")
        until(lambda opened=opened: easel.opened and easel.opened[-1].name == opened)
    assert easel.opened[0].parent == easel.bench.workspace


def test_an_update_keeps_the_focus_and_the_place(easel):
    easel.window.activateWindow()
    easel.typing.setFocus()
    until(easel.typing.hasFocus)
    easel.show("text", "line\n" * 300)
    until(lambda: easel.pane.front.editor.document().blockCount() == 300)
    easel.pane.front.editor.verticalScrollBar().setValue(100)
    easel.show("text", "line\n" * 301)
    until(lambda: easel.pane.front.scrolled() == 100)
    window = easel.window.winId()
    easel.show("html", "<input autofocus><script>document.querySelector('input').focus(); focus()</script>")
    assert easel.typing.hasFocus()
    assert easel.window.winId() == window


def test_text_after_numbers_is_set_apart_on_screen_only(easel):
    easel.show("table", "km,city\n5,Oslo\n")
    view = easel.pane.front
    assert view.table.model().index(0, 1).data().startswith("\N{EM SPACE}")
    assert view.text() == "km\tcity\n5\tOslo"
