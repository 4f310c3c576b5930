"""The app's chat model, with real llama.cpp for the embedded one."""

import asyncio
import os
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import httpx2
import psutil
import pytest

from tests.support.chat import HELLO, answer, failure
from tests.support.hub import Hub
from tests.support.model_server import ModelServer
from tests.support.waiting import eventually
from voicebox_desktop.app.core.chat import Chat
from voicebox_desktop.app.core.embedded import PREFIX_FOLDER
from voicebox_desktop.app.errors import Failure
from voicebox_desktop.app.settings.schema import ModelSettings
from voicebox_desktop.models.embedded import catalogue, server
from voicebox_desktop.models.messages import (
    ChatRequest,
    GuidedRequest,
    Message,
    ModelError,
    Waiting,
)
from voicebox_desktop.models.weights import Weights

FRANCE = Message("user", "What is the capital of France?")
PREFIX = ChatRequest("Be brief.", ())


def shared_gguf(name):
    weights = Weights(Path(os.environ["VOICEBOX_MODELS"]))
    return str(catalogue.gguf_in(weights.ensure(catalogue.chat_model(name, weights))))


def servers():
    children = psutil.Process().children()
    return [child for child in children if child.status() != "zombie" and server.__name__ in child.cmdline()]


@pytest.fixture(scope="module")
def tiny():
    return shared_gguf("smollm2-135m")


@pytest.fixture
def running(tmp_path):
    """Opens a `Chat` that records its `notices` (codes) and `reports` of progress."""

    @asynccontextmanager
    async def run(hub=None, key=str, **settings):
        notices, reports = [], []
        chat = Chat(
            ModelSettings(**settings),
            key,
            Weights(tmp_path, hub),
            notice=lambda code, text: notices.append(code),
            progress=reports.append,
        )
        chat.notices, chat.reports = notices, reports
        try:
            yield chat
        finally:
            await chat.close()
        assert not servers()

    return run


async def test_a_server_in_the_settings_is_used_once_it_works(running):
    with ModelServer(window=9000) as model:
        pages, model.pages = model.pages, {"/v1/models": {"data": []}}
        async with running(provider="vllm", url=model.url, key=lambda: "ours") as chat:
            await chat.warm(PREFIX)
            assert (chat.notices, chat.label) == (["not_found"], "vLLM")
            model.pages = pages
            await chat.measure()
            assert (chat.label, chat.window, chat.weak) == ("scripted", 9000, False)
            model.say("Hi.")
            assert (await answer(chat)).text == "Hi."
        assert model.headers[-1]["authorization"] == "Bearer ours"


async def test_a_key_that_cannot_be_read_is_reported_by_the_request(running):
    def locked():
        raise Failure("The keyring is locked.")

    with ModelServer() as model:
        async with running(provider="custom", url=model.url, key=locked) as chat:
            await chat.measure()
            assert str(await failure(chat)) == "The keyring is locked."


async def test_the_embedded_model_starts_on_demand_and_survives_an_abort_and_its_own_death(running, tiny):
    async with running(name=tiny) as chat:
        assert (chat.label, chat.weak, servers()) == ("SmolLM2-135M", True, [])
        aborted = chat.stream(replace(PREFIX, messages=(HELLO,)))
        assert isinstance(await anext(aborted), Waiting)
        await aborted.aclose()
        assert "Paris" in (await answer(chat, replace(FRANCE, images=(b"png",)))).text
        assert chat.reports[-1].done == chat.reports[-1].total

        servers()[0].kill()
        await eventually(lambda: chat.notices)
        assert "Paris" in (await answer(chat, FRANCE)).text
    assert chat.notices == ["model_stopped"]


async def test_death_in_mid_reply_is_an_error_worth_retrying(running, tiny):
    async with running(name=tiny) as chat:
        await chat.warm(PREFIX)
        stream = chat.stream(replace(PREFIX, messages=(Message("user", "Read this. " * 900),)))
        await anext(stream)
        servers()[0].kill()
        with pytest.raises(ModelError) as caught:
            _ = [item async for item in stream]
    assert (caught.value.code, caught.value.retryable) == ("model_stopped", True)


