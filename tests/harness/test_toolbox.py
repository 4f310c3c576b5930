import asyncio

import pytest

from tests.support.session import Bench
from tests.support.waiting import eventually
from voicebox_desktop.harness import Domain, ModelError, Tool
from voicebox_desktop.harness.events import DomainsChanged
from voicebox_desktop.harness.host import Options
from voicebox_desktop.harness.session import Words
from voicebox_desktop.harness.tool import parameters
from voicebox_desktop.harness.turn.toolbox import LEAN

ENABLE = ("enable_toolbox", {"domain": "garden"})


@pytest.fixture
async def bench(tmp_path):
    async with Bench(tmp_path) as bench:
        for domain, tool in (("garden", "water"), ("kitchen", "boil")):
            bench.session.registry.add_domain(Domain(domain, patterns=(rf"\b{domain}\b",)))
            bench.session.registry.add_tool(
                Tool(
                    tool,
                    "",
                    parameters(),
                    lambda call: "done",
                    domain,
                    guidelines=(f"Use {tool} sparingly.",),
                )
            )
        yield bench


async def test_an_ordinary_turn_carries_only_the_lean_set(bench):
    await bench.say("Hello")
    (request,) = bench.model.requests
    assert bench.model.offered() == list(LEAN)
    assert "garden" in request.tools[-1].description
    assert "sparingly" not in request.instructions


async def test_matching_words_bring_their_domains_into_the_first_request(bench):
    await bench.say("Hello")
    await bench.say("See to the Garden and the kitchen")
    lean, request = bench.model.requests
    assert bench.model.offered()[: len(LEAN) + 2] == [*LEAN, "water", "boil"]
    assert request.tools[: len(LEAN)] == lean.tools
    assert [message.role for message in request.messages] == ["user", "assistant", "user"]
    assert "- Use water sparingly." in request.instructions
    assert bench.seen(DomainsChanged)[-2:] == [DomainsChanged(("garden", "kitchen")), DomainsChanged(())]


async def test_an_enabled_domain_is_there_next_request_and_for_one_more_prompt(bench):
    bench.model.reply(ENABLE)
    for words in ("The roses are dry", "Continue", "Something else"):
        await bench.say(words)
    assert ["water" in bench.model.offered(index) for index in range(4)] == [False, True, True, False]


async def test_a_new_conversation_forgets_the_remembered_domain(bench):
    bench.model.reply(ENABLE)
    await bench.say("The roses are dry")
    bench.session.open()
    await bench.say("Continue")
    assert bench.model.offered() == list(LEAN)


@pytest.mark.parametrize("ending", ["error", "abort"])
async def test_the_lean_set_is_back_however_the_run_ends(bench, ending):
    bench.model.reply(ModelError("auth", "No.") if ending == "error" else asyncio.Event())
    turn = asyncio.create_task(bench.session.respond(Words("The garden")))
    await eventually(lambda: bench.model.requests)
    if ending == "abort":
        turn.cancel()
    await asyncio.wait([turn])
    assert bench.seen(DomainsChanged) == [DomainsChanged(("garden",)), DomainsChanged(())]
    assert [tool.name for tool in bench.session.toolbox.offered()] == list(LEAN)


async def test_a_deferred_tool_runs_when_called_and_an_unknown_domain_lists_the_others(bench):
    assert (await bench.call("water")).output == "done"
    assert "garden, kitchen" in (await bench.call("enable_toolbox", domain="attic")).output


async def test_the_users_domains_ignore_names_that_are_not_registered(bench):
    bench.session.configure(Options(domains=(Domain("tea", patterns=("cuppa",), tools=("boil", "missing")),)))
    await bench.say("Fancy a cuppa")
    assert bench.model.offered() == [*LEAN, "boil"]


@pytest.mark.parametrize(
    ("name", "schema", "cause"),
    [
        ("Bad Name", parameters(), "not a tool name"),
        ("a__b", parameters(), "not a tool name"),
        ("water", parameters(), "already"),
        ("ok", parameters(tags="array"), 'array with no "items"'),
        ("ok", parameters(x="strng"), "unknown type"),
        ("ok", parameters(x={"$ref": "http://example.invalid/x"}), "remote"),
    ],
)
async def test_a_tool_that_would_break_every_request_is_refused(bench, name, schema, cause):
    with pytest.raises(ValueError, match=cause):
        bench.session.registry.add_tool(Tool(name, "", schema, lambda call: ""))


@pytest.mark.parametrize(("between", "offered"), [("List files", True), ("Something else", False)])
async def test_an_enabled_domain_is_there_for_the_next_prompt_of_another_process(bench, between, offered):
    bench.model.reply(ENABLE)
    await bench.say("The roses are dry")
    await bench.say(between)
    conversation = bench.session.conversation
    bench.session.open()
    bench.session.open(conversation)
    await bench.say("Continue")
    assert ("water" in bench.model.offered()) == offered
