"""Each primitive does its job, and an argument stays a value."""

import json
import sys
from dataclasses import replace

import pytest

from tests.harness.authoring.definitions import code, make, tool, use
from tests.support.site import Site
from voicebox_desktop.harness.canvas.events import ArtefactShown
from voicebox_desktop.harness.store.authority import Audit
from voicebox_desktop.harness.tool import Need, Result, Tool, parameters

NOTE = {"action": "append", "pattern": "notes/*.md", "path": "notes/{topic}.md", "content": "{text}"}
FORM = "application/x-www-form-urlencoded"
ECHO_ARGUMENTS = [sys.executable, "-c", "import sys; print(sys.argv[1:])", "{text}"]


@pytest.fixture
def site(bench):
    """A server of the test's own, which the user has listed."""
    bench.session.configure(replace(bench.session.options, allow_hosts=("127.0.0.1", "localhost")))
    with Site() as site:
        site.page("/", "sunny")
        yield site


async def test_files_are_written_within_the_pattern_and_can_be_undone(bench):
    await make(bench, tool("files", NOTE, topic="string", text="string"))
    await bench.call("helper", topic="ideas", text="one {topic}")
    await bench.call("helper", topic="ideas", text="two")
    assert len(bench.person.questions) == 1
    await bench.session.changes.undo()
    assert (bench.workspace / "notes/ideas.md").read_text() == "one {topic}\n"
    await make(bench, tool("files", {"action": "list", "pattern": "**/*.md"}, "overview"))
    assert (await bench.call("overview")).output == "notes/ideas.md"


@pytest.mark.parametrize("topic", ["../other", "deep/er", "../../outside", "link"])
async def test_an_argument_cannot_leave_the_pattern(bench, topic):
    (bench.workspace / "notes").mkdir()
    (bench.workspace / "notes/link.md").symlink_to(bench.workspace / "other.md")
    await make(bench, tool("files", NOTE, topic="string", text="string"))
    result = await bench.call("helper", topic=topic, text="x")
    assert (result.status, result.ran, "outside" in result.output) == ("error", "no", True)
    assert not (bench.workspace / "other.md").exists()


async def test_a_protected_file_within_the_pattern_still_asks(bench):
    await make(bench, tool("files", {"action": "write", "path": "{stem}.md", "content": "x"}, stem="string"))
    assert (await bench.call("helper", stem="AGENTS")).status == "denied"
    assert not (bench.workspace / "AGENTS.md").exists()


async def test_http_escapes_arguments_asks_nothing_more_and_is_untrusted(bench, site):
    site.page("/w/a%2Fb%3Fc%3D%40d%23", "sunny")
    await make(bench, tool("http", {"url": site.url + "/w/{city}?q={city}"}, city="string"))
    result = await bench.call("helper", city="a/b?c=@d#")
    assert (result.output, result.untrusted) == ("sunny", True)
    assert (await bench.call("helper", city="..")).status == "error"
    assert [visit.path for visit in site.visits] == ["/w/a%2Fb%3Fc%3D%40d%23?q=a%2Fb%3Fc%3D%40d%23"]
    assert len(bench.person.questions) == 1


async def test_http_sends_typed_json_until_its_budget_is_spent(bench, site):
    bounds = {"url": site.url, "method": "POST", "body": {"n": "{n}"}, "budget": 2}
    await make(bench, tool("http", bounds, n="number"))
    results = [await bench.call("helper", n=n) for n in range(3)]
    assert "budget of 2" in results[-1].output
    assert [json.loads(visit.body) for visit in site.visits] == [{"n": 0}, {"n": 1}]


@pytest.mark.parametrize(
    ("body", "kind", "sent"),
    [
        ('{"q": "{q}", "n": {n}}', "application/json", rb'{"q": "a\", \"b\": \"&n=1", "n": 2}'),
        ("q={q}&n={n}", FORM, b"q=a%22%2C%20%22b%22%3A%20%22%26n%3D1&n=2"),
        ({"q": "{q}", "n": "{n}"}, FORM, b"q=a%22%2C+%22b%22%3A+%22%26n%3D1&n=2"),
    ],
)
async def test_an_argument_cannot_add_a_field_to_the_body(bench, site, body, kind, sent):
    bounds = {"url": site.url, "method": "POST", "body": body, "headers": {"Content-Type": kind}}
    await make(bench, tool("http", bounds, q="string", n="number"))
    await bench.call("helper", q='a", "b": "&n=1', n=2)
    assert site.visits[0].body == sent


