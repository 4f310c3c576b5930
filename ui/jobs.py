"""The running jobs in the bottom bar. It also keeps each job's card in the conversation."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget
from shiboken6 import isValid

from ..harness.agents.events import JobCard, JobChanged
from ..harness.events import ConversationOpened
from .agent_commands import AgentCommands
from .jobs_card import STATES, JobView
from .link import Link
from .widgets import Button, literal, row, tooltip

MENU_TASK_CHARACTERS = 50


class RunningJobs(QWidget):
    card_made = Signal(QWidget)
    """A card to put in the conversation, which then owns it."""

    def __init__(self, link: Link, commands: AgentCommands) -> None:
        super().__init__()
        self._link = link
        self._commands = commands
        self._conversation: int | None = None
        self._running: dict[int, JobCard] = {}
        self._views: dict[int, JobView] = {}
        self._button = Button("Jobs", self._open_menu, "link", "robot-outline")
        self._button.setAccessibleName("Running jobs")
        self.setLayout(row(self._button))
        self._button.hide()
        link.events.connect(self._on_event)

    def _on_event(self, event: object) -> None:
        match event:
            case ConversationOpened():
                self._conversation, self._views = event.conversation, {}
            case JobChanged(job):
                self._count(job)
                if job.conversation == self._conversation:
                    self._show_card(job)

    def _count(self, job: JobCard) -> None:
        self._running[job.id] = job
        if job.ended:
            del self._running[job.id]
        jobs = list(self._running.values())
        waiting = sum(job.state != "working" for job in jobs)
        if len(jobs) == 1:
            self._button.setText(f"{jobs[0].name} · {STATES[jobs[0].state][0].lower()}")
        else:
            self._button.setText(f"{len(jobs)} jobs" + f" · {waiting} waiting for you" * bool(waiting))
        self._button.setToolTip(tooltip("\n".join(map(_line, jobs))))
        self._button.setVisible(bool(jobs))

    def _show_card(self, job: JobCard) -> None:
        view = self._views.get(job.id)
        if view is not None and isValid(view):  # The conversation deletes its oldest entries.
            view.fill(job)
        else:
            view = self._views[job.id] = JobView(job, *self._actions(job))
            self.card_made.emit(view)

    def _open_menu(self) -> None:
        """Also the way to a job of another conversation or project."""
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        for job in self._running.values():
            cancel, resume = self._actions(job)
            if job.state == "paused":
                menu.addAction(literal(f"Resume {_line(job)}"), resume)
            menu.addAction(literal(f"Cancel {_line(job)}"), cancel)
        corner = self.mapToGlobal(self.rect().topLeft())
        corner.setY(corner.y() - menu.sizeHint().height())
        menu.popup(corner)

    def _actions(self, job: JobCard) -> tuple[Callable[[], None], Callable[[], None]]:
        return (
            lambda: self._link.send(self._commands.cancel_job(job.id)),
            lambda: self._link.send(self._commands.resume_job(job.id)),
        )


def _line(job: JobCard) -> str:
    task = " ".join(job.task.split())
    return f"{job.name}: {task[:MENU_TASK_CHARACTERS]}{'…' * (len(task) > MENU_TASK_CHARACTERS)}"
