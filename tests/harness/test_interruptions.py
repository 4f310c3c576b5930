"""Whatever interrupts a turn, and wherever, the next request is well formed and truthful."""

import asyncio
import itertools
import random

import pytest

from tests.support.session import Bench, Person
from voicebox_desktop.harness.events import CallEnded, CallStarted, ReplyEnded
from voicebox_desktop.harness.session import Words
from voicebox_desktop.harness.turn.context import CUT_NOTE


def script(model, chance):
    numbers = itertools.count()
    for _ in range(chance.randint(1, 3)):
        words = [f"word{next(numbers)}x " for _ in range(chance.randint(0, 4))]
        calls = [
            chance.choice(
                [
                    ("write_file", {"path": f"f{next(numbers)}.txt", "content": "x"}),
                    ("write_file", {"path": "AGENTS.md", "content": "x"}),
                    ("list_files", {}),
                    ("no_such_tool", {}),
                ]
            )
            for _ in range(chance.randint(1, 3))
        ]
        model.reply(*words, *calls)
    model.reply(*(f"word{next(numbers)}x " for _ in range(4)))


async def interrupt_at(folder, seed, boundary, how):
    """Returns False once the boundary lies beyond the turn's last event."""
    chance = random.Random(seed)
    async with Bench(folder, asker=Person(otherwise=chance.choice(["once", "no"]))) as bench:
        script(bench.model, chance)
        session, first, unheard, steering = bench.session, len(bench.events), [], []

        def watch(event):
            position = len(bench.events) - first
            if position == boundary and how == "abort":
                turn.cancel()
            elif position == boundary:
                steering.append(asyncio.create_task(session.respond(Words("Wait"))))
            if position >= boundary and isinstance(event, ReplyEnded) and "word" in event.text:
                words = event.text.split()
                heard = chance.randrange(len(words))
                session.log.mark_cut(event.id, len(" ".join(words[:heard])))
                unheard.extend(words[heard:])

        session.listeners.add(watch)
        turn = asyncio.create_task(session.respond(Words("Go")))
        await asyncio.wait([turn])
        reached = len(bench.events) - first >= boundary
        await asyncio.gather(*steering)
        session.listeners.remove(watch)
        before = len(bench.model.requests)
        await bench.say("Go on")

        for request in bench.model.requests:
            assert_paired(request.messages)
        context = " ".join(message.text for message in bench.model.requests[before].messages)
        assert not [word for word in unheard if word in context]
        assert (CUT_NOTE in context) == bool(unheard)
        assert [e.id for e in bench.seen(CallStarted)] == [e.id for e in bench.seen(CallEnded)]
        for call, result in zip(bench.seen(CallStarted), bench.seen(CallEnded), strict=True):
            if call.arguments.get("path", "").startswith("f") and result.ran != "unknown":
                assert (bench.workspace / call.arguments["path"]).exists() == (result.ran == "yes")
        return reached


def assert_paired(messages):
    owed = []
    for message in messages:
        if message.role == "tool":
            assert message.call_id == owed.pop(0)
        else:
            assert not owed
            owed = [call.id for call in message.calls]
    assert not owed
    assert messages[-1].role != "assistant"


@pytest.mark.parametrize("how", ["abort", "steer"])
@pytest.mark.parametrize("seed", range(4))
async def test_interrupting_at_every_event_boundary(tmp_path, seed, how):
    boundary = 1
    while await interrupt_at(tmp_path / str(boundary), seed, boundary, how):
        boundary += 1
    assert boundary > 8
