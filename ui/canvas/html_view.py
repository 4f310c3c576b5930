"""Interactive HTML. A page can compute, draw and answer questions, and nothing else."""

import json
import logging
import os
import re
import secrets
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QPainterPath, QRegion, QResizeEvent
from PySide6.QtWebEngineCore import QWebEnginePage, QWebEngineScript
from PySide6.QtWebEngineWidgets import QWebEngineView

from ...harness.canvas.events import (
    MAX_ANSWER_CHARACTERS,
    Answered,
    Died,
    Loaded,
    Offered,
    PageAsked,
    Reloaded,
)
from ..markdown import is_safe_link, open_link
from ..widgets import Button, column, discard, tooltip
from .view import TEXT_CHARACTERS, View, message
from .web_engine import SCHEME, engine

log = logging.getLogger(__name__)

HEARTBEAT_MILLISECONDS = 2000
MAX_MISSED_HEARTBEATS = 6
MAX_MESSAGES = 4000
"""For each heartbeat. A page that logs in a loop would otherwise swamp the window."""

_CORNER = 11
_SETTLING_MILLISECONDS = 40
_ISOLATED = QWebEngineScript.ScriptWorldId.ApplicationWorld
_MAIN = QWebEngineScript.ScriptWorldId.MainWorld
_SELF_CONTAINED = "A page has no network or files, so everything that it uses must be inline."


class _Page(QWebEnginePage):
    said = Signal(str)
    failed = Signal(str)
    reloading = Signal()

    def __init__(self, address: QUrl, parent: QObject) -> None:
        super().__init__(engine().profile, parent)
        self._address = address
        self._opened = False
        self.permissionRequested.connect(lambda permission: permission.deny())
        self.fileSystemAccessRequested.connect(lambda request: request.reject())

    def inject(self, name: str, world: QWebEngineScript.ScriptWorldId, secret: str = "") -> None:
        script = QWebEngineScript()
        script.setSourceCode(Path(__file__).with_name(name).read_text("utf-8").replace("SECRET", secret))
        script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
        script.setWorldId(world)
        script.setRunsOnSubFrames(True)
        self.scripts().insert(script)

    def acceptNavigationRequest(
        self, url: QUrl | str, kind: QWebEnginePage.NavigationType, main: bool
    ) -> bool:
        url = QUrl(url)
        if not main and url.scheme() == "about":
            return True
        if main and url.toString().partition("#")[0] == self._address.toString():
            if self._opened and (
                kind == QWebEnginePage.NavigationType.NavigationTypeReload or not url.hasFragment()
            ):
                self.reloading.emit()
            self._opened = True
            return True
        self.failed.emit(f"Blocked going to {url.toString()[:200]}.")
        return False

    def javaScriptConsoleMessage(
        self, level: QWebEnginePage.JavaScriptConsoleMessageLevel, text: str, line: int, source: str
    ) -> None:
        self.said.emit(text[: MAX_ANSWER_CHARACTERS + 100])
        is_error = level == QWebEnginePage.JavaScriptConsoleMessageLevel.ErrorMessageLevel
        # What the content policy blocks is reported by the guard script, more plainly.
        if is_error and "Content Security Policy" not in text and not text.startswith("Failed to load"):
            self.failed.emit(f"Script error at line {line}: {text[:300]}")

    def createWindow(self, kind: QWebEnginePage.WebWindowType) -> Any:
        self.failed.emit("Blocked a pop-up window.")

    def javaScriptAlert(self, origin: QUrl | str, text: str) -> None:
        self.failed.emit(f"Blocked a pop-up, which has to be part of the page instead: {text[:200]}")

    def javaScriptConfirm(self, origin: QUrl | str, text: str) -> bool:
        self.javaScriptAlert(origin, text)
        return False

    def javaScriptPrompt(self, origin: QUrl | str, text: str, default: str) -> tuple[bool, str]:
        return self.javaScriptConfirm(origin, text), ""

    def chooseFiles(
        self, mode: QWebEnginePage.FileSelectionMode, chosen: Sequence[str], types: Sequence[str]
    ) -> list[str]:
        self.failed.emit("Blocked choosing a file.")
        return []


