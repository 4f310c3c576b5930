"""From "start tracking my runs" to a spoken phrase on another day."""

import asyncio
from datetime import date

import pytest

from tests.harness.authoring.definitions import LOG_RUN, RUNS, TOTAL, code, info, make, make_kept
from tests.support.session import Bench, Person
from tests.support.waiting import eventually
from voicebox_desktop.harness.authority.questions import Questions
from voicebox_desktop.harness.events import QuestionAsked, QuestionClosed
from voicebox_desktop.harness.store.authority import Audit


def propose_tracker(bench):
    bench.model.reply(("create_collection", RUNS), ("create_tool", LOG_RUN), ("create_tool", TOTAL))


async def test_tracking_runs_takes_two_questions_and_survives_a_restart(tmp_path):
    async with Bench(tmp_path, asker=Person(otherwise="once")) as bench:
        propose_tracker(bench)
        bench.model.reply(("log_run", {"km": 3})).reply("Logged.")
        await bench.say("Start tracking my runs. I did three kilometres today.")
        assert "create_tool" in bench.model.offered(0)
        assert {"log_run", "total_distance"} <= set(bench.model.offered(1))
        assert [result.status for result in bench.results] == ["ok"] * 4
        await eventually(lambda: info(bench, "total_distance").scope == "project")
        card, offer = bench.person.questions
        assert [request.details[0] for request in card.requests] == [
            "It can add records to the collection runs.",
            "It can read the collection runs.",
        ]
        assert offer.spoken == "May I keep log_run and total_distance for this project?"

    async with Bench(tmp_path) as bench:
        assert await bench.say("log a five kilometre run") == "Logged 5 kilometres."
        assert await bench.say("How far have I run?") == "You have run 8 kilometres."
        assert not bench.model.requests
        assert not bench.person.questions
        assert date.today().isoformat() in (await bench.call("query_records", collection="runs")).output
        assert info(bench, "log_run").uses == 2


@pytest.mark.parametrize(
    ("said", "km"),
    [
        ("Log a 5 km run.", "5"),
        ("Log a 5-kilometer run.", "5"),
        ("log a 5km run", "5"),
        ("Log a 10K run, please.", "10"),
        ("Log an 8.5 kilometers run.", "8.5"),
        ("log a two and a half kilometre run", "2.5"),
    ],
)
async def test_a_phrase_is_heard_however_it_is_written(bench, said, km):
    await bench.call("create_collection", **RUNS)
    await make(bench, LOG_RUN)
    assert await bench.say(said) == f"Logged {km} kilometres."


async def test_slots_take_numbers_choices_and_free_text(bench):
    meal = {"type": "string", "enum": ["lunch", "dinner"]}
    eating = code("[grams, food, meal]", grams="integer", food="string", meal=meal)
    await make(bench, eating | {"phrases": ["I ate {grams}g [of] {food} for {meal}"]})
    assert await bench.say("I ate 200 grams of brown rice for Lunch.") == '[200, "brown rice", "lunch"]'
    assert await bench.say("I ate 200g of rice for fun.") == "Done."


async def test_a_number_and_a_text_need_no_word_between_them(bench):
    await make(bench, code("[n, food]", n="number", food="string") | {"phrases": ["I ate {n} [of] {food}"]})
    assert await bench.say("I ate twenty five green grapes.") == '[25, "green grapes"]'
    assert await bench.say("I ate 2 of those") == '[2, "those"]'


async def test_words_that_do_not_fit_the_slot_go_to_the_model(bench):
    await bench.call("create_collection", **RUNS)
    await make(bench, LOG_RUN)
    await bench.say("log a long kilometre run")
    await bench.say("log a 5 litre run")
    assert len(bench.model.requests) == 2


async def test_the_collection_may_follow_its_tools_in_the_reply(bench):
    bench.person.otherwise = "once"
    bench.model.reply(("create_tool", LOG_RUN), ("create_collection", RUNS), ("create_tool", TOTAL))
    await bench.say("Start tracking my runs")
    assert [result.status for result in bench.results] == ["ok"] * 3
    assert len(bench.person.questions) == 1


@pytest.mark.parametrize(("verdict", "status"), [("no", "denied"), ("no_answer", "no_answer")])
async def test_without_a_yes_no_tool_exists_and_the_reason_is_audited(bench, verdict, status):
    bench.person.otherwise = verdict
    propose_tracker(bench)
    await bench.say("Start tracking my runs")
    assert [result.status for result in bench.results] == ["ok", status, status]
    assert len(bench.person.questions) == 1
    assert not {"log_run", "total_distance"} & set(bench.session.registry.tools)
    decisions = [entry for entry in Audit(bench.db).newest() if entry.stage == "decision"]
    assert (decisions[-1].result, decisions[-1].reason) == (status, bench.results[-1].output)


