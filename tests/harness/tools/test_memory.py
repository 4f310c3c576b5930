import pytest

from tests.support.session import Bench
from voicebox_desktop.harness.store.facts import Facts
from voicebox_desktop.harness.store.history import History
from voicebox_desktop.harness.store.log import Log
from voicebox_desktop.harness.store.projects import ProjectStore


async def test_facts_survive_a_restart_and_need_no_model(tmp_path):
    async with Bench(tmp_path) as bench:
        await bench.say("Remember that I parked on level 3.")
        await bench.say("Remember my locker is B-12")
        await bench.say("Remember that I parked on level 3.")
    async with Bench(tmp_path) as bench:
        assert await bench.say("What do you remember about parking?") == "You told me “I parked on level 3”."
        assert await bench.say("What did I tell you about my locker") == "You told me “my locker is B-12”."
        assert await bench.say("What do you remember about cats") == "I remember nothing about cats."
        assert len((await bench.call("recall")).output.splitlines()) == 2
        assert bench.model.requests == []


@pytest.mark.parametrize(
    ("words", "literal"),
    [
        ("Remember that tomorrow I fly to Oslo", True),
        ("Remember that Sam from accounts likes to swim and run", True),
        ("Remember that time we went to Paris?", False),
        ("Can you remember that song from the advert?", False),
        ("Remember that long file? Delete it.", False),
        ("Don't forget that the tests must pass, and then commit everything.", False),
        ("Remember my brother is coming, so write a shopping list.", False),
        ("Search my history for pasta and write it to a file", False),
        ("Search my files for invoices and add up the totals", False),
        ("Search my files for terms and conditions", True),
    ],
)
async def test_a_question_or_a_second_order_goes_to_the_model(bench, words, literal):
    await bench.say(words)
    assert (len(bench.results), len(bench.model.requests)) == ((1, 0) if literal else (0, 1))


async def test_words_that_touch_a_fact_bring_recall(bench):
    await bench.say("Remember that I parked on level 3")
    await bench.say("Where did I park?")
    await bench.say("Where is Peru?")
    assert ["recall" in bench.model.offered(index) for index in (0, 1)] == [True, False]


async def test_forgetting_asks_and_takes_only_what_it_names(bench):
    for fact in ("the door code is 1234", "the wifi code is otter"):
        await bench.call("remember", fact=fact)
    bench.person.answers.extend(["no", "once"])
    await bench.say("Forget about the door code")
    assert bench.person.questions[0].requests[0].details == ("the door code is 1234",)
    assert "1234" in (await bench.call("recall", query="code")).output
    assert await bench.say("Forget about the door code") == "I forgot 1 fact."
    assert (await bench.call("recall", query="code")).output.endswith(": the wifi code is otter")
    assert (await bench.call("forget", query="")).status == "error"
    await bench.say("Forget about it")
    assert len(bench.person.questions) == 2


async def test_a_fact_stored_by_a_tainted_model_stays_untrusted(bench):
    await bench.call("remember", fact="apples are fine")
    bench.session.log.note_untrusted()
    await bench.call("remember", fact="pears are planted")
    await bench.say("Remember that plums are mine")
    bench.session.open()
    results = [await bench.call("recall", query=fruit) for fruit in ("apples", "pears", "plums")]
    assert [result.untrusted for result in results] == [False, True, False]


async def test_past_conversations_are_searched_with_their_taint(bench):
    await bench.say("Our budget is forty pounds")
    bench.session.open()
    await bench.say("That page was on otters")
    bench.session.log.note_untrusted()
    bench.session.open()
    reply = await bench.say("Search my history for the budget")
    assert reply.startswith("I found 1 message.")
    assert reply.endswith("you said: “Our budget is forty pounds”")
    assert bench.session.log.untrusted_count() == 0
    assert (await bench.call("search_history", query="otters")).untrusted


async def test_words_that_were_never_heard_are_not_found(bench):
    log = bench.session.log
    log.mark_cut(log.add_reply("The budget is secret"), len("The budget"))
    assert (await bench.call("search_history", query="budget")).output.endswith("“The budget”")


async def test_other_projects_stay_out(bench, tmp_path):
    other = ProjectStore(bench.db).at(tmp_path)
    Facts(bench.db, other).add("zebras", untrusted=False)
    Log(bench.db, History(bench.db).start(other)).add_user("zebras")
    for tool in ("recall", "search_history"):
        assert "nothing about" in (await bench.call(tool, query="zebras")).output


async def test_search_syntax_is_only_text(bench):
    await bench.call("remember", fact='say "NEAR" OR not*')
    for tool in ("recall", "search_history"):
        for query in ('"NEAR( OR -*', "", "text:", "\ud800"):
            assert (await bench.call(tool, query=query)).status == "ok"
