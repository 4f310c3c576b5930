from dataclasses import replace

from tests.harness.test_interruptions import assert_paired
from tests.support.session import Bench, ScriptedModel
from voicebox_desktop.harness import Tool
from voicebox_desktop.harness.events import Notice, ReplyEnded
from voicebox_desktop.harness.text import tokens
from voicebox_desktop.harness.tool import parameters
from voicebox_desktop.harness.turn.context import CUT_NOTE
from voicebox_desktop.harness.turn.instructions import BASE


def size(request):
    return tokens(request.instructions) + sum(tokens(m.text + str(m.calls)) for m in request.messages)


async def cut_reply(tmp_path, reply, heard):
    async with Bench(tmp_path) as bench:
        bench.model.reply(reply)
        await bench.say("Tell me")
        bench.session.log.mark_cut(bench.seen(ReplyEnded)[0].id, len(heard))
        await bench.say("What?")
        return bench.model.requests[1].messages[1].text


async def test_the_model_is_told_where_its_reply_was_cut(tmp_path):
    told = await cut_reply(tmp_path, "One. Two is long. Three. Four. Five.", "One. Two is")
    assert told == f"One. Two is\n{CUT_NOTE}"


async def test_code_and_tables_outlive_the_cut(tmp_path):
    code, table = "```py\nx = 1\n```", "| a | b |\n|---|---|\n| 1 | 2 |"
    told = await cut_reply(
        tmp_path, f"Look here. Unheard.\n\n{code}\n\nAlso unheard.\n\n{table}\n", "Look here."
    )
    assert told == f"Look here.\n{CUT_NOTE}\n{code}\n{table}"


async def test_a_huge_result_is_trimmed_and_the_instructions_and_question_stay(tmp_path):
    async with Bench(tmp_path, model=ScriptedModel(window=4096)) as bench:
        huge = "START " + "filler " * 15_000 + "END"
        bench.session.registry.add_tool(Tool("dump", "", parameters(), lambda call: huge))
        bench.model.reply(("dump", {}), ("dump", {})).reply(("dump", {})).reply(("dump", {}))
        await bench.say("What is in the dump?")
        for request in bench.model.requests[1:]:
            assert size(request) < 4096 * 0.75
            assert request.instructions.startswith(BASE)
            assert request.messages[0].text == "What is in the dump?"
            last = request.messages[-1].text
            assert (last[:5], last[-3:]) == ("START", "END")
            assert "left out" in last


async def test_a_long_conversation_is_compacted_seldom_and_never_inside_a_call(tmp_path):
    async with Bench(tmp_path, model=ScriptedModel(window=4096)) as bench:
        for turn in range(60):
            bench.model.reply(("list_files", {})).reply(f"Answer {turn}. " + "More words. " * 8)
            await bench.say(f"Question {turn} about the garden")
        requests = bench.model.requests
        for request in requests:
            assert_paired(request.messages)
            assert request.messages[0].role == "user"
            assert size(request) < 4096
        assert 1 < len({request.instructions for request in requests}) < 10
        assert "Question 0 about" in requests[-1].instructions
        assert len(bench.session.log.replay(limit=None)) == 60 * 4


async def test_agents_md_joins_only_once_trusted_and_within_a_quarter_of_the_window(tmp_path):
    async with Bench(tmp_path, model=ScriptedModel(window=4000)) as bench:
        (bench.workspace / "AGENTS.md").write_text("Use metric units. " + "And more. " * 2000, "utf-16")
        await bench.say("Hi")
        bench.session.project = replace(bench.session.project, trusted=True)
        await bench.say("Hi")
        await bench.say("Hi")
        untrusted, trusted, _ = (request.instructions for request in bench.model.requests)
        assert "metric" not in untrusted
        assert "Use metric units." in trusted
        assert tokens(trusted) - tokens(untrusted) < 1040
        assert [notice.code for notice in bench.seen(Notice)] == ["instructions"]


async def test_words_that_do_not_fit_are_cut_with_a_notice(tmp_path):
    async with Bench(tmp_path, model=ScriptedModel(window=4096)) as bench:
        await bench.say("word " * 1000)
        assert not bench.seen(Notice)
        await bench.say("word " * 9000)
        assert [notice.code for notice in bench.seen(Notice)] == ["too_long"]
