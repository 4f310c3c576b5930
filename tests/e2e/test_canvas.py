"""The canvas in the real program."""

from tests.support.command import RunningApp, ask, of_type
from tests.support.desktop import Display
from tests.support.model_server import ModelServer
from tests.support.waiting import wait_until

PAGE = {"title": "Dice", "kind": "html", "content": "<script>document.write('rolled ' + 6 * 7)</script>"}


def test_a_page_stored_with_no_window_comes_back_live_in_the_window():
    with ModelServer() as model, Display() as display:
        env = {"VOICEBOX_LLM_URL": model.url, "VOICEBOX_LLM_MODEL": "scripted", **display.env}
        model.call("show", **PAGE)
        model.say("Here.")
        (artefact,) = of_type(ask("make dice", env=env), "artefact")
        assert (artefact["title"], artefact["kind"]) == ("Dice", "html")
        with RunningApp(env=env) as app:
            model.call("page_text")
            model.say("Done.")
            app.post("turns", text="what is on the canvas")
            wait_until(lambda: len(model.requests) == 4)
            assert model.requests[-1]["messages"][-1]["content"] == "rolled 42"
            assert app.status()["broker"] == {"sent": 1, "received": 1, "delivered": 1}
