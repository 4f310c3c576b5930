import asyncio
import threading

import pytest

from tests.support.qt import pump, until
from voicebox_desktop.app.errors import explain
from voicebox_desktop.harness.events import Notice
from voicebox_desktop.ui.widgets import Label


@pytest.fixture
def seen(link):
    events = []
    link.events.connect(events.append)
    return events


async def fail():
    raise OSError(28, "The disk is full")


def test_events_and_results_arrive_in_order_on_qts_thread(link, seen):
    async def command():
        for number in range(100):
            link.post(number)
        return threading.current_thread()

    link.send(command(), lambda thread: seen.append((thread, threading.current_thread())))
    until(lambda: len(seen) == 101)
    assert seen[:100] == list(range(100))
    assert seen[100][0] is not seen[100][1] is threading.main_thread()


def test_a_failed_command_becomes_a_notice(link, seen):
    link.send(fail())
    assert until(lambda: seen) == [Notice("command_failed", "The disk is full.")]


def test_a_failure_outlives_the_widget_that_was_to_show_it(link, seen):
    label = Label()
    label.deleteLater()
    pump()
    link.send(asyncio.sleep(0, "late"), lambda text: label.setText(text))
    link.send(fail(), failed=lambda text: label.setText(text))
    assert until(lambda: seen) == [Notice("command_failed", "The disk is full.")]


def test_the_loop_gets_answers_and_errors_from_qts_thread(link, seen):
    link.send(link.on_qt(threading.current_thread), seen.append)
    until(lambda: seen)
    link.send(link.on_qt(lambda: 1 / 0), failed=seen.append)
    until(lambda: len(seen) == 2)
    assert seen == [threading.main_thread(), explain(ZeroDivisionError())]
