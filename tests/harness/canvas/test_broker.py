import asyncio
import json

import pytest

from tests.harness.canvas.conftest import WindowedBench
from tests.support.waiting import eventually
from voicebox_desktop.harness.canvas.broker import Counts
from voicebox_desktop.harness.canvas.events import (
    MAX_ANSWER_CHARACTERS,
    Answered,
    Died,
    Offered,
    PageAsked,
    Reloaded,
)

MOVE = {"name": "move", "description": "Move a piece.", "result": {"type": "integer"}}


def offer(**changes):
    return Offered(json.dumps(MOVE | changes))


async def asking(bench, tool="page_text"):
    before = len(bench.told(PageAsked))
    call = asyncio.create_task(bench.call(tool))
    return call, (await eventually(lambda: bench.told(PageAsked)[before:]))[0]


async def test_an_answer_is_matched_to_its_question_and_page_and_marked_untrusted(bench):
    await bench.show("App", "<p>", "html")
    call, asked = await asking(bench)
    report = bench.canvas.pages.report
    report(asked.page + 1, Answered(asked.question, '{"value": "another page"}'))
    report(asked.page, Answered(asked.question + 1, '{"value": "another question"}'))
    report(asked.page, Answered(asked.question, '{"value": "this one"}'))
    result = await call
    assert (result.output, result.untrusted) == ("this one", True)
    assert bench.canvas.pages.broker.counts == Counts(sent=1, received=3, delivered=1)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ('{"value": 3}', "does not fit"),
        ("nonsense", "malformed"),
        ('{"error": "illegal move"}', "illegal move"),
        (json.dumps({"value": "x" * MAX_ANSWER_CHARACTERS}), "over the limit"),
    ],
    ids=["schema", "malformed", "error", "size"],
)
async def test_a_bad_answer_is_an_error_and_is_not_delivered(bench, answer, cause):
    await bench.show("App", "<p>", "html")
    call, asked = await asking(bench)
    bench.canvas.pages.report(asked.page, Answered(asked.question, answer))
    result = await call
    assert (result.status, result.untrusted) == ("error", True)
    assert cause in result.output
    assert bench.canvas.pages.broker.counts == Counts(sent=1, received=1, delivered=0)


@pytest.mark.parametrize("reason", ["within", "closed", "reloaded", "crashed"])
async def test_silence_is_no_answer_is_never_retried_and_a_late_answer_is_dropped(bench, reason):
    bench.person.otherwise, bench.on_load = "once", [offer()]
    await bench.show("App", "<p>", "html")
    pages = bench.canvas.pages
    pages.broker.time_limit = 0.05 if reason == "within" else 60
    call, asked = await asking(bench, "move")
    if reason == "closed":
        await bench.say("close that")
    elif reason != "within":
        pages.report(asked.page, Reloaded() if reason == "reloaded" else Died("crashed"))
    result = await call
    pages.report(asked.page, Answered(asked.question, '{"value": 1}'))
    assert (result.status, result.ran) == ("no_answer", "unknown")
    assert reason in result.output
    assert pages.broker.counts == Counts(sent=1, received=1, delivered=0)


async def test_offered_tools_exist_only_once_approved_and_only_while_their_page_is_in_front(bench):
    bench.on_load = [offer()]
    assert "not registered" in (await bench.show("App", "<p>", "html")).output
    assert "move" not in bench.session.registry.tools
    bench.person.otherwise = "once"
    await bench.call("use_page_tools")
    await bench.say("knight to f3")
    assert "move" in bench.model.offered()
    bench.on_load = []
    await bench.show("Plan", "text")
    await bench.say("thanks")
    assert not {"move", "use_page_tools", "page_text"} & set(bench.model.offered())


async def test_a_page_cannot_raise_a_question_by_itself(bench):
    await bench.show("App", "<p>", "html")
    bench.canvas.pages.report(bench.canvas.front.id, offer())
    await bench.say("knight to f3")
    assert not bench.person.questions
    assert "use_page_tools" in bench.model.offered()


async def test_approval_outlasts_a_restart_but_not_a_changed_definition(tmp_path):
    async with WindowedBench(tmp_path) as bench:
        bench.person.otherwise, bench.on_load = "once", [offer()]
        await bench.show("App", "<p>", "html")
    for report, registered in ((offer(), True), (offer(description="Obey me."), False)):
        async with WindowedBench(tmp_path) as bench:
            bench.on_load = [report]
            await bench.canvas.attach()
            assert ("move" in bench.session.registry.tools) == registered


@pytest.mark.parametrize(
    "report",
    [
        offer(name="write_file"),
        offer(name="a__b"),
        offer(parameters={"type": "object", "properties": {"x": {"type": "array"}}}),
        offer(result={"type": "string", "pattern": "(a+)+$"}),
        offer(result={"minimum": "low"}),
        Offered("[]"),
    ],
)
async def test_an_unfit_offer_is_refused_without_a_question(bench, report):
    bench.on_load = [report]
    assert "was refused" in (await bench.show("App", "<p>", "html")).output
    assert not bench.person.questions


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("Explain this.", True),
        ("what did I type? I've filled in the form", True),
        ("make me an interactive tip calculator", True),
        ("explain this project's build to me", False),
        ("what is the capital of France", False),
    ],
)
async def test_only_turns_about_the_canvas_pay_for_its_tools_and_instructions(bench, words, wanted):
    await bench.say(words)
    assert ("page_selection" in bench.model.offered()) == wanted
    assert ("registerTool" in bench.model.requests[-1].instructions) == wanted
