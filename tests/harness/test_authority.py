import asyncio
import sqlite3

import pytest

from tests.support.session import Bench, Person
from tests.support.waiting import eventually
from voicebox_desktop.harness import Need, Phrase, Result, Tool
from voicebox_desktop.harness.authority.answers import read_answer
from voicebox_desktop.harness.authority.questions import Questions
from voicebox_desktop.harness.events import Answer, Question, QuestionAsked, QuestionClosed
from voicebox_desktop.harness.session import Words
from voicebox_desktop.harness.store.authority import Audit, Grants
from voicebox_desktop.harness.store.projects import ProjectStore
from voicebox_desktop.harness.tool import Caller, parameters


def add_tools(bench):
    def needs(call):
        kind, scope = call.arguments["kind"], call.arguments["scope"]
        return [Need(kind, f"reach {scope}", scope, composed=scope not in ("typed.example", "clipboard"))]

    registry = bench.session.registry
    registry.add_tool(
        Tool("act", "", parameters(kind="string", scope="string"), lambda call: "ran", needs=needs)
    )
    registry.add_tool(Tool("browse", "", parameters(), lambda call: Result("page", untrusted=True)))
    registry.add_phrase("act", Phrase(["act on {scope} by {kind}"]))


async def act(bench, kind="shell", scope="ls"):
    return await bench.call("act", kind=kind, scope=scope)


@pytest.mark.parametrize(
    ("verdict", "status"),
    [("once", "ok"), ("no", "denied"), ("no_answer", "no_answer"), ("withdrawn", "skipped")],
)
async def test_each_verdict_has_its_own_status_and_both_stages_are_audited(tmp_path, verdict, status):
    async with Bench(tmp_path, asker=Person(verdict)) as bench:
        add_tools(bench)
        result = await act(bench)
        assert (result.status, result.ran) == (status, "yes" if status == "ok" else "no")
        (question,) = bench.person.questions
        assert question.spoken == "May I reach ls?"
        assert question.requests[0].arguments == {"kind": "shell", "scope": "ls"}
        assert [(entry.stage, entry.result) for entry in Audit(bench.db).newest()] == [
            ("decision", "allowed" if status == "ok" else status),
            ("outcome", status),
        ]


async def test_with_nobody_to_ask_policy_denies_and_names_the_flag(tmp_path):
    async with Bench(tmp_path, asker=None, allow=frozenset({"net"})) as bench:
        add_tools(bench)
        assert (await act(bench, "net")).status == "ok"
        denied = await act(bench)
        assert denied.status == "denied"
        assert "--allow shell" in denied.output
        assert "user" not in denied.output


async def test_always_grants_just_its_scope_in_this_project_until_revoked(tmp_path):
    async with Bench(tmp_path, asker=Person("always")) as bench:
        add_tools(bench)
        await act(bench)
    async with Bench(tmp_path) as bench:
        add_tools(bench)
        assert (await act(bench)).status == "ok"
        assert (await act(bench, scope="ls -a")).status == "denied"
        assert (await act(bench, kind="net")).status == "denied"
        grants = Grants(bench.db)
        (grant,) = grants.all()
        assert not grants.holds(ProjectStore(bench.db).at(tmp_path), "shell", "ls")
        grants.revoke(grant.id)
        assert (await act(bench)).status == "denied"


async def test_untrusted_text_suspends_standing_grants_also_after_a_restart(tmp_path):
    async with Bench(tmp_path, asker=Person(otherwise="always")) as bench:
        add_tools(bench)
        for kind, scope in (("shell", "ls"), ("desktop", "clipboard"), ("net", "typed.example")):
            await act(bench, kind, scope)
        bench.model.reply(("browse", {}))
        await bench.say("Look it up")
        conversation = bench.session.conversation
    async with Bench(tmp_path, conversation=conversation, asker=Person("once", "always")) as bench:
        add_tools(bench)
        await act(bench, "desktop", "clipboard")
        await act(bench, "net", "typed.example")
        assert not bench.person.questions
        for _ in range(3):
            assert (await act(bench)).status == "ok"
        assert len(bench.person.questions) == 2
        assert "text from outside" in bench.person.questions[0].requests[0].details[0]
        bench.session.open()
        await act(bench)
        assert len(bench.person.questions) == 2


