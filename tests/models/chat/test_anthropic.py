import json

import pytest

from tests.support.chat import HELLO, answer, failure
from voicebox_desktop.models.chat.reply import CUT_OFF
from voicebox_desktop.models.messages import Message, ToolCall, ToolSpec

CACHED = {"cache_control": {"type": "ephemeral"}}


def event(type, **fields):
    return f"event: {type}\ndata: {json.dumps({'type': type, **fields})}\n\n".encode()


def start(**block):
    return event("content_block_start", content_block=block)


def delta(**change):
    return event("content_block_delta", delta=change)


def stop(reason):
    return event("message_delta", delta={"stop_reason": reason}) + event("message_stop")


@pytest.fixture
def claude(server, client, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "ambient")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Api-Key: ambient")
    server.pages["/v1/models"] = {"data": [{"id": "claude", "max_input_tokens": 200_000, "max_tokens": 8192}]}
    return client("anthropic", key="ours")


async def test_a_turn_with_thinking_a_call_and_a_picture(server, claude):
    server.reply(
        event("message_start", message={}),
        start(type="thinking", thinking=""),
        delta(type="thinking_delta", thinking="Hm."),
        delta(type="signature_delta", signature="signed"),
        event("ping"),
        start(type="text", text=""),
        delta(type="text_delta", text="Looking."),
        start(type="tool_use", id="toolu_1", name="look", input={}),
        delta(type="input_json_delta", partial_json='{"at": '),
        delta(type="input_json_delta", partial_json='"it"}'),
        stop("tool_use"),
    )
    server.reply(stop("end_turn"))
    reply = await answer(claude)
    assert (reply.text, reply.calls) == ("Looking.", (ToolCall("toolu_1", "look", {"at": "it"}),))

    result = Message("tool", "", call_id="toolu_1", images=(b"png",))
    await answer(
        claude, HELLO, reply, result, Message("user", "Quickly."), tools=(ToolSpec("look", "Look.", {}),)
    )
    request = server.requests[1]
    _, assistant, user = request["messages"]
    assert assistant["content"] == [
        {"type": "thinking", "thinking": "Hm.", "signature": "signed"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "toolu_1", "name": "look", "input": {"at": "it"}},
    ]
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cG5n"}}
    assert user["content"] == [
        {"type": "tool_result", "tool_use_id": "toolu_1", "content": [picture]},
        {"type": "text", "text": "Quickly.", **CACHED},
    ]
    assert request["system"] == [{"type": "text", "text": "Be brief.", **CACHED}]
    assert request["tools"] == [{"name": "look", "description": "Look.", "input_schema": {"type": "object"}}]
    assert (request["model"], request["max_tokens"], claude.window) == ("claude", 8192, 200_000)
    assert all(
        sent["authorization"] == "Bearer ours" and sent["anthropic-version"] for sent in server.headers
    )
    assert "ambient" not in str(server.headers)


async def test_another_models_conversation_is_made_acceptable(server, claude):
    server.reply(stop("end_turn"))
    call = Message("assistant", " ", (ToolCall("functions.a:0", "a", {}),))
    await answer(
        claude, HELLO, Message("assistant"), HELLO, call, Message("tool", "ok", call_id="functions.a:0")
    )
    user, assistant, results = server.requests[0]["messages"]
    assert len(user["content"]) == 2
    assert assistant["content"][0]["id"] == results["content"][0]["tool_use_id"] == "functions_a_0"


async def test_a_call_cut_off_by_the_limit_is_unusable(server, claude):
    call = start(type="tool_use", id="t", name="a"), delta(type="input_json_delta", partial_json='{"x')
    server.reply(*call, stop("max_tokens"))
    assert (await answer(claude)).calls[0].problem == CUT_OFF


async def test_failures_are_plain_and_not_retried_by_the_sdk(server, claude):
    server.fail(401)
    server.fail(529)
    server.reply(event("error", error={"type": "overloaded_error", "message": "Overloaded"}))
    server.reply(start(type="text", text="Half"))
    server.reply(stop("refusal"))
    codes = [(await failure(claude)).code for _ in range(5)]
    assert codes == ["auth", "server_error", "server_error", "broken", "declined"]