async def test_the_embedded_server_is_private_and_gives_way(running, tiny):
    async with running(name=tiny, window=256) as chat:
        await chat.warm(PREFIX)
        [child] = servers()
        [address] = [link.laddr for link in child.net_connections() if link.status == "LISTEN"]
        async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
            response = await http.post(f"http://127.0.0.1:{address.port}/v1/chat/completions", json={})
        assert (address.ip, response.status_code) == ("127.0.0.1", 401)
        assert child.cmdline()[-1] == server.__name__
        assert child.nice() == min(19, psutil.Process().nice() + server.NICENESS)
        assert (await failure(chat, Message("user", "word " * 300))).code == "too_long"


async def test_the_prefix_is_read_once_across_restarts_and_days(running, tiny, tmp_path):
    async def batches_read(request):
        async with running(name=tiny) as chat:
            await chat.warm(request)
        return sum("reading" in report.label for report in chat.reports)

    monday = ChatRequest("Read a file. " * 50 + "It is Monday.", ())
    tuesday = ChatRequest("Read a file. " * 50 + "It is Tuesday.", ())
    cold = await batches_read(monday)
    assert await batches_read(tuesday) <= cold - 200 // server.CPU_BATCH + 1

    [saved] = (tmp_path / PREFIX_FOLDER).iterdir()
    saved.write_bytes(b"damaged")
    assert await batches_read(tuesday) >= cold
    assert saved.read_bytes() != b"damaged"


async def test_closing_while_it_loads_is_silent_and_final(running, tiny):
    async with running(name=tiny) as chat:
        warming = asyncio.create_task(chat.warm(PREFIX))
        await eventually(servers)
    await warming
    assert ((await failure(chat)).code, chat.notices, servers()) == ("closed", [], [])


async def test_a_file_that_is_no_model_is_one_notice(running, tmp_path):
    (file := tmp_path / "broken.gguf").write_text("not a model")
    async with running(name=str(file)) as chat:
        await chat.warm(PREFIX)
        assert "broken could not be loaded" in str(await failure(chat))
    assert chat.notices == ["model_failed"]


async def test_a_cancelled_download_is_taken_up_by_the_next_request(running, tiny):
    name = "maker/repo/SmolLM2.gguf"
    with Hub() as hub:
        hub.files[name] = Path(tiny).read_bytes()
        hub.flowing.clear()
        async with running(hub.url, name=name) as chat:
            warming = asyncio.create_task(chat.warm(PREFIX))
            await eventually(lambda: hub.starts(name))
            chat.cancel_download()
            hub.flowing.set()
            await warming
            assert chat.notices == ["cancelled"]
            assert "Paris" in (await answer(chat, FRANCE)).text


async def test_an_older_default_is_used_and_a_better_one_offered(running, tiny, tmp_path):
    name = "maker/repo/SmolLM2.gguf"
    with Hub() as hub:
        hub.files[name] = Path(tiny).read_bytes()
        weights = Weights(tmp_path, hub.url)
        weights.ensure(replace(catalogue.chat_model(name, weights), name=catalogue.DEFAULT))
        asked = len(hub.requests)
        async with running(hub.url) as chat:
            await chat.warm(PREFIX)
    assert (chat.notices, chat.guided, len(hub.requests)) == (["weak_model"], True, asked)


async def test_a_grammar_binds_the_reply_and_other_requests_leave_the_prefix_read(running, tiny):
    opening = GuidedRequest("Be brief. " * 100, (), examples=(HELLO, Message("assistant", "Hi.")))
    async with running(name=tiny) as chat:
        await chat.warm(opening)
        await answer(chat, FRANCE)
        request = replace(opening, messages=(FRANCE,), grammar='root ::= "Lyon"')
        pieces = [piece async for piece in chat.stream(request)]
    assert pieces[-1].text == "Lyon"
    assert sum(isinstance(piece, Waiting) for piece in pieces) < 300 // server.CPU_BATCH
