"""A Service in small: new connections go to a replica that was ready when last probed, and open ones stay put."""

import collections
import contextlib
import socket
import socketserver
import threading

from install import Replica

PROBE_SECONDS = 0.2


def pump(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


class Service(socketserver.ThreadingTCPServer):
    allow_reuse_address, daemon_threads, request_queue_size = True, True, 128

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), socketserver.BaseRequestHandler)
        self.replicas: list[Replica] = []
        self.ready: list[Replica] = []
        self.connections: collections.Counter[Replica] = collections.Counter()
        self.closed = threading.Event()

    def __enter__(self) -> "Service":
        for job in (self.serve_forever, self._probe):
            threading.Thread(target=job, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self.shutdown()
        self.server_close()

    def _probe(self) -> None:
        while not self.closed.wait(PROBE_SECONDS):
            self.ready = [replica for replica in self.replicas if replica.process.poll() is None and replica.status("/readyz") == 200]

    def finish_request(self, client: socket.socket, _: object) -> None:
        if not (ready := self.ready):
            return
        replica = ready[self.connections.total() % len(ready)]
        self.connections[replica] += 1
        with socket.create_connection(("127.0.0.1", replica.port)) as backend:
            for end in (client, backend):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            upstream = threading.Thread(target=pump, args=(client, backend), daemon=True)
            upstream.start()
            pump(backend, client)
            upstream.join()
