import pytest

from tests.support.session import Bench, ScriptedModel
from voicebox_desktop.harness.store.timers import Timers
from voicebox_desktop.harness.turn.steps import CAN_LEARN


@pytest.fixture
async def bench(tmp_path):
    async with Bench(tmp_path, model=ScriptedModel(guided=True)) as bench:
        yield bench


def lengths(bench):
    return [round(timer.seconds) for timer in Timers(bench.db).pending()]


async def test_a_corrected_wording_is_learned_listed_and_forgotten(bench):
    bench.model.reply("Enjoy it.")
    await bench.say("Brew o'clock")
    assert CAN_LEARN in await bench.say("No, I meant set a timer for four minutes")
    await bench.say("Remember that wording")
    bench.session.open()
    await bench.say("brew o'clock!")
    assert lengths(bench) == [240, 240]
    assert "Brew o'clock" in await bench.say("Which wordings have you learned?")
    await bench.say("Forget that wording")
    await bench.say("Brew o'clock")
    assert lengths(bench) == [240, 240]


async def test_a_wording_with_a_fixed_meaning_is_refused(bench):
    assert "fixed meaning" in await bench.say("When I say stop, I mean set a timer for a minute")


async def test_no_model_can_teach_one(bench):
    result = await bench.call("learn_wording", words="hello", meant="set a timer for a minute")
    assert result.status == "error"