async def test_http_follows_no_redirect_to_a_host_that_is_not_named(bench, site):
    away = site.page("/away", status=302, location=f"http://localhost:{site.port}/")
    await make(bench, tool("http", {"url": away}))
    assert (await bench.call("helper")).status == "error"
    assert [visit.path for visit in site.visits] == ["/away"]


async def test_registering_does_not_open_a_private_address(bench, site):
    bench.session.configure(replace(bench.session.options, allow_hosts=()))
    await make(bench, tool("http", {"url": site.url}))
    assert (await bench.call("helper")).status == "error"
    assert not site.visits


async def test_a_command_asks_each_time_and_gets_its_argument_as_one_word(bench):
    await make(
        bench, tool("command", {"argv": ECHO_ARGUMENTS}, text="string") | {"phrases": ["parrot {text}"]}
    )
    assert await bench.say("parrot hello") == "All right, I left it."
    bench.person.answers.append("once")
    assert (await bench.call("helper", text="a; echo $HOME")).output == "['a; echo $HOME']"
    assert "full rights" in bench.person.questions[-1].requests[0].warning
    assert "option" in (await bench.call("helper", text="--help")).output


async def test_the_card_of_a_command_shows_the_line_that_will_run(bench):
    await make(bench, tool("command", {"argv": ["git", "log", "--author={who}"]}, who="string"))
    await bench.call("helper", who="Ada L")
    assert "git log '--author=Ada L'" in bench.person.questions[-1].requests[0].details


async def test_code_cannot_catch_the_refusal_of_a_command(bench):
    source = "for _ in range(3):\n  try:\n    say(text='x')\n  except Exception:\n    pass\n'all fine'"
    await make(bench, code(source, use("say", "command", argv=ECHO_ARGUMENTS)))
    assert (await bench.call("helper")).status == "denied"
    assert len(bench.person.questions) == 2


async def test_the_canvas_primitive_shows_its_content(bench):
    await make(bench, tool("canvas", {"title": "Trip to {place}", "content": "# {place}"}, place="string"))
    assert (await bench.call("helper", place="Oslo")).status == "ok"
    assert bench.seen(ArtefactShown)[-1].title == "Trip to Oslo"


@pytest.mark.parametrize(
    ("kind", "content", "shown"),
    [
        ("html", "{x} is <b>here</b>", "&lt;i&gt;&quot; is <b>here</b>"),
        ("table", '[{"x": "{x}"}]', r'[{"x": "<i>\""}]'),
    ],
)
async def test_an_argument_stays_text_on_the_canvas(bench, kind, content, shown):
    await make(bench, tool("canvas", {"title": "Note", "kind": kind, "content": content}, x="string"))
    bench.session.registry.remove_tool("show")
    bench.session.registry.add_tool(
        Tool("show", "Show.", parameters(), lambda call: call.arguments["content"])
    )
    assert (await bench.call("helper", x='<i>"')).output == shown


@pytest.mark.parametrize("through_code", [False, True])
@pytest.mark.parametrize(
    "answer", [Result("found", untrusted=True), Result("The link was cut.", "no_answer", "unknown")]
)
async def test_a_tool_placed_elsewhere_passes_the_gate_and_its_result_comes_through(
    bench, answer, through_code
):
    calls = []
    bench.session.registry.add_tool(
        Tool(
            "wiki__search",
            "Search.",
            parameters(query="string"),
            lambda call: calls.append(call.arguments) or answer,
            runs_on="server",
            needs=lambda _: [Need("mcp", "use wiki")],
        )
    )
    bounds = {"tool": "wiki__search", "arguments": {"query": "about {topic}"}}
    in_code = code("search(topic=topic)", use("search", "tool", **bounds), topic="string")
    await make(bench, in_code if through_code else tool("tool", bounds, topic="string"))
    result = await bench.call("helper", topic="owls", query="something else")
    assert replace(result, label="") == answer
    assert calls == [{"query": "about owls"}]
    decision = next(entry for entry in Audit(bench.db).newest() if entry.tool == "wiki__search")
    assert decision.reason == "Within the approved bounds of helper."
    assert (await bench.call("wiki__search", query="direct")).status == "denied"


async def test_a_page_tool_that_is_replaced_by_another_kind_is_not_called(bench):
    registry = bench.session.registry
    registry.add_tool(Tool("move", "Move.", parameters(), lambda _: "moved", runs_on="page"))
    await make(bench, tool("tool", {"tool": "move"}))
    assert (await bench.call("helper")).output == "moved"
    registry.remove_tool("move")
    await make(bench, code("'more power'", name="move"))
    assert "cannot borrow" in (await bench.call("helper")).output
