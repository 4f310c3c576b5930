"""The real process, on a private screen with a private sound server, used as a person would."""

import pytest
from Xlib import X, display

from tests.support import speech
from tests.support.command import RunningApp, balanced, voicebox
from tests.support.desk import Desk
from tests.support.desktop import Display, SoundServer
from tests.support.model_server import ModelServer


def give_focus_to_another_program(screen):
    connection = display.Display(screen.name)
    other = connection.screen().root.create_window(0, 0, 40, 40, 0, X.CopyFromParent)
    other.map()
    connection.sync()
    other.set_input_focus(X.RevertToParent, X.CurrentTime)
    connection.sync()
    return connection, other


@pytest.fixture
def desk(tmp_path):
    speech.recogniser(), speech.synthesiser()  # fetches the weights, so that the app need not
    with (
        Display() as screen,
        SoundServer() as sound,
        ModelServer() as model,
        RunningApp(env=screen.env | sound.env | {"VOICEBOX_LLM_URL": model.url}) as app,
    ):
        yield Desk(screen, sound, model, app, tmp_path)


def test_hold_the_key_anywhere_speak_and_it_is_done_and_answered_aloud(desk):
    connection, other = give_focus_to_another_program(desk.screen)

    assert "shopping" in desk.exchange("Create a file called shopping.txt with milk and eggs.")
    (file,) = desk.app.workspace.iterdir()
    assert (file.name, file.read_text().lower()) == ("shopping.txt", "milk\neggs\n")
    assert not desk.model.requests

    desk.model.say("The capital of France is Paris.")
    assert "paris" in desk.exchange("What is the capital of France?")
    assert "capital of France" in desk.model.requests[0]["messages"][-1]["content"]

    desk.model.call("delete_file", path=file.name)
    desk.model.say("It is gone.")
    assert "delete" in desk.exchange("I have finished with that list.", until="thinking")
    assert file.exists()
    desk.exchange("Yes, go ahead.")
    assert not file.exists()

    assert balanced(desk.app.status()["audio"])
    assert connection.get_input_focus().focus == other
    assert voicebox(env=desk.app.env).returncode == 0, "a second launch hands over to the first"
    assert "France" not in desk.app.log
    assert not [path for path in desk.app.home.rglob("*") if path.suffix in (".wav", ".flac", ".raw")]
    connection.close()


def test_it_works_by_typing_with_no_sound_device():
    with (
        Display() as screen,
        ModelServer() as model,
        RunningApp(env=screen.env | {"VOICEBOX_LLM_URL": model.url}) as app,
    ):
        window = screen.xdotool("search", "--sync", "--onlyvisible", "--name", "Voicebox").split()[0]
        screen.xdotool("windowfocus", "--sync", window)
        model.say("Hello.")
        screen.xdotool("type", "Hello there")
        screen.xdotool("key", "Return")
        model.wait_for_requests(1)
        assert model.requests[0]["messages"][-1]["content"].endswith("\nHello there")
        app.process.terminate()
        assert app.process.wait(60) == 0