async def test_an_unkept_tool_lives_only_in_its_conversation_also_when_resumed(tmp_path):
    async with Bench(tmp_path) as bench:
        await bench.say("Hello")
        await make(bench, code("1"))
        conversation = bench.session.conversation
    async with Bench(tmp_path, conversation=conversation) as bench:
        await bench.say("Something else")
        assert "helper" in bench.model.offered()
        bench.session.open()
        assert (await bench.call("helper")).status == "error"


async def test_keeping_is_offered_once_and_only_after_a_success(tmp_path):
    async with Bench(tmp_path) as bench:
        await make(bench, code("1 / n", n="number") | {"phrases": ["invert {n}"]})
        await bench.say("invert 0")
        await asyncio.sleep(0)
        assert len(bench.person.questions) == 1
        await bench.say("invert 2")
        await eventually(lambda: len(bench.person.questions) == 2)
        conversation = bench.session.conversation
    async with Bench(tmp_path, conversation=conversation) as bench:
        assert await bench.say("invert 4") == "0.25"
        await asyncio.sleep(0)
        assert not bench.person.questions
        assert info(bench, "helper").scope == "conversation"


async def test_an_open_offer_does_not_hold_up_the_next_turn(tmp_path):
    asked = []
    questions = Questions(asked.append)
    async with Bench(tmp_path, asker=questions, allow=frozenset({"register"})) as bench:
        await bench.call("create_tool", **code("'Pong.'"), phrases=["ping"])
        assert await bench.say("ping") == "Pong."
        await eventually(lambda: questions.live)
        await bench.say("Something else")
        assert [type(event) for event in asked] == [QuestionAsked, QuestionClosed]
        assert asked[-1].verdict == "withdrawn"


async def test_tools_kept_in_one_reply_share_a_card_and_are_not_offered_again(bench):
    await make(bench, code("1", name="first"))
    await make(bench, code("2", name="other"))
    bench.person.otherwise = "no"
    bench.model.reply(("first", {}), ("keep_tool", {"name": "first"}), ("keep_tool", {"name": "other"}))
    await bench.say("Keep those tools")
    await asyncio.sleep(0)
    assert [len(question.requests) for question in bench.person.questions] == [1, 1, 2]


async def test_with_nobody_to_ask_each_decision_needs_its_own_flag(tmp_path):
    async with Bench(tmp_path, asker=None) as bench:
        assert "--allow register" in (await bench.call("create_tool", **code("1"))).output
    async with Bench(tmp_path, asker=None, allow=frozenset({"register"})) as bench:
        assert (await bench.call("create_tool", **code("1"))).status == "ok"
        assert "--allow persist" in (await bench.call("keep_tool", name="helper")).output
        fetching = code("1", {"name": "get", "primitive": "http", "bounds": {"url": "https://example.org"}})
        refused = await bench.call("create_tool", **fetching, revise=True)
        assert (refused.status, "--allow net" in refused.output) == ("denied", True)


async def test_kept_tools_stay_out_of_an_ordinary_turn_and_are_found_when_wanted(bench):
    await bench.call("create_collection", **RUNS)
    await make_kept(bench, LOG_RUN)
    for number in range(100, 120):
        await make_kept(bench, code("1", name=f"widget_{number}"))
    await bench.say("What is the capital of France?")
    assert not [name for name in bench.model.offered() if name.startswith(("widget", "log_run"))]
    for words in ("use log_run", "how many kilometres was that", "record my jog as an outing"):
        await bench.say(words)
        assert "log_run" in bench.model.offered()
    await bench.say("try widget_117")
    assert "widget_117" in bench.model.offered()

    bench.model.reply(("enable_toolbox", {"domain": "kept"})).reply(("find_tools", {"query": "jogging"}))
    await bench.say("You know what I mean")
    assert "find_tools" in bench.model.offered(-2)
    assert "log_run" not in bench.model.offered(-2)
    assert "log_run" in bench.model.offered(-1)


async def test_snippet_and_guidelines_are_there_only_while_the_tool_is_active(bench):
    advice = {"snippet": "Doubles things.", "guidelines": ["Use doubler for doubling."]}
    await make_kept(bench, code("2", name="doubler") | advice)
    await bench.say("Hello")
    assert "doubler" not in bench.model.requests[-1].instructions
    await bench.say("Try the doubler")
    assert "doubler: Doubles things.\n- Use doubler for doubling." in bench.model.requests[-1].instructions


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("Start tracking my runs.", True),
        ("Can you help me track my spending?", True),
        ("Keep track of the books I read", True),
        ("Make a tool that converts miles", True),
        ("Build me a water tracker", True),
        ("Keep that tool everywhere", True),
        ("Which tool is best for sanding?", False),
        ("Start tracking the file in git", False),
        ("Add a tool tip to the button", False),
        ("Track my parcel", False),
    ],
)
async def test_only_words_about_making_tools_bring_the_authoring_domain(bench, words, wanted):
    assert ("authoring" in bench.session.toolbox.matching(words)) == wanted
