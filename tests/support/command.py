"""The real `voicebox` command, run as a process."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.waiting import wait_until
from voicebox_desktop.app.api.client import NotRunning, request

COMMAND = [sys.executable, "-P", "-m", "voicebox_desktop.app.cli"]
PATIENCE = 240


def voicebox(*arguments, env=None, input=""):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=os.environ | (env or {}),
        input=input,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


def ask(*arguments, status=0, env=None):
    """The events of one `ask --json`."""
    done = voicebox("ask", "--json", *arguments, env=env)
    assert done.returncode == status, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def balanced(audio):
    return all(
        side["received"] == side["delivered"] + side["pending"] + sum(side["dropped"].values())
        for side in (audio["in"], audio["out"])
    )


class RunningApp:
    """`with RunningApp("serve") as app`. It has to quit cleanly and without a traceback."""

    def __init__(self, *arguments, env=None, command=COMMAND, **popen):
        self._argv = [*command, *map(str, arguments)]
        self._popen = popen
        self.env = os.environ | (env or {})
        self.home = Path(self.env["VOICEBOX_HOME"])
        self.workspace = self.home / "projects" / "Voicebox"
        self.runtime = self.home / "data" / "runtime.json"

    def __enter__(self):
        self._errors = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(
            self._argv, env=self.env, stdin=subprocess.DEVNULL, stderr=self._errors, **self._popen
        )
        try:
            wait_until(self._answers, what="the app's API")
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, failure, *_):
        try:
            if self.process.poll() is None and not failure:
                self.post("quit")
                assert self.process.wait(PATIENCE) == 0, self.errors
            assert "Traceback" not in self.errors + self.log, self.errors + self.log
        finally:
            self.kill()
            self._errors.close()

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def errors(self):
        self._errors.seek(0)
        return self._errors.read()

    @property
    def log(self):
        return "".join(path.read_text() for path in (self.home / "data" / "logs").glob("*.log"))

    def status(self):
        return request(self.runtime, "GET", "/api/status")

    def post(self, action, **body):
        return request(self.runtime, "POST", f"/api/{action}", body or None)

    def _answers(self):
        assert self.process.poll() is None, self.errors
        try:
            return self.status()
        except NotRunning:
            return None
