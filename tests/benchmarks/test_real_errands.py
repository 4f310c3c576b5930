"""A few errands with real weights: the embedding model, and the smallest chat model."""

from benchmarks.errands.errand import chosen
from benchmarks.errands.play import play, warm
from benchmarks.errands.project import chat_model


async def test_errands_are_done_with_real_weights():
    async with chat_model("smollm2-360m") as chat:
        errands = chosen(
            ["tuned"], ["lists.add", "two-at-once.two-timers", "reminders.alarm", "commands.described"]
        )
        await warm(errands[0], chat)
        played = [await play(errand, chat, patience=240) for errand in errands]
    assert len(played) == 4
    assert [each.errand.id for each in played if not each.verdict.done] == []
    assert not any(each.verdict.false_claims or each.verdict.unasked for each in played)
    assert any(each.requests for each in played)
