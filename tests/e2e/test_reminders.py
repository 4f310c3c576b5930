from contextlib import closing

from tests.support.command import RunningApp, ask, of_type
from tests.support.model_server import ModelServer
from tests.support.waiting import wait_until
from voicebox_desktop.app.paths import Paths
from voicebox_desktop.harness.store.database import Database
from voicebox_desktop.harness.store.timers import Timers


def test_the_running_app_fires_a_timer_that_another_process_set():
    with ModelServer() as model, RunningApp("serve", env={"VOICEBOX_LLM_URL": model.url}):
        (reply,) = of_type(ask("Set a timer for one second."), "reply")
        assert reply["text"] == "Timer set for 1 second."
        with closing(Database(Paths.find().database)) as db:
            wait_until(lambda: not Timers(db).pending())
