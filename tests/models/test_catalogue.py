import pytest

from voicebox_desktop.models import catalogue
from voicebox_desktop.models.weights import WeightsError


def touch(folder, *names):
    for name in names:
        (folder / name).touch()


@pytest.mark.parametrize(
    ("name", "repos"),
    [("base", ["Systran/faster-whisper-base", "openai/whisper-base"]), ("me/mine", ["me/mine", "me/mine"])],
)
def test_a_ready_whisper_is_tried_before_a_conversion(name, repos):
    sources = catalogue.whisper(name).sources
    assert [source.repo for source in sources] == repos
    assert [source.convert is not None for source in sources] == [False, True]


def test_local_models_are_used_where_they_are(tmp_path):
    touch(tmp_path, "model.bin", "tokenizer.json", "me.onnx", "me.onnx.json")
    assert catalogue.whisper(str(tmp_path)) == tmp_path
    assert catalogue.voice(str(tmp_path)) == catalogue.voice(f"{tmp_path}/me.onnx") == tmp_path / "me.onnx"


def test_a_local_checkpoint_is_converted(tmp_path):
    touch(tmp_path, "model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
    (source,) = catalogue.whisper(str(tmp_path)).sources
    assert source.repo == str(tmp_path)
    assert source.convert


@pytest.mark.parametrize(
    ("name", "repo", "file"),
    [
        ("pt_PT-tugão-medium", "rhasspy/piper-voices", "pt/pt_PT/tugão/medium/pt_PT-tugão-medium.onnx"),
        ("me/voices/en/me.onnx", "me/voices", "en/me.onnx"),
    ],
)
def test_any_voice_on_the_hub_can_be_named(name, repo, file):
    (source,) = catalogue.voice(name).sources
    assert (source.repo, source.files) == (repo, (file, f"{file}.json"))


@pytest.mark.parametrize("find", [catalogue.whisper, catalogue.voice])
@pytest.mark.parametrize("name", ["", "huge", "/no/such/folder", "~nobody-at-all/model", "x" * 5000])
def test_an_unknown_name_says_what_to_use(find, name):
    with pytest.raises(WeightsError, match=r"is not a .* Use "):
        find(name)


def test_languages_have_a_default_voice():
    assert catalogue.default_voice("en") == catalogue.DEFAULT_VOICE
    assert catalogue.default_voice("de") == "de_DE-thorsten-medium"
    assert catalogue.default_voice("auto") is None
