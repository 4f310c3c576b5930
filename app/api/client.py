"""Calling the running app. It uses a bare socket, as http.client alone would double `ctl`'s start-up."""

import json
import socket
from pathlib import Path

from ..errors import Failure

PATIENCE_SECONDS = 30


class NotRunning(Failure):
    def __init__(self) -> None:
        super().__init__(
            "Voicebox is not running. Start it with `voicebox`, or `voicebox serve` for no window."
        )


def request(runtime: Path, method: str, path: str, body: object = None) -> object:
    try:
        door = json.loads(runtime.read_bytes())
        payload = b"" if body is None else json.dumps(body).encode()
        head = (
            f"{method} {path} HTTP/1.0\r\nHost: 127.0.0.1:{door['port']}\r\n"
            f"Authorization: Bearer {door['token']}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(payload)}\r\n\r\n"
        )
        with socket.socket() as connection:
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect(("127.0.0.1", door["port"]))
            connection.sendall(head.encode() + payload)
            headers, _, content = connection.makefile("rb").read().partition(b"\r\n\r\n")
        status, answer = int(headers.split()[1]), json.loads(content)
    except TimeoutError:
        raise Failure(f"Voicebox did not answer within {PATIENCE_SECONDS} seconds.") from None
    except (OSError, ValueError, LookupError, TypeError):
        raise NotRunning from None
    if status >= 400:
        raise Failure(answer["error"])
    return answer
