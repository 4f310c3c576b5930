from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtWidgets import QMenu

from tests.support.qt import buttons, click, pump, texts, until
from voicebox_desktop.harness.agents.events import JobCard, JobChanged, PlanItem, Step
from voicebox_desktop.harness.events import ConversationOpened, Project
from voicebox_desktop.ui.jobs import RunningJobs

JOB = JobCard(7, 1, "claude", "Claude Code", "fix <b>the</b> test", warning="It runs with your full rights.")


class Desk:
    def __init__(self, link):
        self.link, self.sent, self.cards = link, [], []
        self.bar = RunningJobs(link, self)
        self.bar.card_made.connect(self.cards.append)
        self.bar.show()
        link.post(ConversationOpened(Project(1, "Home", Path("/"), False), 1, ()))

    def post(self, **changes):
        self.link.post(JobChanged(replace(JOB, **changes)))
        pump()

    async def cancel_job(self, job):
        self.sent.append(("cancel", job))

    async def resume_job(self, job):
        self.sent.append(("resume", job))


@pytest.fixture
def desk(link):
    return Desk(link)


def test_one_card_follows_a_job_from_start_to_end(desk):
    desk.post()
    steps = tuple(Step(str(n), f"Step {n}", "done", f"+line {n}\n") for n in range(6))
    desk.post(plan=(PlanItem("Find the bug", "running"),), steps=steps)
    (card,) = desk.cards
    card.show()
    assert all(
        words in texts(card) for words in ("fix <b>the</b> test", "full rights", "Find the bug", "Step 5")
    )
    assert "Step 0" not in texts(card)
    click(card, "All 6 steps")
    click(card, "Step 0")
    assert "+line 0" in texts(card)
    assert "Claude Code · working" in texts(desk.bar)
    desk.post(state="failed", outcome="It is not logged in.")
    assert "It is not logged in." in texts(card)
    assert (buttons(card, "Cancel"), texts(desk.bar)) == ([], "")


def test_a_paused_job_can_be_resumed_or_cancelled_from_its_card(desk):
    desk.post(state="paused")
    desk.cards[0].show()
    click(desk.cards[0], "Resume")
    click(desk.cards[0], "Cancel")
    until(lambda: desk.sent == [("resume", 7), ("cancel", 7)])


def test_a_job_of_another_conversation_has_no_card_but_can_be_cancelled(desk):
    desk.post()
    desk.post(id=8, conversation=2, state="asking")
    assert (len(desk.cards), texts(desk.bar)) == (1, "2 jobs · 1 waiting for you")
    click(desk.bar, "Running jobs")
    desk.bar.findChild(QMenu).actions()[-1].trigger()
    until(lambda: desk.sent == [("cancel", 8)])


def test_a_card_that_the_conversation_has_dropped_comes_back_with_news(desk):
    desk.post()
    desk.cards[0].deleteLater()
    pump()
    desk.post(state="done", outcome="Finished.")
    assert "Finished." in texts(desk.cards[1])
