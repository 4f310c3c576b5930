"""A private screen and a private sound server. Add their `env` to the environment of whatever uses them."""

import os
import subprocess
import tempfile
import wave
from contextlib import contextmanager
from pathlib import Path

from tests.support.waiting import PATIENCE, wait_until

RATE = 48_000
SAMPLE_BYTES = 2

# Without `norewinds`, a null sink stalls its clients' callbacks for up to two seconds.
PULSE_SCRIPT = """
load-module module-null-sink sink_name=speaker rate={rate} norewinds=1
load-module module-null-sink sink_name=room rate={rate} norewinds=1
load-module module-remap-source source_name=microphone master=room.monitor
set-default-sink speaker
set-default-source microphone
load-module module-native-protocol-unix socket={socket} auth-anonymous=1 auth-cookie-enabled=0
"""
ALSA_CONFIG = "pcm.default { type pulse }\nctl.default { type pulse }\n"


def _run(env, *argv):
    done = subprocess.run(argv, env=os.environ | env, capture_output=True, text=True, timeout=PATIENCE * 5)
    assert done.returncode == 0, f"{argv} failed: {done.stderr}"
    return done.stdout.strip()


class Display:
    """`with Display() as display:` runs an Xvfb on a free display number."""

    def __init__(self, size=(1440, 900)):
        self.size = size

    def __enter__(self):
        screen = "{}x{}x24".format(*self.size)
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        number = self.server.stdout.readline().strip()
        assert number, "Xvfb did not start"
        self.name = f":{number}"
        self.env = {"DISPLAY": self.name, "QT_QPA_PLATFORM": "xcb"}
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.server.terminate()  # lets it remove its socket
        self.server.wait()
        self.server.stdout.close()

    def xdotool(self, *arguments):
        return _run(self.env, "xdotool", *map(str, arguments))

    def screenshot(self, png):
        from PySide6.QtGui import QImage
        from Xlib import X, display

        connection = display.Display(self.name)
        pixels = connection.screen().root.get_image(0, 0, *self.size, X.ZPixmap, 0xFFFFFFFF).data
        connection.close()
        image = QImage(pixels, *self.size, QImage.Format.Format_RGB32)
        assert image.convertToFormat(QImage.Format.Format_RGB888).save(str(png))
        return Path(png)


class SoundServer:
    """`with SoundServer() as sound:` runs a PulseAudio whose default devices are virtual."""

    def __enter__(self):
        self._temporary = tempfile.TemporaryDirectory(prefix="pulse-")
        self._folder = folder = Path(self._temporary.name)
        folder.chmod(0o755)  # the program under test may run as another user
        self._socket = folder / "socket"
        (folder / "start.pa").write_text(PULSE_SCRIPT.format(rate=RATE, socket=self._socket))
        (folder / "alsa.conf").write_text(ALSA_CONFIG)
        self.env = {"PULSE_SERVER": f"unix:{self._socket}", "ALSA_CONFIG_PATH": str(folder / "alsa.conf")}
        self._start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._temporary.cleanup()

    def _start(self):
        home, log = self._folder / "home", self._folder / "log"
        home.mkdir(mode=0o700, exist_ok=True)
        options = ["--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"]
        with log.open("w") as errors:
            self._server = subprocess.Popen(
                ["pulseaudio", "-n", "-F", self._folder / "start.pa", "--realtime=no", *options],
                env={
                    "PATH": os.environ["PATH"],
                    "HOME": str(home),
                    "XDG_RUNTIME_DIR": str(home),
                    "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus",
                },
                stderr=errors,
            )
        wait_until(lambda: self._socket.exists() or self._server.poll() is not None, what="PulseAudio")
        assert self._server.poll() is None, log.read_text()
        self.pactl("info")

    def kill(self):
        self._server.kill()
        self._server.wait()
        self._socket.unlink(missing_ok=True)

    def restart(self):
        """Come back at the same address, whether or not it was killed before."""
        self.kill()
        self._start()

    def pactl(self, *arguments):
        """The sinks are `speaker` and `room`; what plays in `room` is heard by the source `microphone`."""
        return _run(self.env, "pactl", *map(str, arguments))

    def play(self, wav):
        """Speak a file into the microphone at real speed, and return when it is over."""
        _run(self.env, "paplay", "--device=room", "--latency-msec=100", str(wav))

    @contextmanager
    def record(self, wav, source="speaker.monitor"):
        """Write what the speaker plays during the block to a mono WAV file."""
        options = ["--raw", "--format=s16le", "--channels=1", f"--rate={RATE}", "--latency-msec=20"]
        with tempfile.NamedTemporaryFile(dir=self._folder) as raw:
            samples = Path(raw.name)
            recorder = subprocess.Popen(
                ["parec", f"--device={source}", *options], env=os.environ | self.env, stdout=raw
            )
            try:
                wait_until(lambda: samples.stat().st_size, what="the recorder")
                yield Path(wav)
                with_tail = samples.stat().st_size + RATE * SAMPLE_BYTES // 2
                wait_until(lambda: samples.stat().st_size >= with_tail or recorder.poll() is not None)
            finally:
                recorder.terminate()
                recorder.wait()
            with wave.open(str(wav), "wb") as file:
                file.setparams((1, SAMPLE_BYTES, RATE, 0, "NONE", ""))
                file.writeframes(samples.read_bytes())
