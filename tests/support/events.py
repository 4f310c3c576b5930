"""The running app's event stream, gathered in the background."""

import http.client
import json
import threading
import time
from contextlib import suppress

from tests.support.waiting import wait_until


class Events:
    def __init__(self, app):
        self.app = app
        self.seen = []
        self.arrivals = {}
        """When the newest event of each type came."""
        door = json.loads(app.runtime.read_text())
        connection = http.client.HTTPConnection("127.0.0.1", door["port"])
        connection.request("GET", "/api/events", headers={"Authorization": f"Bearer {door['token']}"})
        response = connection.getresponse()
        response.readline()
        self.reader = threading.Thread(target=self._read, args=(connection, response), daemon=True)
        self.reader.start()

    def of(self, *kinds, since=0):
        return [event for event in self.seen[since:] if event["type"] in kinds]

    def wait(self, *kinds, since=0):
        return wait_until(lambda: self.of(*kinds, since=since), what=f"an event of type {kinds}")[0]

    def turn(self, text, until="done"):
        """Send some words, and return the events that they led to."""
        since = len(self.seen)
        self.app.post("turns", text=text)
        self.wait(until, since=since)
        return self.seen[since:]

    def _read(self, connection, response):
        with suppress(OSError, http.client.HTTPException):  # the app may be killed
            for line in response:
                if line.startswith(b"data: ") and line.endswith(b"\n"):
                    event = json.loads(line[6:])
                    self.arrivals[event["type"]] = time.monotonic()
                    self.seen.append(event)
        connection.close()
