import pytest

from tests.support.session import Bench
from voicebox_desktop.harness.emitter import Emitter
from voicebox_desktop.harness.events import Notice, ReplyEnded, TurnEnded, TurnStarted, UserSaid


def crash(event):
    raise KeyError("a listener's own fault")


def test_a_listener_is_told_only_of_the_kinds_that_it_named():
    everything, turns = [], []
    emitter = Emitter(everything.append)
    emitter.add(turns.append, TurnStarted, TurnEnded)
    events = [TurnStarted(), Notice("code", "text"), TurnEnded("done")]
    for event in events:
        emitter.emit(event)
    assert (everything, turns) == (events, events[::2])


def test_a_listener_may_leave_while_it_is_told():
    emitter, told = Emitter(), []

    def leave(event):
        emitter.remove(leave)

    emitter.add(leave)
    emitter.add(told.append)
    emitter.emit(1)
    emitter.emit(2)
    assert told == [1, 2]


@pytest.mark.parametrize("kind", [TurnStarted, UserSaid, ReplyEnded, TurnEnded])
async def test_a_failing_listener_is_logged_and_stops_neither_the_turn_nor_the_others(tmp_path, caplog, kind):
    async with Bench(tmp_path) as bench:
        later = []
        bench.session.listeners.add(crash, kind)
        bench.session.listeners.add(later.append, kind)
        assert all([await bench.say("What time is it?") for _ in range(2)])
        assert len(later) == 2
        assert not bench.session.busy
    assert [record.exc_info[0] for record in caplog.records if record.exc_info] == [KeyError] * 2