class HtmlView(View):
    def start(self) -> None:
        page = self.page
        self._secret = secrets.token_hex(16)
        self._messages = self._missed = 0
        self._dead = False
        self._may_start_again = True
        self._address = engine().publish(page.card.id, page.id, page.rendering.text)
        # A window of its own, or Qt would destroy and reopen the main one to give it a GPU surface.
        QGuiApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)
        self.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
        self.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        self.browser = QWebEngineView(self)
        self.web = web = _Page(self._address, self.browser)
        web.inject("guard.js", _ISOLATED, self._secret)
        web.inject("bridge.js", _MAIN)
        web.said.connect(self._hear)
        web.failed.connect(self.complain)
        web.reloading.connect(self._reloading)
        web.linkHovered.connect(self._show_address)
        web.renderProcessTerminated.connect(self._crashed)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._settling.timeout.connect(self._settled)
        web.loadFinished.connect(self._loaded)
        self.browser.setPage(web)
        self.browser.setAccessibleName(page.card.title)
        self.browser.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.browser.setAcceptDrops(False)
        self._box = column(self.browser)
        self.setLayout(self._box)
        web.load(self._address)
        self._heartbeat = QTimer(self, interval=HEARTBEAT_MILLISECONDS)
        self._heartbeat.timeout.connect(self._check_pulse)
        self._heartbeat.start()

    def stop(self) -> None:
        super().stop()
        self._dead = True
        self._heartbeat.stop()
        engine().withdraw(self._address)

    def ask(self, question: PageAsked) -> None:
        if self._dead:
            return
        match question.subject:
            case "text" | "selection":
                script = f"readPage.{question.subject}().slice(0, {TEXT_CHARACTERS + 1}).toWellFormed()"
                self._evaluate(script, partial(self.answer, question))
            case "form":
                self._evaluate("readPage.form()", partial(self._pass_on, question.question))
            case "tool":
                arguments = json.dumps([question.question, question.tool, dict(question.arguments)])
                self.web.runJavaScript(f"void voicebox._call(...JSON.parse({json.dumps(arguments)}))", _MAIN)
            case _:
                super().ask(question)

    def resizeEvent(self, event: QResizeEvent) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(self.rect().adjusted(0, -_CORNER, 0, 0), _CORNER, _CORNER)
        self.setMask(QRegion(outline.toFillPolygon().toPolygon()))  # It follows the pane's lower corners.

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The user's own copying and cutting, which the guard script keeps from the page."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self.web.hasSelection():
            cut = event.matches(QKeySequence.StandardKey.Cut)
            if cut or event.matches(QKeySequence.StandardKey.Copy):
                QGuiApplication.clipboard().setText(self.web.selectedText())
                if cut:
                    self.web.runJavaScript("document.execCommand('delete')", _ISOLATED)
                return True
        return False

    def _evaluate(self, script: str, then: Callable[[str], object]) -> None:
        """A page that goes away calls back with nothing, and that is not an answer."""
        self.web.runJavaScript(
            f"'=' + {script}", _ISOLATED, lambda text: text and not self._dead and then(text[1:])
        )

    def _pass_on(self, question: int, answer: str) -> None:
        self.report(Answered(question, answer[: MAX_ANSWER_CHARACTERS + 1]))

    def _hear(self, text: str) -> None:
        self._messages += 1
        if self._messages > MAX_MESSAGES:
            self._kill("flooded its console")
            return
        match text.split(":", 2):
            case ["voicebox", "offer", definition]:
                self.report(Offered(definition))
            case ["voicebox", "answer", body] if re.match(r"[0-9]{1,12}:", body):
                question, _, answer = body.partition(":")
                self._pass_on(int(question), answer)
            case [self._secret, "link", address]:
                open_link(QUrl(address))
            case [self._secret, "blocked", address]:
                own = address.removeprefix(f"{SCHEME}://{self._address.host()}/")
                advice = "" if any(_SELF_CONTAINED in known for known in self.problems) else _SELF_CONTAINED
                self.complain(f"Blocked {own[:200]}. {advice}".strip())

    def _loaded(self) -> None:
        if keys := self.browser.focusProxy():
            keys.installEventFilter(self)
        self._settling.start()  # Errors and blocked requests trail the load itself.

    def _settled(self) -> None:
        if not self._dead:
            self._evaluate("''", self._ready)

    def _ready(self, _: str) -> None:
        self._may_start_again = False
        self.report(Loaded())

    def _reloading(self) -> None:
        self.report(Reloaded())

    def _show_address(self, address: str) -> None:
        self.browser.setToolTip(tooltip(address[:500]) if is_safe_link(address) else "")

    def _check_pulse(self) -> None:
        self._messages = 0
        if self._missed >= MAX_MISSED_HEARTBEATS:
            self._kill("stopped responding, perhaps in an endless loop")
        elif self.web.renderProcessPid() > 0:
            self._missed += 1
            self._evaluate("''", self._pulse)

    def _pulse(self, _: str) -> None:
        self._missed = 0

    def _kill(self, reason: str) -> None:
        if not self._dead and (renderer := self.web.renderProcessPid()) > 0:
            with suppress(OSError):
                os.kill(renderer, getattr(signal, "SIGKILL", signal.SIGTERM))
        self._die(reason)

    def _crashed(self, status: QWebEnginePage.RenderProcessTerminationStatus, code: int) -> None:
        """A renderer can die as it starts, through no fault of the page, which has no state to lose yet."""
        if self._dead:
            return
        log.warning("A page's renderer ended: %s, code %s", status.name, code)
        if self._may_start_again:
            self._may_start_again = False
            self._settling.stop()
            self.web.load(self._address)
        else:
            self._die("crashed")

    def _die(self, reason: str) -> None:
        if self._dead:
            return
        self._dead = True
        self._heartbeat.stop()
        self.report(Died(reason))
        discard(self.browser)
        again = Button("Reload", self._reload, icon_name="refresh")
        self._box.addWidget(
            message("This page has stopped", f"It {reason}. Nothing else was affected.", again)
        )

    def _reload(self) -> None:
        self._link.send(self._commands.view(self.page.card.id, self.page.version, reload=True))
