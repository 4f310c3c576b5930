"""Files as people save them: their encodings, line ends, modes and links."""

import codecs
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.session import Bench, Person
from voicebox_desktop.harness.events import Notice
from voicebox_desktop.harness.files.textfile import TextFile

KILLED_IN_A_WRITE = """
import asyncio, os, pathlib, sys
from tests.support.session import Bench

async def main():
    async with Bench(pathlib.Path(sys.argv[1])) as bench:
        os.fsync = lambda _: os._exit(9)
        await bench.call("edit_file", path="plans/week.txt", old="", new="swim")

asyncio.run(main())
"""


@pytest.fixture
async def bench(tmp_path):
    async with Bench(tmp_path, asker=Person(otherwise="once")) as bench:
        yield bench


@pytest.mark.parametrize(
    ("text", "encoding", "named"),
    [
        ("mąka\nmasło\nżółty ser\n", "cp1250", "Windows-1250"),
        ("молоко\nхлеб\n", "cp1251", "Windows-1251"),
        ("smörgås\nmjölk\n", "cp1252", "Windows-1252"),
        ("牛乳\nたまご\nパン\n", "cp932", "Windows-932"),
        ("牛奶\n鸡蛋\n面包\n", "gb18030", "GB18030"),
    ],
)
async def test_an_old_encoding_is_read_named_and_kept(bench, text, encoding, named):
    file = bench.workspace / "list.txt"
    file.write_bytes(text.encode(encoding))
    assert (await bench.call("read_file", path="list.txt")).output == text
    assert f"list.txt as {named}." in bench.seen(Notice)[-1].text
    await bench.call("edit_file", path="list.txt", old="", new=text)
    assert file.read_bytes() == (text * 2).encode(encoding)


@pytest.mark.parametrize("start", [b"", b"tea\n", b"one\x0ctwo\n", b"tea\n" * 60_000], ids=len)
async def test_plain_letters_are_continued_in_utf_8(bench, start):
    file = bench.workspace / "list.txt"
    file.write_bytes(start)
    for word in ("thé", "茶"):
        await bench.call("edit_file", path="list.txt", old="", new=word)
    assert file.read_bytes() == start + "thé\n茶\n".encode()
    assert not bench.seen(Notice)


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32-be", "utf-32-le"])
async def test_a_mark_and_its_byte_order_stay(bench, encoding):
    file = bench.workspace / "list.txt"
    file.write_bytes("\ufefftea\n".encode(encoding))
    await bench.call("edit_file", path="list.txt", old="", new="thé")
    assert file.read_bytes() == "\ufefftea\nthé\n".encode(encoding)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("молоко\nхлеб\n".encode("cp1251"), "cannot hold “ñ”"),
        ("thé\n茶".encode()[:-1], "damaged"),
        (codecs.BOM_UTF16_LE + "tea\n".encode("utf-16-le") + b"x", "damaged"),
    ],
)
async def test_a_write_that_would_garble_or_lose_letters_is_refused(bench, saved, cause):
    file = bench.workspace / "list.txt"
    file.write_bytes(saved)
    assert cause in (await bench.call("edit_file", path="list.txt", old="", new="piña")).output
    assert file.read_bytes() == saved


async def test_a_stray_byte_is_never_passed_over_in_silence(bench):
    (bench.workspace / "menu.txt").write_bytes("crème brûlée\n".encode() + b"chef\x92s soup\n")
    await bench.call("read_file", path="menu.txt")
    assert "save it as UTF-8" in bench.seen(Notice)[-1].text


@given(st.text("ab\r\n", min_size=1, max_size=12), st.data())
def test_any_copied_part_is_replaced_and_the_rest_stays_as_saved(raw, data):
    file = TextFile(raw)
    start = data.draw(st.integers(0, len(file.text) - 1))
    old = file.text[start : data.draw(st.integers(start + 1, len(file.text)))]
    head, _, tail = file.replaced(old, "X").partition("X")
    assert raw.startswith(head)
    assert raw.endswith(tail)
    assert f"{TextFile(head).text}X{TextFile(tail).text}" == file.text.replace(old, "X", 1)


async def test_an_edit_across_mixed_line_ends(bench):
    file = bench.workspace / "days.txt"
    file.write_bytes(b"mon\r\ntue\nwed\r\nthu\rfri\r\nsat\n")
    await bench.call("edit_file", path="days.txt", old="tue\nwed\nthu\nfri", new="busy\nfree")
    assert file.read_bytes() == b"mon\r\nbusy\r\nfree\r\nsat\n"


async def test_a_read_only_file_is_left_alone(bench):
    file = bench.workspace / "deed.txt"
    await bench.call("write_file", path="deed.txt", content="signed")
    file.chmod(0o444)
    for tool, more in (
        ("write_file", {"content": "x"}),
        ("edit_file", {"old": "", "new": "x"}),
        ("delete_file", {}),
    ):
        assert "deed.txt is read-only" in (await bench.call(tool, path="deed.txt", **more)).output
    assert "deed.txt is read-only" in await bench.say("undo")
    assert file.read_text() == "signed"


@pytest.mark.parametrize("new", ["z", "a much longer line"])
async def test_every_name_of_a_file_gets_the_edit_and_its_undoing(bench, tmp_path, new):
    file, twin = bench.workspace / "a.txt", tmp_path / "twin.txt"
    file.write_text("first\nlast\n")
    twin.hardlink_to(file)
    await bench.call("edit_file", path="a.txt", old="first", new=new)
    assert file.read_text() == twin.read_text() == f"{new}\nlast\n"
    await bench.say("undo")
    assert file.read_text() == twin.read_text() == "first\nlast\n"


async def test_the_draft_of_a_killed_write_is_tidied_at_the_next_start(tmp_path):
    folder = tmp_path / "workspace" / "plans"
    folder.mkdir(parents=True)
    (folder / "week.txt").write_text("run\n")
    assert subprocess.run([sys.executable, "-c", KILLED_IN_A_WRITE, tmp_path]).returncode == 9
    assert len(list(folder.iterdir())) == 2
    being_written = folder / f".voicebox-{os.getpid()}-abc.tmp"
    being_written.touch()
    async with Bench(tmp_path):
        assert sorted(folder.iterdir()) == [being_written, folder / "week.txt"]
    assert (folder / "week.txt").read_text() == "run\n"
