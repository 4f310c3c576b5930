import numpy as np
import pytest

from tests.support.speech import SECOND_VOICE, synthesiser, weights
from voicebox_desktop.models import catalogue, piper
from voicebox_desktop.models.weights import WeightsError

SENTENCE = "The file is on the canvas, and the timer is running."


def loudness(samples):
    frames = samples[: len(samples) // 220 * 220].reshape(-1, 220).std(axis=1)
    return 20 * np.log10(np.sqrt(np.mean(frames[frames > 0.005] ** 2)))


def test_clauses_and_voices_are_equally_loud_and_never_clip():
    clauses = [
        synthesiser(voice).synthesise(text)
        for voice in (catalogue.DEFAULT_VOICE, SECOND_VOICE)
        for text in ("Done.", "Well,", "six fish", SENTENCE)
    ]
    assert np.ptp([loudness(clause) for clause in clauses]) < 2
    assert all(clause.dtype == np.float32 and np.abs(clause).max() < 1 for clause in clauses)


def test_sound_starts_at_once():
    voice = synthesiser(SECOND_VOICE)
    assert np.abs(voice.synthesise(SENTENCE)[: voice.rate // 15]).max() > 0.005


@pytest.mark.parametrize(
    "text", ["see [[my notes]] here", "see [[[my notes]]] here", "see\0my notes\x01here"]
)
def test_brackets_and_control_characters_are_not_commands(text):
    assert np.array_equal(synthesiser().synthesise(text), synthesiser().synthesise("see my notes here"))


@pytest.mark.parametrize("text", ["", " \n", "...", "[[]]"])
def test_nothing_to_pronounce_gives_no_samples(text):
    assert len(synthesiser().synthesise(text)) == 0


def test_speed_shortens_speech():
    quick = piper.load_synthesiser(weights(), catalogue.DEFAULT_VOICE, speed=2)
    assert len(quick.synthesise(SENTENCE)) < 0.8 * len(synthesiser().synthesise(SENTENCE))


def test_a_damaged_voice_is_explained(tmp_path):
    for name in ("me.onnx", "me.onnx.json"):
        (tmp_path / name).write_text("damaged")
    with pytest.raises(WeightsError, match="cannot be loaded"):
        piper.load_synthesiser(weights(), str(tmp_path))
