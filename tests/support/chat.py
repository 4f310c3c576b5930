"""Asking a chat model in one line."""

import pytest

from voicebox_desktop.models.messages import ChatRequest, Message, ModelError, TextDelta

HELLO = Message("user", "Hello.")


async def answer(model, *messages, tools=(), instructions="Be brief."):
    """The whole reply, checked against the pieces that it came in."""
    request = ChatRequest(instructions, messages or (HELLO,), tools)
    *pieces, reply = [item async for item in model.stream(request)]
    assert "".join(piece.text for piece in pieces if isinstance(piece, TextDelta)) == reply.text
    return reply


async def failure(model, *messages):
    with pytest.raises(ModelError) as caught:
        await answer(model, *messages)
    return caught.value
