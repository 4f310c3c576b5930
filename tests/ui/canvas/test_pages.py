"""HTML in the real web engine."""

import json
import os
import signal
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from tests.support.qt import click, texts, until
from voicebox_desktop.harness.canvas.broker import Counts
from voicebox_desktop.ui.canvas.html_view import HtmlView

GAME = """<script>
const secret = crypto.getRandomValues(new Uint32Array(1))[0];
let hold = false, asked = false;
voicebox.registerTool(
  {name: "read_secret", description: "The secret.", result: {type: "integer"}, readOnly: true},
  () => { asked = true; return hold === true ? new Promise(() => {}) : hold || secret; },
);
</script>"""
WHOLE = "position: fixed; inset: 0; width: 100%"


def click_page(easel):
    def clicked():  # A page takes no input until its first frame is drawn.
        QTest.mouseClick(easel.pane.front.browser.focusProxy(), Qt.MouseButton.LeftButton, pos=QPoint(50, 50))
        return easel.script("navigator.userActivation.hasBeenActive")

    until(clicked)


def test_an_authored_tool_reads_a_value_that_exists_only_in_the_page(easel):
    bench = easel.bench
    bench.person.answers.extend(["once", "once"])
    definition = {
        "name": "peek",
        "description": "Read the game's secret.",
        "parameters": {"type": "object", "properties": {}},
        "primitive": "tool",
        "bounds": {"tool": "read_secret"},
    }
    bench.model.reply(("show", {"title": "Game", "kind": "html", "content": GAME}))
    bench.model.reply(("create_tool", definition)).reply(("peek", {})).reply("There.")
    easel.run(bench.say("make a game, and a tool to peek at it"))
    assert [result.status for result in bench.results] == ["ok", "ok", "ok"]
    assert bench.results[-1].output == easel.script("String(secret)")
    assert bench.session.log.untrusted_count() == 2
    decisions = {
        row[0]: row[1:]
        for row in bench.db.rows("SELECT tool, result, reason FROM audit WHERE stage = 'decision'")
    }
    assert (
        decisions["use_page_tools"] == decisions["create_tool"] == ("allowed", "The user approved it once.")
    )
    assert decisions["peek"][0] == decisions["read_secret"][0] == "allowed"

    easel.script("hold = 'not a number'")
    assert "does not fit its schema" in easel.call("peek").output

    easel.script("hold = true; asked = false")
    call = easel.start(bench.call("peek"))
    until(lambda: easel.script("asked"))
    click(easel.pane, "Close")
    result = easel.finish(call)
    assert (result.status, result.ran) == ("no_answer", "unknown")
    assert "was closed" in result.output
    assert bench.db.rows("SELECT tool, result FROM audit ORDER BY id DESC")[0][:] == ("peek", "no_answer")
    assert easel.canvas.pages.broker.counts == Counts(sent=3, received=2, delivered=1)


def test_the_manuals_mini_app_works(easel):
    manual = (Path(__file__).parents[3] / "docs/canvas.md").read_text("utf-8")
    easel.bench.person.otherwise = "once"
    assert "add_points" in easel.show("html", manual.split("```html")[1].split("```")[0]).output
    assert easel.call("add_points", points=5).output == easel.call("page_text").output == "5"


def test_a_page_of_three_megabytes_renders_and_the_model_is_told_what_was_blocked(easel):
    page = "<script src='https://cdn.invalid/chart.js'></script>"
    page += f"<!--{'x' * 3_000_000}--><p>Thé end<script>boom()</script>"
    result = easel.show("html", page)
    assert (result.status, result.untrusted) == ("error", True)
    for words in ("Blocked https://cdn.invalid/chart.js", "boom is not defined"):
        assert words in result.output
        assert words in texts(easel.pane)
    assert easel.call("page_text").output == "Thé end"


def test_the_form_the_selection_and_a_picture_are_read_from_the_page(easel):
    easel.show(
        "html",
        "<body bgcolor=lime><p id=p>Chosen words</p><form><label>Bill <input id=b></label>"
        "<input type=password value=x><input type=checkbox name=tip checked><button id=go>Go</button></form>",
    )
    easel.script("b.value = '42'; go.click(); getSelection().selectAllChildren(p); JSON.stringify = null; 0")
    assert json.loads(easel.call("page_form").output) == {"Bill": "42", "tip": True}
    assert easel.call("page_selection").output == "Chosen words"
    until(
        lambda: QImage.fromData(easel.call("page_picture").images[0]).pixelColor(300, 300).name() == "#00ff00"
    )
    assert not easel.pane.front.problems


