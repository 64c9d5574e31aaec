"""Puts the workload into a cluster, and starts the servers and the load that measure it."""

import http.client
import json
import os
import resource
import ssl
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import corpus
from cluster import ApiServer, Cluster, free_port, wait_for

POLICY: str = "ValidatingAdmissionPolicy"
BINDING: str = "ValidatingAdmissionPolicyBinding"


def cpu_seconds(process: subprocess.Popen) -> float:
    """Reads Linux's CPU clock for the process, since /proc counts only in hundredths of a second."""
    return time.clock_gettime(~process.pid << 3 | 2)


def stop(process: subprocess.Popen) -> None:
    process.kill()
    process.wait()


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    certificate: Path

    def call(self, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        context: ssl.SSLContext = ssl.create_default_context(cafile=self.certificate)
        with closing(http.client.HTTPSConnection("127.0.0.1", self.port, timeout=30, context=context)) as connection:
            connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
            response: http.client.HTTPResponse = connection.getresponse()
            return response.status, response.read()


class Rig:
    def __init__(self, cluster: Cluster, webhook: Path, wire: Path, corpora: Path) -> None:
        self.cluster: Cluster = cluster
        self.webhook: Path = webhook
        self.wire: Path = wire
        self.cases: list[dict] = corpus.read_cases(corpora / "bench/suites/all/cases.jsonl")
        self.objects: list[dict] = corpus.read_objects(corpora / "kubescape/policies")
        self.objects += corpus.read_objects(corpora / "bench/suites/all/cluster.yaml")
        self.exchanges: Path = cluster.dir / "exchanges.jsonl"
        self.certificate: Path = cluster.dir / "webhook.crt"
        self.key: Path = cluster.dir / "webhook.key"
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=webhook",
             "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE",
             "-keyout", self.key, "-out", self.certificate], check=True, capture_output=True)

    def populate(self, api: ApiServer) -> None:
        """The same objects serve the built-in plugin, which ignores the label, and the webhook."""
        for obj in self.objects:
            if obj["kind"] == BINDING:
                obj["metadata"].setdefault("labels", {})["celadmit.dev/webhook"] = "celadmit"
            wait_for(lambda: api.resource(obj), obj["kind"])
            api.create(obj)
        for manifest in (case["manifest"] for case in self.cases):
            namespace: str = manifest["metadata"].get("namespace") or "default"
            account: dict = {"name": manifest["spec"].get("serviceAccountName") or "default"}
            api.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
            api.call("POST", f"/api/v1/namespaces/{namespace}/serviceaccounts", {"metadata": account})

    @contextmanager
    def serve(self, api: ApiServer, cores: set[int] | None = None, bindings: int | None = None) -> Iterator[Server]:
        """`serve` with its default options, once it is ready and has given every recorded answer.

        With a number of `bindings`, it has only so many, which it reads from a file.
        """
        port: int = free_port()
        unbound: list[dict] = [obj for obj in self.objects if obj["kind"] == BINDING][bindings:] if bindings else []
        source: list[object] = ["--kubeconfig", api.kubeconfig]
        if bindings:
            state: Path = self.cluster.dir / "few-bindings.json"
            kept: list[dict] = [obj for obj in self.objects if obj not in unbound and obj["kind"] != POLICY]
            state.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": kept}))
            source = ["--standalone", "--cluster", state]
        silent: list[str] = [f"with binding '{binding['metadata']['name']}'" for binding in unbound]
        with self._running(port, cores, self.webhook, "serve", "--listen", f"127.0.0.1:{port}", "--tls-cert",
                           self.certificate, "--tls-key", self.key, *source) as server:
            wait_for(lambda: server.call("/readyz")[0] == 200, "serve to be ready")
            self.exchanges.write_bytes(b"".join(self._exchange(server, case, silent) for case in self.cases))
            yield server

    @contextmanager
    def bare(self, cores: set[int]) -> Iterator[Server]:
        """A server that returns the bytes that the last `serve` returned."""
        port: int = free_port()
        with self._running(port, cores, self.wire, "bare", port, self.exchanges, self.certificate, self.key) as server:
            yield server

    def load(self, server: Server, protocol: str, requests: int, cores: set[int] | None = None) -> dict[str, float]:
        """Microseconds for one request: on the clock, of the server's CPU, and of the generator's."""
        before: tuple[float, float] = cpu_seconds(server.process), children_cpu_seconds()
        generator: subprocess.Popen = start(
            cores, subprocess.PIPE, self.wire, "load", server.port, self.exchanges, self.certificate, protocol, requests)
        printed: bytes = generator.communicate()[0]
        if generator.returncode:
            sys.exit(f"the load failed: {printed.decode()[:2000]}")
        seconds: dict[str, float] = {
            "wall_us": float(printed),
            "cpu_us": cpu_seconds(server.process) - before[0],
            "generator_us": children_cpu_seconds() - before[1],
        }
        return {name: spent / requests * 1e6 for name, spent in seconds.items()}

    @staticmethod
    def _exchange(server: Server, case: dict, silent: list[str]) -> bytes:
        expected: list[str] = [text for text in case["expect"]["warnings"] if not any(name in text for name in silent)]
        review: bytes = json.dumps(case["review"], separators=(",", ":")).encode()
        status, answer = server.call("/validate", review)
        response: dict = json.loads(answer)["response"] if status == 200 else {}
        if not response.get("allowed") or sorted(response.get("warnings", [])) != expected:
            sys.exit(f"serve's answer to {case['name']} is not the recorded one: {answer[:2000]}")
        return review + b"\n" + answer + b"\n"

    @contextmanager
    def _running(self, port: int, cores: set[int] | None, *command: object) -> Iterator[Server]:
        log: Path = self.cluster.dir / f"server-{port}.log"
        with log.open("wb") as file:
            server: Server = Server(start(cores, file.fileno(), *command), port, self.certificate)

        def listens() -> bool:
            if server.process.poll() is not None:
                sys.exit(log.read_text()[-2000:])
            try:
                server.call("/readyz")
            except ConnectionRefusedError:
                return False
            except http.client.RemoteDisconnected:  # The bare server answers only reviews.
                pass
            return True

        try:
            wait_for(listens, f"{command[1]} to listen")
            yield server
        finally:
            stop(server.process)


def start(cores: set[int] | None, output: int, *command: object) -> subprocess.Popen:
    """The cores are set before the program starts, since tokio sizes its pool by them."""
    return subprocess.Popen([str(word) for word in command], stdout=output, stderr=subprocess.STDOUT,
                            preexec_fn=(lambda: os.sched_setaffinity(0, cores)) if cores else None)


def children_cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
