"""A model hub on loopback, with faults."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LARGE_FILE = 1000  # bytes; the real hub tags large files by SHA-256 and small ones by git id


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}  # "owner/repo/file": bytes
        self.statuses = {}  # "owner/repo": the error that it answers with
        self.requests = []  # (method, "owner/repo/file", first byte asked for)
        self.bytes_per_request = None  # the connection breaks after this many
        self.honours_ranges = True
        self.corrupts = False
        self.flowing = threading.Event()  # while clear, a body stops half way
        self.flowing.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def starts(self, name):
        return [start for method, file, start in self.requests if (method, file) == ("GET", name)]


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        repo, _, file = self.path[1:].partition("/resolve/main/")
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        hub.requests.append((self.command, f"{repo}/{file}", start))
        content = hub.files.get(f"{repo}/{file}")
        if content is None or repo in hub.statuses:
            self.send_error(hub.statuses.get(repo, 404))
            return b""
        start = start if hub.honours_ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("ETag", f'"{tag(content)}"')
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        return bytes(len(content) - start) if hub.corrupts else content[start:]

    def do_GET(self):
        body = self.do_HEAD()[: self.server.bytes_per_request]
        self.wfile.write(body[: len(body) // 2])
        self.server.flowing.wait()
        self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass


def tag(content):
    if len(content) > LARGE_FILE:
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
