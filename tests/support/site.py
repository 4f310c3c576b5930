"""A web site on loopback."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Visit:
    method: str
    path: str
    headers: Message
    body: bytes


class Site:
    """`with Site() as site`. A page's body is bytes, text, or a function that writes to the socket."""

    def __init__(self, tls=None):
        self.visits = []
        self.closing = threading.Event()
        self._pages = {}
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(OSError):
                    site._answer(self)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"

    def page(self, path, body=b"", status=200, content_type="text/plain", **headers):
        """Returns the page's address."""
        self._pages[path] = (status, {"content_type": content_type, **headers}, body)
        return self.url + path

    def _answer(self, request):
        sent = request.rfile.read(int(request.headers.get("content-length", 0)))
        self.visits.append(Visit(request.command, request.path, request.headers, sent))
        status, headers, body = self._pages.get(request.path.partition("?")[0], (404, {}, b""))
        request.send_response(status)
        for name, value in headers.items():
            request.send_header(name.replace("_", "-"), value)
        request.end_headers()
        if callable(body):
            body(request.wfile)
        else:
            request.wfile.write(body.encode() if isinstance(body, str) else body)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
