from tests.support.command import RunningApp
from tests.support.desktop import Display, SoundServer
from tests.support.hub import Hub
from tests.support.model_server import ModelServer
from tests.support.waiting import wait_until
from voicebox_desktop.models.embedded.catalogue import recommended


def focus(display, title):
    window = display.xdotool("search", "--sync", "--onlyvisible", "--name", f"^{title}$")
    display.xdotool("windowfocus", "--sync", window)


def test_a_stalled_download_does_not_hold_up_quitting(tmp_path):
    source = recommended().sources[0]
    file = f"{source.repo}/{source.files[0]}"
    with Display() as display, Hub() as hub:
        hub.files[file] = bytes(100_000)
        hub.flowing.clear()
        env = {"VOICEBOX_MODELS": str(tmp_path), "HF_ENDPOINT": hub.url, "HF_HUB_DOWNLOAD_TIMEOUT": "3600"}
        with RunningApp(env=display.env | env) as app:
            wait_until(lambda: hub.starts(file))
    assert app.process.returncode == 0


def test_a_hotkey_recorded_by_keyboard_works_at_once():
    with (
        Display() as display,
        SoundServer() as sound,
        ModelServer() as model,
        RunningApp(env=display.env | sound.env | {"VOICEBOX_LLM_URL": model.url}) as app,
    ):
        settings = app.home / "settings.toml"
        focus(display, "Voicebox")
        wait_until(
            lambda: display.xdotool("key", "ctrl+comma") or "Settings" in titles(display), what="the dialog"
        )
        focus(display, "Settings")
        display.xdotool("key", "Tab", "space", "ctrl+shift+F9")
        wait_until(lambda: settings.exists() and "Ctrl+Shift+F9" in settings.read_text())

        def listens():
            display.xdotool("keyup", "F9", "keydown", "ctrl+shift+F9")
            return app.status()["state"] == "listening"

        wait_until(listens)
        display.xdotool("keyup", "ctrl+shift+F9")


def titles(display):
    return display.xdotool(
        "search", "--onlyvisible", "--name", "^(Voicebox|Settings)$", "getwindowname", "%@"
    )
