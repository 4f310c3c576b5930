"""What an agent has planned, done and said so far."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..events import Ran, Status
from ..files.workspace import Workspace
from ..text import shorten
from ..tool import ToolError
from .diffs import describe_edit
from .events import PlanItem, Step, StepState

MAX_TITLE = 200
MAX_STEP_DIFF = 10_000
ENDINGS: dict[StepState, tuple[Status, Ran]] = {
    "done": ("ok", "yes"),
    "failed": ("error", "yes"),
    "refused": ("denied", "no"),
    "stopped": ("no_answer", "unknown"),
}
_PATH_ARGUMENTS = ("path", "file_path", "filePath", "filepath", "notebook_path", "dir_path")
_EDITING = ("edit", "delete", "move")


@dataclass(frozen=True)
class Edit:
    path: str
    old: str | None
    new: str | None
    """None deletes the file."""


@dataclass
class Action:
    """One tool call of the agent's, put together from all that it has reported about it."""

    id: str
    title: str = ""
    kind: str = "other"
    state: StepState = "pending"
    paths: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    arguments: dict[str, Any] = field(default_factory=dict)
    server: str = ""
    """The MCP server whose tool it is, where the agent says so."""

    @property
    def files(self) -> list[str]:
        named = (self.arguments.get(key) for key in _PATH_ARGUMENTS)
        paths = [*self.paths, *(edit.path for edit in self.edits)]
        return list(dict.fromkeys(paths or [name for name in named if isinstance(name, str)]))

    @property
    def may_have_written(self) -> bool:
        return self.kind in (*_EDITING, "execute") and self.state not in ("pending", "refused")


@dataclass(frozen=True)
class Prose:
    text: str


News = Prose | Step | tuple[PlanItem, ...]


def halted(plan: tuple[PlanItem, ...]) -> tuple[PlanItem, ...]:
    return tuple(replace(item, state="stopped") if item.state == "running" else item for item in plan)


class Progress:
    def __init__(self, workspace: Workspace, tell: Callable[[News], None]) -> None:
        self._workspace = workspace
        self._tell = tell
        self._actions: dict[str, Action] = {}
        self._diffs: dict[Edit, str] = {}
        self._acted_since_words = False
        self.plan: tuple[PlanItem, ...] = ()
        self.steps: dict[str, Step] = {}
        self.words = ""
        """Its latest stretch of prose, which at the end is its summary."""
        self.empty = True
        """Nothing was said or done in this turn."""
        self.cut_a_command = False

    @property
    def may_have_written(self) -> bool:
        return any(action.may_have_written for action in self._actions.values())

    def edited(self) -> set[str]:
        """The workspace files that the agent says it has changed."""
        names = set()
        for action in self._actions.values():
            for file in action.files if action.kind in _EDITING and action.may_have_written else ():
                with suppress(ToolError):
                    names.add(self._workspace.name(self._workspace.resolve(file)))
        return names

    def begin_turn(self) -> None:
        self.words, self.empty, self.cut_a_command = "", True, False

    def say(self, text: str) -> None:
        if self._acted_since_words:
            if not text.strip():
                return
            if self.words:
                self._tell(Prose("\n\n"))
            self.words, self._acted_since_words = "", False
        self.words += text
        self.empty &= not text.strip()
        self._tell(Prose(text))

    def set_plan(self, plan: tuple[PlanItem, ...]) -> None:
        self.plan = plan
        self._tell(plan)

    def action(self, id: str) -> Action:
        if id not in self._actions:
            self._actions[id] = Action(id)
            self._acted_since_words, self.empty = True, False
        return self._actions[id]

    def report(self, action: Action) -> None:
        for edit in action.edits:
            if edit not in self._diffs:
                self._diffs[edit] = describe_edit(self._workspace, edit.path, edit.old, edit.new)
        diff = shorten("".join(self._diffs[edit] for edit in action.edits), MAX_STEP_DIFF)
        bare_verb = action.title.isalpha()
        title = " ".join([action.title, *action.paths]) if bare_verb else action.title
        title = " ".join(title.replace(f"{self._workspace.root}/", "").split()) or "Use a tool"
        step = Step(action.id, title[:MAX_TITLE], action.state, diff)
        if self.steps.get(action.id) != step:
            self.steps[action.id] = step
            self._tell(step)

    def stop_unfinished(self) -> None:
        """Before cancelling, since some agents go on to report a cancelled command as completed."""
        for action in self._actions.values():
            if action.state in ("pending", "running"):
                self.cut_a_command |= (action.kind, action.state) == ("execute", "running")
                action.state = "stopped"
                self.report(action)
        self.plan = halted(self.plan)
