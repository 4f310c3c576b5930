from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from tests.support.hub import Hub
from voicebox_desktop.models.embedded import catalogue
from voicebox_desktop.models.embedded.catalogue import chat_model
from voicebox_desktop.models.weights import Weights, WeightsError


@pytest.mark.parametrize(
    ("gigabytes", "cores", "best"), [(16, 8, ["Qwen/Qwen3-4B-GGUF"]), (4, 8, []), (16, 2, [])]
)
def test_the_default_fits_the_machine_and_has_a_fallback(tmp_path, monkeypatch, gigabytes, cores, best):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gigabytes * 2**30))
    monkeypatch.setattr(psutil, "cpu_count", lambda: cores)
    assert [source.repo for source in chat_model("", Weights(tmp_path)).sources] == [
        *best,
        "ggml-org/SmolLM3-3B-GGUF",
        "HuggingFaceTB/SmolLM3-3B",
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    ]


@pytest.mark.parametrize("name", ["default", "qwen3-1.7b"])
def test_weights_that_are_there_stay_in_use(tmp_path, name):
    older = replace(catalogue.SMALL_QWEN, name=name)
    with Hub() as hub:
        hub.files[f"{older.sources[0].repo}/{older.sources[0].files[0]}"] = b"GGUF"
        weights = Weights(tmp_path, hub.url)
        folder = weights.ensure(older)
        asked = len(hub.requests)
        assert weights.ensure(chat_model("", weights)) == folder
        assert len(hub.requests) == asked


def test_the_default_is_not_downloaded_again_under_another_name(tmp_path):
    best = catalogue.recommended()
    with Hub() as hub:
        hub.files[f"{best.sources[0].repo}/{best.sources[0].files[0]}"] = b"GGUF"
        weights = Weights(tmp_path, hub.url)
        weights.ensure(best)
    assert chat_model("", weights) == best


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("maker/Tiny-GGUF/sub/any.gguf", "sub/any.gguf"),
        ("maker/Tiny-GGUF", "Tiny-Q4_K_M.gguf"),
        ("maker/Tiny-GGUF", "tiny-q4_k_m.gguf"),
        ("maker/Tiny-GGUF:Q8_0", "Tiny.Q8_0.gguf"),
    ],
)
def test_any_gguf_on_the_hub_can_be_named(tmp_path, name, file):
    with Hub() as hub:
        hub.files[f"maker/Tiny-GGUF/{file}"] = b"GGUF"
        weights = Weights(tmp_path, hub.url)
        assert catalogue.gguf_in(weights.ensure(chat_model(name, weights))).read_bytes() == b"GGUF"


def test_a_local_file_or_its_folder_is_used_where_it_is(tmp_path):
    file = tmp_path / "mine.gguf"
    file.touch()
    assert chat_model(str(file), Weights(tmp_path)) == chat_model(str(tmp_path), Weights(tmp_path)) == file


@pytest.mark.parametrize(
    "name", ["nonsense", "/no/such.gguf", "folder/missing.gguf", "nul\0", "~nobody9/a.gguf"]
)
def test_an_unknown_name_is_explained(tmp_path, name):
    with pytest.raises(WeightsError, match="is not a chat model"):
        chat_model(name, Weights(tmp_path))
