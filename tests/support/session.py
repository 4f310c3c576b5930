"""A real session on a real database, with a model and a person that the test scripts."""

import asyncio
from collections import deque

from voicebox_desktop.harness import features
from voicebox_desktop.harness.events import Answer, CallEnded, ReplyEnded
from voicebox_desktop.harness.host import Host
from voicebox_desktop.harness.session import Session, Words
from voicebox_desktop.harness.store.database import Database
from voicebox_desktop.harness.store.projects import ProjectStore
from voicebox_desktop.harness.tool import MODEL
from voicebox_desktop.models.messages import Message, TextDelta, ToolCall


class ScriptedModel:
    """Replies in order. A part is text, a `(tool, arguments)` pair, an event to await or an error."""

    def __init__(self, window=32_000, *, guided=False):
        self.window = window
        self.guided = guided
        self.requests = []
        self._replies = deque()

    def reply(self, *parts):
        self._replies.append(parts)
        return self

    def offered(self, index=-1):
        return [tool.name for tool in self.requests[index].tools]

    async def stream(self, request):
        self.requests.append(request)
        text, calls = "", []
        for part in self._replies.popleft() if self._replies else ("Done.",):
            await asyncio.sleep(0)
            if isinstance(part, str):
                text += part
                yield TextDelta(part)
            elif isinstance(part, asyncio.Event):
                await part.wait()
            elif isinstance(part, Exception):
                raise part
            else:
                calls.append(ToolCall(f"call_{len(self.requests)}_{len(calls)}", *part))
        yield Message("assistant", text, tuple(calls))


class Person:
    """Gives the verdicts in `answers`, in order, and then `otherwise`."""

    def __init__(self, *answers, otherwise="no"):
        self.answers = deque(answers)
        self.otherwise = otherwise
        self.questions = []

    async def ask(self, question):
        self.questions.append(question)
        return Answer(self.answers.popleft() if self.answers else self.otherwise)


class Bench:
    """`async with Bench(tmp_path) as bench`. A second one on the same folder is a restart."""

    def __init__(self, folder, *, conversation=None, model=None, **host):
        self.workspace = folder / "workspace"
        self.workspace.mkdir(parents=True, exist_ok=True)
        self.events = []
        self.model = model or ScriptedModel()
        self.person = host.setdefault("asker", Person())
        self.db = Database(folder / "history.db")
        project = ProjectStore(self.db).at(self.workspace)
        self.session = Session(self.db, project, self.model, Host(self.events.append, **host))
        self.canvas, self.tools = features.install(self.session)
        self.session.open(conversation)

    async def say(self, text):
        """Take a turn and return its last reply."""
        start = len(self.events)
        await self.session.respond(Words(text))
        return next((e.text for e in reversed(self.events[start:]) if isinstance(e, ReplyEnded)), "")

    async def call(self, tool, /, **arguments):
        """One call through the gate, as the model."""
        return await self.session.call(tool, arguments, MODEL)

    def seen(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def results(self):
        return self.seen(CallEnded)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.session.close()
        self.db.close()
