"""Trackers and simple tools, whose definitions code assembles."""

import pytest

from tests.support.session import Bench, Person, ScriptedModel
from voicebox_desktop.harness.records.store import Collections


@pytest.fixture
async def bench(tmp_path):
    async with Bench(tmp_path, model=ScriptedModel(guided=True), asker=Person(otherwise="once")) as bench:
        yield bench


def records(bench):
    collection = Collections(bench.db, bench.session.project).named("runs")
    return collection.records()


async def test_a_tracker_is_started_filled_and_asked_with_no_model(bench):
    await bench.say("Start tracking my runs")
    await bench.say("Log a 5 kilometre run")
    await bench.say("I ran 3 km yesterday")
    assert len(records(bench)) == 2
    assert "8" in await bench.say("How far have I run in total?")
    assert not bench.model.requests
    assert bench.person.questions


async def test_a_refused_tracker_leaves_no_tool(bench):
    bench.person.otherwise = "no"
    await bench.say("Start tracking my runs")
    assert not [tool for tool in bench.session.registry.tools.values() if tool.origin == "authored"]


async def test_a_tool_s_code_is_tried_before_it_is_offered(bench):
    bench.model.reply("def triple(number: float):\n    return nothing * 3\n")
    bench.model.reply("def triple(number: float):\n    return number * 3\n")
    await bench.say("Make a tool that triples a number")
    assert len(bench.model.requests) == 2
    (made,) = [tool for tool in bench.session.registry.tools.values() if tool.origin == "authored"]
    assert "42" in (await bench.call(made.name, number=14)).output


async def test_code_that_never_runs_is_never_offered(bench):
    for _ in range(5):
        bench.model.reply("def triple(number: float):\n    return nothing * 3\n")
    await bench.say("Make a tool that triples a number")
    assert not bench.person.questions
    assert bench.results[-1].status == "error"


async def test_figures_said_straight_after_a_tracker_is_started_are_its_first_entry(bench):
    await bench.say("Start tracking my blood pressure")
    assert "131" in await bench.say("131 over 84")
    assert bench.results[-1].change
