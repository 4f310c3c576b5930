"""A loopback port that notes anything sent to it, over TCP or UDP."""

import socket
from contextlib import suppress


class Listener:
    def __enter__(self):
        self._tcp = socket.create_server(("127.0.0.1", 0), backlog=100)
        self._udp = socket.socket(type=socket.SOCK_DGRAM)
        self._udp.bind(("127.0.0.1", 0))
        self.tcp, self.udp = (f"127.0.0.1:{s.getsockname()[1]}" for s in (self._tcp, self._udp))
        self._heard = set()
        for listening in (self._tcp, self._udp):
            listening.setblocking(False)
        return self

    def heard(self):
        """Which of "tcp" and "udp" have been reached so far."""
        with suppress(BlockingIOError):
            self._tcp.accept()[0].close()
            self._heard.add("tcp")
        with suppress(BlockingIOError):
            self._udp.recv(1)
            self._heard.add("udp")
        return self._heard

    def __exit__(self, *_):
        self._tcp.close()
        self._udp.close()