async def test_a_job_has_its_own_grants_and_is_named_on_the_card(tmp_path):
    async with Bench(tmp_path, asker=Person("always", "always")) as bench:
        add_tools(bench)
        await act(bench)
        job, arguments = Caller("job", "Codex"), {"kind": "shell", "scope": "ls"}
        await bench.session.call("act", arguments, job)
        bench.session.log.note_untrusted()
        assert (await bench.session.call("act", arguments, job)).status == "ok"
        assert bench.person.questions[1].spoken == "May Codex reach ls?"
        assert (await bench.session.call("act", arguments, Caller("job", "Codex"))).status == "denied"


@pytest.mark.parametrize(
    ("kind", "caller", "asked"), [("net", "user", False), ("delete", "user", True), ("net", "api", True)]
)
async def test_a_phrase_is_its_own_yes_unless_it_destroys_or_a_program_sent_it(tmp_path, kind, caller, asked):
    async with Bench(tmp_path) as bench:
        add_tools(bench)
        await bench.session.respond(Words(f"act on it by {kind}", caller=Caller(caller)))
        assert bool(bench.person.questions) == asked
        assert bench.results[0].status == ("denied" if asked else "ok")


async def test_a_client_is_read_only_unless_allowed_to_write(tmp_path):
    client, arguments = Caller("client", "An MCP client"), {"path": "a.txt", "content": ""}
    async with Bench(tmp_path, asker=None) as bench:
        assert (await bench.session.call("list_files", {}, client)).status == "ok"
        assert "--allow write" in (await bench.session.call("write_file", arguments, client)).output


async def test_the_audit_log_cannot_be_rewritten(tmp_path):
    async with Bench(tmp_path) as bench:
        await bench.call("list_files")
        for sql in ("DELETE FROM audit", "UPDATE audit SET result = 'denied'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                bench.db.write(sql)


async def test_one_question_is_live_at_a_time_and_an_answer_fits_only_that_one():
    events = []
    questions = Questions(events.append)
    first, second = (
        asyncio.create_task(questions.ask(Question(name, "Voicebox", "May I?"))) for name in "ab"
    )
    await eventually(lambda: questions.live)
    questions.answer("b", Answer("once"))
    questions.answer("a", Answer("no"))
    questions.answer("a", Answer("once"))
    assert await first == Answer("no")
    await eventually(lambda: questions.live)
    second.cancel()
    await asyncio.wait([second])
    assert [type(event) for event in events] == [QuestionAsked, QuestionClosed] * 2
    assert events[-1] == QuestionClosed("b", "withdrawn")


async def test_silence_is_no_answer():
    assert await Questions(lambda event: None, patience=0).ask(Question("a", "", "")) == Answer("no_answer")


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        *(
            (words, Answer("once"))
            for words in ("Yes.", "okay", "Go ahead!", "Yes, please do it.", "OK, thanks")
        ),
        *(
            (words, Answer("always"))
            for words in ("Always.", "Yes, always allow that", "always for this job")
        ),
        *((words, Answer("no")) for words in ("No.", "No, no.", "No, thanks.", "Don't.", "Don’t do that!")),
        ("No, call it Notes.md instead.", Answer("no", "call it Notes.md instead.")),
        *(
            (words, None)
            for words in (
                "Yes, but not that one",
                "okay?",
                "Not sure",
                "No problem",
                "Nothing",
                "Yesterday",
                "please",
            )
        ),
        ("Okay, what does it do", None),
        ("Yes no", None),
        ("I don't know", None),
    ],
)
def test_only_a_plain_yes_approves(words, answer):
    assert read_answer(words) == answer


@pytest.mark.parametrize(
    ("words", "action", "verdict"),
    [
        ("Yes, delete it.", "delete a.txt", "once"),
        ("Okay, go ahead and do it", "delete a.txt", "once"),
        ("Okay, keep it.", "delete a.txt", "no"),
        ("Keep it.", "keep log_run", "once"),
        ("Yes, delete it.", "keep log_run", None),
    ],
)
def test_repeating_a_verb_agrees_only_when_it_is_the_questions(words, action, verdict):
    assert read_answer(words, action) == (verdict and Answer(verdict))
