from tests.support.session import Bench
from voicebox_desktop.harness.files import workspace
from voicebox_desktop.harness.tools import search_files


async def test_names_and_contents_are_found_in_any_encoding(bench):
    (bench.workspace / "sub").mkdir()
    (bench.workspace / "sub/wide.txt").write_bytes("first\r\nCAFÉ prices\r\n".encode("utf-16"))
    (bench.workspace / "old.txt").write_bytes("café (a+b)".encode("cp1252"))
    (bench.workspace / "café.png").write_bytes(b"\x89PNG\0\1\2\3\4\5\6\7")
    (bench.workspace / "other.txt").write_text("tea")
    found = (await bench.call("search_files", query="Café")).output
    assert found.splitlines() == ["café.png", "old.txt:1: café (a+b)", "sub/wide.txt:2: CAFÉ prices"]
    assert (await bench.call("search_files", query="(a+b) café")).output == "old.txt:1: café (a+b)"
    assert await bench.say("Search my files for the prices.") == "I found it in sub/wide.txt."
    assert await bench.say("Search my files for cocoa") == "I found no cocoa in 4 files."


async def test_protected_private_and_outside_files_are_never_searched(tmp_path):
    async with Bench(tmp_path, private=(tmp_path / "workspace/settings.toml",)) as bench:
        for name in (".env", "server.pem", "AGENTS.md", "settings.toml", "../outside.txt", "plain.txt"):
            (bench.workspace / name).write_text("token")
        (bench.workspace / "link.txt").symlink_to(tmp_path / "outside.txt")
        (bench.workspace / "up").symlink_to(tmp_path)
        assert (await bench.call("search_files", query="token")).output == "plain.txt:1: token"


async def test_a_search_is_bounded_and_says_so(bench):
    for number in range(search_files.MAX_FILES_FOUND + 1):
        (bench.workspace / f"{number}.txt").write_text(f"{'x' * 900} needle {'y' * 900}\n" * 10)
    *lines, note = (await bench.call("search_files", query="needle")).output.splitlines()
    assert len(lines) == search_files.MAX_FILES_FOUND * search_files.LINES_PER_FILE
    assert all("needle" in line and len(line) < 250 for line in lines)
    assert "there may be more" in note


async def test_a_search_that_ran_out_of_files_says_where_it_stopped(bench, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_WALKED_FILES", 2)
    for name in "abc":
        (bench.workspace / f"{name}.txt").write_text("okapi" * (name == "c"))
    result = await bench.call("search_files", query="okapi")
    for said in (result.spoken, result.output):
        assert "stopped after 2 files, so there may be more. It skipped everything from c.txt on." in said


async def test_finding_nothing_names_what_was_not_looked_into(bench, monkeypatch):
    monkeypatch.setattr(search_files, "MAX_SEARCHED_BYTES", 50)
    (bench.workspace / "node_modules").mkdir()
    for name in (".notes", "a.key", "node_modules/a.js"):
        (bench.workspace / name).write_text("okapi")
    (bench.workspace / "b.log").write_text("okapi" * 20)
    (bench.workspace / "c.zip").write_bytes(b"PK\3\4\0\0\0\0okapi")
    (bench.workspace / "d.txt").symlink_to(".notes")
    assert (await bench.call("search_files", query="okapi")).spoken == (
        "I found no okapi in 2 files. I skipped the contents of 1 hidden item, 1 protected file, "
        "1 very large file, 1 non-text file, 1 link and 1 library folder."
    )
