import pytest

from tests.support.session import Bench, ScriptedModel

HOUSE = "# House\nThe boiler was serviced by Hearth and Sons.\nThe bins go out on Tuesday.\n"


@pytest.fixture
async def bench(tmp_path):
    async with Bench(tmp_path, model=ScriptedModel(guided=True)) as bench:
        (bench.workspace / "house.md").write_text(HOUSE)
        yield bench


async def test_what_is_written_down_is_quoted_and_what_is_not_is_admitted(bench):
    assert "Hearth and Sons" in await bench.say("What did I write down about who serviced the boiler?")
    assert "found nothing" in await bench.say("What did I write down about the piano tuner?")
    assert not bench.model.requests


async def test_a_search_of_past_talk_falls_back_on_the_notes(bench):
    assert "Tuesday" in (await bench.call("search_history", query="bins go out")).spoken


async def test_a_note_keeps_the_person_s_words(bench):
    assert await bench.say("Make a note") == "What shall I note?"
    await bench.say("The meter read 4,120")
    assert (bench.workspace / "notes.md").read_text() == "- The meter read 4,120\n"


@pytest.mark.parametrize(
    ("words", "name", "after"),
    [
        ("Change Tuesday to Friday in house.md", "house.md", HOUSE.replace("Tuesday", "Friday")),
        ("Change Sunday to Friday in house.md", "house.md", HOUSE),
        ("Delete the line about the bins from house.md", "house.md", HOUSE.partition("The bins")[0]),
        ("Rename house.md to home.md", "home.md", HOUSE),
    ],
)
async def test_an_edit_changes_just_what_was_named_and_can_be_undone(bench, words, name, after):
    await bench.say(words)
    assert {file.name: file.read_text() for file in bench.workspace.iterdir()} == {name: after}
    await bench.say("Undo that")
    assert {file.name: file.read_text() for file in bench.workspace.iterdir()} == {"house.md": HOUSE}


async def test_a_composed_text_never_replaces_a_file(bench):
    bench.model.reply("Rain on the slates.")
    assert await bench.say("Write a haiku about rain and save it as rain.txt") == "I wrote rain.txt."
    assert "already exists" in await bench.say("Write a poem about snow and save it as rain.txt")
    assert (bench.workspace / "rain.txt").read_text() == "Rain on the slates.\n"
