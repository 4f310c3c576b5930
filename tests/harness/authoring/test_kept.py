"""Versions, files on disk, and what the person does by hand."""

import json

import pytest

from tests.harness.authoring.definitions import LOG_RUN, RUNS, code, info, make, make_kept
from tests.support.session import Bench, ScriptedModel
from voicebox_desktop.harness import features
from voicebox_desktop.harness.events import Notice
from voicebox_desktop.harness.session import Session, Words
from voicebox_desktop.harness.store.authority import Audit
from voicebox_desktop.harness.store.projects import ProjectStore
from voicebox_desktop.harness.tool import MODEL, ToolError


def file_of(bench, name="helper"):
    return bench.workspace / ".voicebox/tools" / f"{name}.json"


def approve(bench, name="helper"):
    bench.tools.approve(name, info(bench, name).hash)


async def output(bench):
    result = await bench.call("helper")
    return result.output if result.status == "ok" else None


async def test_a_tool_has_no_file_until_it_is_kept(bench):
    await make(bench, code("1"))
    assert not list(bench.workspace.iterdir())
    bench.person.answers.append("once")
    await bench.call("keep_tool", name="helper")
    assert json.loads(file_of(bench).read_text())["bounds"]["code"] == "1"


async def test_only_a_tool_kept_everywhere_follows_to_another_project_with_records_of_its_own(
    bench, tmp_path
):
    await bench.call("create_collection", **RUNS)
    await make_kept(bench, LOG_RUN, "everywhere")
    await make_kept(bench, code("1"))
    await bench.call("log_run", km=1)
    (tmp_path / "other").mkdir()
    other = Session(
        bench.db, ProjectStore(bench.db).at(tmp_path / "other"), ScriptedModel(), bench.session.host
    )
    features.install(other)
    other.open()
    await other.respond(Words("log a 7 km run"))
    assert "helper" not in other.registry.tools
    assert (await other.call("query_records", {"collection": "runs"}, MODEL)).output.startswith("1 record in")
    await other.close()


async def test_versions_can_be_rolled_back(bench):
    await make_kept(bench, code("1"))
    await make(bench, code("2") | {"revise": True})
    assert (await output(bench), info(bench, "helper").earlier) == ("2", (1,))
    bench.tools.roll_back("helper")
    assert await output(bench) == "1"
    assert json.loads(file_of(bench).read_text())["bounds"]["code"] == "1"
    with pytest.raises(ToolError, match="no earlier version"):
        bench.tools.roll_back("helper")
    bench.tools.roll_back("helper", 2)
    assert await output(bench) == "2"


async def test_a_tool_edited_on_disk_does_nothing_until_that_very_edit_is_approved(bench):
    await make_kept(bench, code("1"))
    file_of(bench).write_text(json.dumps(code("20")))
    assert await output(bench) is None
    seen = info(bench, "helper")
    assert (seen.state, seen.origin) == ("unapproved", "edited on disk")
    file_of(bench).write_text(json.dumps(code("300")))
    with pytest.raises(ToolError, match="changed since it was shown"):
        bench.tools.approve("helper", seen.hash)
    approve(bench)
    assert await output(bench) == "300"
    assert any(entry.tool == "approve_tool" for entry in Audit(bench.db).newest())


async def test_reformatting_a_file_changes_nothing(bench):
    await make_kept(bench, code("1"))
    file_of(bench).write_text(json.dumps(json.loads(file_of(bench).read_text()), sort_keys=True))
    assert await output(bench) == "1"


async def test_a_file_that_was_broken_is_reported_and_rolling_back_mends_it(bench):
    await make_kept(bench, code("1"))
    file_of(bench).write_text("{")
    assert await output(bench) is None
    assert "helper.json is not JSON" in bench.seen(Notice)[-1].text
    assert info(bench, "helper").state == "blocked"
    bench.tools.roll_back("helper")
    assert await output(bench) == "1"


async def test_a_definition_changed_in_the_database_is_no_longer_approved(tmp_path):
    async with Bench(tmp_path) as bench:
        await make_kept(bench, code("1"))
        bench.db.write("UPDATE tool_versions SET definition = replace(definition, '\"1\"', '\"2\"')")
    async with Bench(tmp_path) as bench:
        assert await output(bench) is None


async def test_a_tool_found_in_a_project_is_inert_and_cannot_replace_a_built_in(tmp_path):
    folder = tmp_path / "workspace/.voicebox/tools"
    folder.mkdir(parents=True)
    (folder / "helper.json").write_text(json.dumps(code("'Pong.'") | {"phrases": ["ping"]}))
    (folder / "read_file.json").write_text(json.dumps(code("1", name="read_file")))
    async with Bench(tmp_path) as bench:
        assert "helper and read_file" in bench.seen(Notice)[0].text
        bench.model.reply("Pong.")
        assert await bench.say("ping") == "Pong."
        assert "helper" not in bench.model.offered()
        assert (await bench.call("keep_tool", name="helper", scope="everywhere")).status == "error"
        with pytest.raises(ToolError, match="built-in"):
            approve(bench, "read_file")
        approve(bench)
        assert await bench.say("ping") == "Pong."


async def test_a_file_in_a_project_cannot_hide_a_tool_kept_everywhere(bench):
    await make_kept(bench, code("1"), "everywhere")
    file_of(bench).parent.mkdir(parents=True, exist_ok=True)
    file_of(bench).write_text(json.dumps(code("2")))
    bench.session.open()
    assert "kept everywhere" in bench.seen(Notice)[-1].text
    assert await output(bench) == "1"


async def test_export_and_import_carry_a_tool_but_not_its_approval(bench, tmp_path):
    await bench.call("create_collection", **RUNS)
    await make(bench, LOG_RUN)
    bench.tools.export("log_run", tmp_path / "shared.json")
    async with Bench(tmp_path / "elsewhere") as friend:
        assert friend.tools.import_file(tmp_path / "shared.json") == "log_run"
        assert (await friend.call("log_run", km=1)).status == "error"
        approve(friend, "log_run")
        assert await friend.say("log a 2 km run") == "Logged 2 kilometres."


async def test_what_another_process_disables_or_removes_stops_at_once(bench, tmp_path):
    await make_kept(bench, code("1"))
    async with Bench(tmp_path) as other:
        other.tools.set_enabled("helper", False)
        assert await output(bench) is None
        other.tools.set_enabled("helper", True)
        await bench.say("Hello")
        assert await output(bench) == "1"
        other.tools.remove("helper")
        assert await output(bench) is None
    assert not file_of(bench).exists()
