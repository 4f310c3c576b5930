"""A job in the conversation: its plan, its steps with their diffs, and how it ended."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QSyntaxHighlighter
from PySide6.QtWidgets import QBoxLayout, QWidget

from ..harness.agents.events import JobCard, JobState, PlanItem, Step, StepState
from .conversation.calls import Disclosure
from .theme import theme
from .widgets import (
    STRETCH,
    Button,
    Card,
    Chip,
    Glyph,
    Label,
    Line,
    TextView,
    clear,
    column,
    discard,
    restyle,
    row,
)
from .wording import reveal

RECENT_STEPS = 4
TALLEST_TASK = 100
TALLEST_TEXT = 260
STATES: dict[JobState, tuple[str, str]] = {
    "working": ("Working", "accent"),
    "asking": ("Waiting for you", "warning"),
    "paused": ("Paused", "warning"),
    "done": ("Done", "success"),
    "failed": ("Failed", "danger"),
    "cancelled": ("Cancelled", ""),
    "interrupted": ("Interrupted", "warning"),
}
_MARKS: dict[StepState, tuple[str, str]] = {
    "pending": ("circle-outline", "faint"),
    "running": ("progress-clock", "accent_text"),
    "done": ("check", "success"),
    "failed": ("alert-circle-outline", "danger"),
    "refused": ("cancel", "muted"),
    "stopped": ("stop-circle-outline", "muted"),
}


class JobView(Card):
    def __init__(self, job: JobCard, cancel: Callable[[], None], resume: Callable[[], None]) -> None:
        super().__init__()
        self.setAccessibleName(f"Job for {job.name}")
        self._job = job
        self._shown_plan: tuple[PlanItem, ...] = ()
        self._lines: dict[str, _StepLine] = {}
        self._state = Chip()
        self._resume = Button("Resume", resume, "link")
        self._cancel = Button("Cancel", cancel, "link")
        self._plan, self._steps = column(spacing=4), column(spacing=0)
        self._steps_heading = Label("Steps", "small")
        self._earlier = Disclosure("", "dots-horizontal")
        self._earlier.toggled.connect(self._show_steps)
        self._outcome = TextView()
        self._opener = Disclosure(f"What {job.name} wrote", "text")
        self._words = TextView(role="muted", tallest=TALLEST_TEXT)
        self._opener.toggled.connect(self._words.setVisible)
        name = Line(job.name, "strong")
        self.body.addLayout(
            row(Glyph("robot-outline", "accent_text"), name, self._state, STRETCH, self._resume, self._cancel)
        )
        self.body.addWidget(TextView(reveal(job.task), tallest=TALLEST_TASK))
        if job.warning:
            self.body.addLayout(_marked("alert-outline", "warning", Label(job.warning, "warning", wrap=True)))
        self.body.addLayout(self._plan)
        self.body.addLayout(
            column(self._steps_heading, self._earlier, self._steps, self._opener, self._words, spacing=0)
        )
        self.body.addWidget(self._outcome)
        self._words.hide()
        self.fill(job)

    def fill(self, job: JobCard) -> None:
        self._job = job
        word, tone = STATES[job.state]
        self._state.setText(word)
        restyle(self._state, tone=tone)
        self._resume.setVisible(job.state == "paused")
        self._cancel.setVisible(not job.ended)
        self._opener.setVisible(bool(job.words.strip()))
        self._outcome.setVisible(bool(job.outcome))
        for view, text in ((self._outcome, job.outcome.replace("`", "")), (self._words, job.words.strip())):
            if view.toPlainText() != reveal(text):  # Setting it would drop the selection.
                view.setPlainText(reveal(text))
        if job.plan != self._shown_plan:
            self._shown_plan = job.plan
            clear(self._plan)
            self._plan.addWidget(Label("Plan", "small"))
            for item in job.plan:
                self._plan.addLayout(_marked(*_MARKS[item.state], Label(item.text, wrap=True)))
        self._show_steps()

    def _show_steps(self) -> None:
        steps, everything = self._job.steps, self._earlier.isChecked()
        self._steps_heading.setVisible(bool(steps and self._job.plan))
        self._earlier.setVisible(len(steps) > RECENT_STEPS)
        self._earlier.set_text("Fewer steps" if everything else f"All {len(steps)} steps")
        wanted = {step.id: step for step in (steps if everything else steps[-RECENT_STEPS:])}
        for gone in self._lines.keys() - wanted.keys():
            self._steps.removeWidget(self._lines[gone])
            discard(self._lines.pop(gone))
        for place, step in enumerate(wanted.values()):
            if step.id not in self._lines:
                self._lines[step.id] = _StepLine()
                self._steps.insertWidget(place, self._lines[step.id])
            self._lines[step.id].fill(step)


class _StepLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._step: Step | None = None
        self._summary = Disclosure("", "circle-outline")
        self._text = TextView(role="mono", tallest=TALLEST_TEXT)
        self._colours = _DiffColours(self._text.document())
        detail = Card(self._text, tone="sunken", padding=8)
        self.setLayout(column(self._summary, detail, spacing=2))
        detail.hide()
        self._summary.toggled.connect(detail.setVisible)

    def fill(self, step: Step) -> None:
        if step != self._step:
            self._step = step
            self._summary.glyph.set(*_MARKS[step.state])
            self._summary.set_text(reveal(step.title))
            self._summary.setAccessibleDescription(step.state)
            self._text.setPlainText(reveal((step.diff or step.title).replace("\r\n", "\n").rstrip("\n")))


class _DiffColours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        if text.startswith(("+++ ", "--- ", "@@")):
            self.setFormat(0, self.currentBlock().length(), theme().colour("muted"))
        elif token := {"+": "success", "-": "danger"}.get(text[:1]):
            self.setFormat(0, self.currentBlock().length(), theme().colour(token))


def _marked(icon_name: str, token: str, label: Label) -> QBoxLayout:
    mark = column(Glyph(icon_name, token, 16), margins=(2, 2, 0, 0))
    line = row(mark, label, spacing=7)
    line.setAlignment(mark, Qt.AlignmentFlag.AlignTop)
    return line
