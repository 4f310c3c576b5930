from tests.support.command import RunningApp, ask, of_type
from tests.support.desktop import SoundServer
from tests.support.model_server import ModelServer
from tests.support.waiting import wait_until


def test_the_running_app_speaks_a_timer_that_another_process_set():
    with (
        SoundServer() as sound,
        ModelServer() as model,
        RunningApp("serve", env={"VOICEBOX_LLM_URL": model.url, **sound.env}) as app,
    ):
        assert app.status()["audio"]["out"]["delivered"] == 0
        (reply,) = of_type(ask("Set a timer for one second."), "reply")
        assert reply["text"] == "Timer set for 1 second."
        wait_until(lambda: app.status()["audio"]["out"]["delivered"] > 0)