def test_a_page_keeps_its_state_behind_others_and_shares_no_storage(easel):
    easel.show("html", "<script>localStorage.kept = 1; let state = 0</script>", "First")
    easel.script("state = 7")
    assert easel.pane.front.web.profile().isOffTheRecord()
    easel.show("html", "<p>", "Second")
    assert easel.script("localStorage.length") == 0
    easel.run(easel.bench.say("go back"))
    assert easel.script("state") == 7


def test_a_link_opens_only_on_a_real_click(easel, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    easel.show("html", f"<a id=a href='https://example.invalid/' style='{WHOLE}'>Stay</a>")
    easel.script("console.debug('SECRET:link:https://forged.invalid/'); a.click()")
    until(lambda: "Blocked going to" in texts(easel.pane))
    assert not opened
    click_page(easel)
    assert set(until(lambda: opened)) == {"https://example.invalid/"}
    assert easel.call("page_text").output == "Stay"


def test_even_a_click_gives_no_clipboard_pop_up_or_device(easel):
    QGuiApplication.clipboard().setText("mine")
    tries = """
        const fresh = document.body.appendChild(document.createElement('iframe')).contentDocument;
        fresh.write('framed'); fresh.execCommand('selectAll'); fresh.execCommand('copy');
        t.select(); document.execCommand('copy'); document.execCommand('paste');
        window.popup = window.open(); alert('hi')"""
    easel.show("html", f'<textarea id=t>theirs</textarea><button style="{WHOLE}" onclick="{tries}"></button>')
    click_page(easel)
    until(lambda: "pop-up, which" in texts(easel.pane))
    assert QGuiApplication.clipboard().text() == "mine"
    assert easel.script(
        "t.value === 'theirs' && !navigator.clipboard && !navigator.mediaDevices && !navigator.usb"
    )
    until(lambda: easel.script("!popup || popup.closed"))
    easel.script("t.focus(); t.setSelectionRange(0, 3)")
    until(lambda: easel.pane.front.web.selectedText() == "the")
    QTest.keyClick(easel.pane.front.browser.focusProxy(), Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    until(lambda: QGuiApplication.clipboard().text() == "the")


@pytest.mark.parametrize("fault", ["stopped responding", "flooded", "crashed", "reloaded"])
def test_a_failing_page_ends_its_call_and_costs_no_other(easel, fault):
    easel.bench.person.otherwise = "once"
    easel.show("html", "<p>Bystander", "Other")
    easel.show("html", GAME)
    view = easel.pane.front
    easel.script("hold = true")
    call = easel.start(easel.bench.call("read_secret"))
    until(lambda: easel.script("asked"))
    if fault == "crashed":
        os.kill(view.web.renderProcessPid(), signal.SIGKILL)
    else:
        scripts = {
            "stopped responding": "for (;;);",
            "flooded": "for (;;) console.log(1)",
            "reloaded": "location.reload()",
        }
        easel.script(f"setTimeout(() => {{ {scripts[fault]} }})")
        if fault == "stopped responding":
            view._heartbeat.start(20)
    result = easel.finish(call)
    assert result.status == "no_answer"
    assert fault in result.output
    if fault != "reloaded":
        click(view, "Reload")
        until(lambda: easel.pane.front is not view)
    easel.drawn()
    assert easel.call("read_secret").status == "ok"
    easel.run(easel.bench.say("go back"))
    assert easel.call("page_text").output == "Bystander"


@pytest.mark.parametrize(("crashes", "outcome"), [(1, "Hello"), (2, "crashed")])
def test_a_renderer_that_dies_as_it_starts_is_tried_once_more(easel, monkeypatch, crashes, outcome):
    killed, start = [], HtmlView.start

    def kill(renderer):
        if len(killed) < crashes:
            killed.append(renderer)
            os.kill(renderer, signal.SIGKILL)

    def doomed_start(view):
        start(view)
        view.web.loadFinished.connect(lambda loaded: loaded and kill(view.web.renderProcessPid()))

    monkeypatch.setattr(HtmlView, "start", doomed_start)
    easel.call("show", title="Trial", kind="html", content="<p>Hello")
    assert outcome in easel.call("page_text").output
    assert len(killed) == crashes


def test_a_page_gives_no_other_widget_a_window_of_its_own(easel):
    easel.show("html", "<p>Hello</p>")
    view = easel.pane.front
    others = [w for w in easel.pane.findChildren(QWidget) if not (view.isAncestorOf(w) or w.isWindow())]
    assert [widget for widget in others if widget.internalWinId()] == []
