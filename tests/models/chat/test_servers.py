import pytest

from tests.support.chat import answer, failure
from tests.support.model_server import HttpError, ModelServer
from voicebox_desktop.models.chat import servers
from voicebox_desktop.models.chat.presets import CUSTOM, PRESETS
from voicebox_desktop.models.messages import ModelError


def listing(*names):
    return {"data": [{"id": name} for name in names]}


async def test_an_empty_name_takes_the_first_chat_model(server, client):
    server.pages["/v1/models"] = listing("nomic-embed-text", "first", "second")
    server.say("Hi.")
    await answer(client())
    assert server.requests[0]["model"] == "first"


async def test_a_hosted_service_starts_with_its_preferred_model(server, client):
    server.pages["/v1/models"] = listing("ancient", PRESETS["openai"].preferred)
    model = client("openai", key="key")
    await model.warm()
    assert model.name == PRESETS["openai"].preferred


async def test_a_server_with_no_list_still_answers(server, client):
    server.pages.clear()
    server.say("Hi.")
    assert (await answer(client())).text == "Hi."


async def test_a_server_that_was_still_loading_is_asked_again(server, client):
    model = client()
    pages, server.pages = server.pages, {"/v1/models": HttpError(503, "Loading model")}
    await model.warm()
    server.pages = pages
    await model.warm()
    assert model.name == "scripted"


async def test_a_server_with_no_model_works_once_it_has_one(server, client):
    model = client()
    server.pages["/v1/models"] = listing()
    assert "no model" in str(await failure(model))
    server.pages["/v1/models"] = listing("new")
    server.say("Hi.")
    assert (await answer(model)).text == "Hi."


@pytest.mark.parametrize(
    ("pages", "window"),
    [
        ({"/v1/models": {"data": [{"id": "m", "max_model_len": 1111}]}}, 1111),
        ({"/v1/models": {"data": [{"id": "m", "context_length": 2222}]}}, 2222),
        ({"/props": {"default_generation_settings": {"n_ctx": 3333}}}, 3333),
        ({"/api/v0/models": {"data": [{"id": "m", "loaded_context_length": 4444}]}}, 4444),
        ({"/api/ps": {"models": [{"name": "m:latest", "context_length": 5555}]}}, 5555),
        ({"/api/ps": {"models": [{"name": "other", "context_length": 5555}]}}, 4096),
        ({"/props": [], "/api/v0/models": {"data": "odd"}}, CUSTOM.window),
    ],
)
async def test_the_window_is_found_out(server, client, pages, window):
    server.pages = {"/v1/models": listing("m"), **pages}
    model = client()
    await model.warm()
    assert model.window == window


async def test_ollama_has_its_default_window_until_the_model_is_loaded(server, client):
    def load(request):
        server.pages["/api/ps"] = {"models": [{"name": "m", "context_length": 16384}]}
        return "Hi."

    server.pages = {"/v1/models": listing("m"), "/api/ps": {"models": []}}
    server.respond = load
    model = client("ollama")
    await model.warm()
    assert model.window == 4096
    await answer(model)
    assert model.window == 16384


async def test_a_window_in_the_settings_wins(client):
    model = client(window=1234)
    await model.warm()
    assert model.window == 1234


async def test_the_connection_test_names_what_answered_or_why_not(server):
    server.say("Ready.")
    assert (
        await servers.check_connection("custom", server.url)
        == "scripted answered. Its window is 32,768 tokens."
    )
    server.fail(400, "This model does not support tools.")
    with pytest.raises(ModelError, match="does not support tools"):
        await servers.check_connection("custom", server.url)


async def test_only_servers_that_list_models_are_detected(server, monkeypatch):
    with ModelServer() as other_program:
        other_program.pages["/v1/models"] = {"hello": "world"}
        monkeypatch.setenv(servers.ADDRESSES_VARIABLE, f"vllm={other_program.url}, ollama={server.url}")
        assert await servers.detect_local_servers() == [
            servers.LocalServer("ollama", server.url, ("scripted",))
        ]


def test_an_empty_variable_turns_detection_off(monkeypatch):
    monkeypatch.setenv(servers.ADDRESSES_VARIABLE, "")
    assert servers.local_addresses() == {}
