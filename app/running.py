"""The running app, with or without a window: its parts started, kept in step and stopped."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from ..audio.devices import Devices
from ..audio.events import Heard
from ..audio.voice import Voice, VoiceOptions
from ..harness.authority.questions import Questions
from ..harness.events import (
    Answer,
    ConversationOpened,
    Emit,
    Question,
    QuestionAsked,
    QuestionClosed,
    TurnEnded,
    TurnStarted,
    Verdict,
)
from ..harness.host import Desktop
from ..harness.session import Session, Words
from ..harness.tool import USER, Caller
from ..harness.tools.editing import FileChanged
from ..harness.tools.timers import keep_time
from ..models.weights import Progress
from ..ui.events import Download, Quitting, RaiseWindow, SetupChanged
from .api.instance import publish_door
from .core.assembly import Assembly
from .core.attach import attach
from .core.conversation import Conversation
from .core.projects import Projects
from .errors import Failure
from .hub import Hub, Tasks
from .paths import Paths
from .settings.live import LiveSettings
from .settings.schema import Settings
from .system.interpreter import shorten_pauses
from .system.launcher import follow_start_at_login
from .voice.narrator import Narrator
from .voice.speech_models import SpeechModels
from .voice.talk_key import TalkKey
from .voice.vocabulary import vocabulary

API = Caller("api", "The local API")
_FIRST_TURN_IMPORTS = ("hassil", "jsonschema", "markdown_it")


class Application:
    """Made and used on the asyncio thread. It implements the window's `Commands`."""

    def __init__(
        self,
        paths: Paths,
        settings: Settings,
        hub: Hub,
        *,
        workspace: Path | None = None,
        allow: Iterable[str] = (),
        desktop: Desktop | None = None,
        canvas: Emit | None = None,
        devices: Devices | None = None,
    ) -> None:
        self.hub = hub
        self._loop = asyncio.get_running_loop()
        self._tasks = Tasks(hub)
        self.quitting = asyncio.Event()
        self._has_window = desktop is not None
        self._talked_to = False
        self.questions = Questions(hub.emit)
        self.assembly = Assembly(paths, settings, hub, self._show_progress)
        self.assembly.host = replace(
            self.assembly.host,
            asker=self,
            desktop=desktop,
            canvas=canvas,
            allow=frozenset(allow),
            hold=self._hold,
        )
        self.live_settings = LiveSettings(paths.settings, hub, self._apply)
        self.assembly.agents.save = self.live_settings.change
        self.speech = SpeechModels(
            settings.speech,
            self.assembly.weights,
            lambda progress: self._from_thread(self._show_progress, progress),
            lambda text: self._from_thread(hub.notice, "recogniser", text),
        )
        self.voice = Voice(
            VoiceOptions(**asdict(settings.audio)),
            load_recogniser=self.speech.load_recogniser,
            load_synthesiser=self.speech.load_synthesiser,
            emit=hub.emit,
            on_heard=self._hear,
            devices=devices,
        )
        self.talk_key = TalkKey(self.voice, hub, self._from_thread, self._show_setup)
        self.projects = Projects(self.assembly, self.assembly.project(workspace))
        self.narrator = Narrator(
            self.voice, hub, lambda *cut: self.session.log.mark_cut(*cut), self.voice.gap
        )
        self.conversation = Conversation(
            self.projects, self.narrator, hub, self.questions, self.set_hands_free
        )
        hub.add(self._on_event)

    @property
    def session(self) -> Session:
        return self.projects.session

    @property
    def settings(self) -> Settings:
        return self.assembly.settings

    async def run(self, *, warm_model: bool = True) -> None:
        """Serve until asked to quit."""
        async with self.started():
            # The server's imports can wait: the window is up and recording by now.
            door = await asyncio.to_thread(importlib.import_module, ".api.door", __package__)
            async with door.open_door(self) as server:
                publish_door(self.assembly.paths, server.port, server.token)
                self._tasks.start(self._warm_up(warm_model))
                await self.quitting.wait()
                self.hub.emit(Quitting())

    @asynccontextmanager
    async def started(self) -> AsyncIterator[None]:
        try:
            self.bind_hotkey()
            await self.talk_key.bound()  # Loading the models would hold it up.
            self.voice.start()
            self.projects.resume()
            if self.assembly.db.notice:
                self.hub.notice("history", self.assembly.db.notice)
            self._tasks.start(self.live_settings.watch())
            self._tasks.start(keep_time(self.assembly.db, self.hub.emit))
            yield
        finally:
            await self._stop()

    def status(self) -> dict[str, object]:
        question = self.questions.live
        return {
            "state": self.voice.state.value,
            "audio": self.voice.ledger().as_json(),
            "hands_free": self.settings.audio.hands_free,
            "project": self.session.project.name,
            "conversation": self.session.conversation,
            "model": self.assembly.model_label,
            "question": question.spoken if question else None,
            "window": self._has_window,
            "broker": asdict(self.projects.current.canvas.pages.broker.counts),
            "hotkey_problem": self.talk_key.problem or None,
        }

    def bind_hotkey(self) -> None:
        if self._has_window:
            self.talk_key.bind(self.settings.desktop.hotkey)
        self._show_setup()

    def warm_model(self) -> None:
        self._tasks.start(self._warm_model())

    async def apply_start_at_login(self) -> None:
        wanted, marker = self.settings.desktop.start_at_login, self.assembly.paths.data / "starts-at-login"
        try:
            await asyncio.to_thread(follow_start_at_login, wanted, marker)
        except Failure as error:
            self.hub.notice("start_at_login", f"Starting at login could not be changed. {error}")

    async def press(self) -> None:
        self.voice.press()

    async def release(self) -> None:
        self.voice.release()

    async def toggle(self) -> None:
        self.voice.toggle()

    async def hush(self) -> None:
        self.voice.hush()

    async def abort(self) -> None:
        self.voice.discard()
        await self.conversation.abort()

    async def set_hands_free(self, on: bool) -> None:
        await self.live_settings.change({"audio.hands_free": on})

    async def send(self, text: str) -> None:
        self.conversation.hear(Words(text), aloud=self.settings.speech.speak_typed)

    def send_from_api(self, text: str) -> None:
        self._talked_to = False
        self.conversation.hear(Words(text, caller=API), aloud=self.settings.speech.speak_typed)

    async def resend(self, text: str) -> None:
        await self.conversation.abort()
        self.conversation.hear(Words(text), aloud=True)

    async def answer(self, question: str, verdict: Verdict, words: str = "") -> None:
        self.questions.answer(question, Answer(verdict, words))

    async def undo(self, change: int) -> None:
        result = await self.session.call("undo", {"change": change}, USER)
        if result.status != "ok":
            raise Failure(result.output)
        self.session.note(f"The user undid a change. {result.output}")

    async def attach(self, files: Sequence[Path]) -> list[str]:
        session, names = self.session, []
        for file in files:
            copy = await asyncio.to_thread(attach, session.workspace, file)
            names.append(session.workspace.name(copy))
            session.emit(FileChanged(copy))
        return names

    async def cancel_download(self, name: str) -> None:
        if name == "chat":
            self.assembly.chat.cancel_download()
        self.speech.cancel_download(name)

    async def raise_window(self) -> None:
        if not self._has_window:
            raise Failure("Voicebox is running with no window. End it with `voicebox ctl quit` first.")
        self.hub.emit(RaiseWindow())

    async def quit(self) -> None:
        self.quitting.set()

    async def ask(self, question: Question) -> Answer | None:
        """With no window, only somebody who is talking to it can answer."""
        return await self.questions.ask(question) if self._has_window or self._talked_to else None

    def _hear(self, heard: Heard) -> None:
        self._talked_to = True
        self.conversation.hear(Words(heard.text, spoken=True), aloud=True, heard=heard)

    async def _hold(self) -> None:
        await self.narrator.record_cuts()
        await self.voice.settled()
        await self.narrator.record_cuts()

    def _on_event(self, event: object) -> None:
        if isinstance(event, TurnStarted | TurnEnded):
            self.voice.set_thinking(isinstance(event, TurnStarted))
        if isinstance(event, QuestionAsked | QuestionClosed):
            self.voice.set_expecting_answer(isinstance(event, QuestionAsked))
        if isinstance(event, TurnEnded | ConversationOpened):
            self.voice.set_vocabulary(vocabulary(self.settings, self.session))

    async def _warm_up(self, warm_model: bool) -> None:
        for module in _FIRST_TURN_IMPORTS:
            await asyncio.to_thread(importlib.import_module, module)
        if warm_model:
            await self._warm_model()
        shorten_pauses()

    async def _warm_model(self) -> None:
        await self.assembly.warm(self.session)
        self._show_setup()

    async def _apply(self, settings: Settings, new_key: bool) -> None:
        before, chat = self.settings, self.assembly.chat
        await self.assembly.apply(settings, new_key=new_key)
        old, new = before.speech, settings.speech
        self.speech.settings = new
        self.voice.reload(
            self.speech.load_recogniser
            if (old.whisper, old.language) != (new.whisper, new.language)
            else None,
            self.speech.load_synthesiser if (old.voice, old.speed) != (new.voice, new.speed) else None,
        )
        self.voice.apply(VoiceOptions(**asdict(settings.audio)))
        self.voice.set_vocabulary(vocabulary(self.settings, self.session))
        if before.desktop.hotkey != settings.desktop.hotkey:
            self.bind_hotkey()
        await self.apply_start_at_login()
        if chat is not self.assembly.chat:
            self.warm_model()
        self._show_setup()

    def _show_setup(self) -> None:
        desktop, assembly = self.settings.desktop, self.assembly
        hotkey = desktop.hotkey if self._has_window and not self.talk_key.problem else ""
        self.hub.emit(SetupChanged(desktop.theme, hotkey, assembly.model_label, assembly.weak_model))

    def _show_progress(self, progress: Progress) -> None:
        finished = 0 < progress.total == progress.done
        self.hub.emit(Download(progress.name, progress.label, progress.done, progress.total, finished))

    def _from_thread(self, function: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # A download can outlast the loop.
            self._loop.call_soon_threadsafe(function, *arguments)

    async def _stop(self) -> None:
        self.talk_key.release()
        self.speech.cancel_download()
        await self._tasks.cancel()
        await self.conversation.close()
        await self.narrator.close()
        await self.voice.close()
        await self.assembly.close()
