#!/usr/bin/env python3
"""A real etcd and kube-apiserver on loopback.

As a command it starts them, prints how to reach them, and runs until it is interrupted:

    cluster.py [KUBE_APISERVER_FLAG...]

The programs come from $KUBEBUILDER_ASSETS or PATH; README.md says how to install them.
"""

import copy
import http.client
import json
import os
import secrets
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


def program(name: str) -> str:
    found = shutil.which(name, path=os.environ.get("KUBEBUILDER_ASSETS")) or shutil.which(name)
    if not found:
        sys.exit(f"{name} is not in $KUBEBUILDER_ASSETS or on PATH: see tests/tools/README.md")
    return found


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass
class Reply:
    status: int
    body: dict
    warnings: list[str]
    audit_id: str


class ApiServer:
    """One kube-apiserver, with a client that is a member of system:masters."""

    def __init__(self, cluster: "Cluster", flags: list[str]):
        self.cluster, self.port = cluster, free_port()
        self.audit_log = cluster.dir / f"audit-{self.port}.log"
        self.kubeconfig = cluster.dir / f"kubeconfig-{self.port}"
        self.connection = None
        self.resources: dict[tuple[str, str], dict] = {}
        d = cluster.dir
        self.arguments = [
            f"--etcd-servers={cluster.etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port}",
            f"--tls-cert-file={d}/tls.crt",
            f"--tls-private-key-file={d}/tls.key",
            f"--token-auth-file={d}/tokens.csv",
            "--authorization-mode=RBAC",
            "--allow-privileged=true",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={d}/tls.key",
            f"--service-account-signing-key-file={d}/tls.key",
            *[flag.format(audit_log=self.audit_log) for flag in flags],
        ]
        self.write_kubeconfig(self.kubeconfig, cluster.token)
        self.start()

    def write_kubeconfig(self, file: Path, token: str) -> None:
        server = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": f"{self.cluster.dir}/ca.crt"}
        file.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "local",
            "clusters": [{"name": "local", "cluster": server}],
            "users": [{"name": "local", "user": {"token": token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "local"}}],
        }))

    def start(self) -> None:
        """Returns once it is ready. After `stop`, it comes back on the same port."""
        self.process = self.cluster.spawn("kube-apiserver", *self.arguments)
        wait_for(self._ready, "kube-apiserver to start", 180)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def client(self) -> "ApiServer":
        """The same server over a connection of its own, for another thread."""
        other = copy.copy(self)
        other.connection = None
        return other

    def _ready(self) -> bool:
        if self.process.poll() is not None:
            sys.exit((self.cluster.dir / "kube-apiserver.log").read_text()[-2000:])
        try:
            return self.call("GET", "/readyz").status == 200
        except OSError:
            self.connection = None
            return False

    def call(self, method: str, path: str, body=None, user=None, content_type="application/json") -> Reply:
        data = b"" if body is None else json.dumps(body).encode()
        headers = [("Authorization", f"Bearer {self.cluster.token}"), ("User-Agent", "kubectl"),
                   ("Content-Type", content_type), ("Content-Length", str(len(data)))]
        if user:
            headers.append(("Impersonate-User", user["username"]))
            headers += [("Impersonate-Group", group) for group in user.get("groups", [])]
            for key, values in user.get("extra", {}).items():
                headers += [("Impersonate-Extra-" + key.replace("/", "%2F"), value) for value in values]
        for last_try in (False, True):  # the server closes idle connections
            try:
                self.connection = self.connection or http.client.HTTPSConnection(
                    "127.0.0.1", self.port, timeout=120,
                    context=ssl.create_default_context(cafile=self.cluster.dir / "tls.crt"))
                self.connection.putrequest(method, path)
                for name, value in headers:
                    self.connection.putheader(name, value)
                self.connection.endheaders(data)
                response = self.connection.getresponse()
                text = response.read().decode()
                break
            except (ConnectionError, ssl.SSLEOFError):
                self.connection = None
                if last_try:
                    raise
        warnings = [json.loads(value.encode("latin-1").decode().split(" ", 2)[2], strict=False)
                    for value in response.headers.get_all("Warning", [])]
        parsed = json.loads(text) if text.startswith("{") else {"message": text}
        return Reply(response.status, parsed, warnings, response.headers.get("Audit-Id", ""))

    def resource(self, obj: dict) -> dict | None:
        """The discovery entry for the object's kind."""
        key = (obj["apiVersion"], obj["kind"])
        if key not in self.resources:
            for entry in self.call("GET", api_root(key[0])).body.get("resources", []):
                if "/" not in entry["name"]:
                    self.resources[key[0], entry["kind"]] = entry
        return self.resources.get(key)

    def path(self, obj: dict, named: bool = False) -> str:
        resource, meta = self.resource(obj), obj["metadata"]
        if resource is None:
            raise LookupError(f"the server has no kind {obj['kind']} in {obj['apiVersion']}")
        scope = f"/namespaces/{meta.get('namespace') or 'default'}" if resource["namespaced"] else ""
        return f"{api_root(obj['apiVersion'])}{scope}/{resource['name']}" + (f"/{meta['name']}" if named else "")

    def create(self, obj: dict) -> dict:
        reply = self.call("POST", self.path(obj), obj)
        if reply.status >= 300:
            raise LookupError(f"{obj['kind']} {obj['metadata'].get('name')}: {reply.body.get('message')}")
        return reply.body

    def delete(self, obj: dict) -> None:
        path = self.path(obj, named=True)
        self.call("DELETE", path, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})
        left = self.call("GET", path)  # no controller runs here to clear finalizers
        if left.status == 200 and obj["kind"] == "Namespace":
            self.call("PUT", f"{path}/finalize", {**left.body, "spec": {"finalizers": []}})
        elif left.status == 200:
            self.call("PATCH", path, {"metadata": {"finalizers": None}}, content_type="application/merge-patch+json")


def api_root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def wait_for(condition, what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)


class Cluster:
    """An etcd, and the API servers started on it. tls.crt and tls.key in `dir` are valid for 127.0.0.1."""

    def __enter__(self) -> "Cluster":
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
        self.dir, self.processes = Path(tempfile.mkdtemp(prefix="cluster-")), []
        self.token = secrets.token_hex(16)
        (self.dir / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        self._certificate("ca")
        self.issue("tls")
        self.etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.spawn("etcd", f"--data-dir={self.dir}/etcd", f"--listen-client-urls={self.etcd}",
                   f"--advertise-client-urls={self.etcd}", f"--listen-peer-urls={peer}",
                   f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}")
        return self

    def _certificate(self, name: str, *options: str) -> None:
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", f"/CN={name}",
             "-keyout", f"{name}.key", "-out", f"{name}.crt", *options],
            cwd=self.dir, check=True, capture_output=True)

    def issue(self, name: str) -> tuple[Path, Path]:
        """A chain that ends in ca.crt, and its key. rustls refuses a server that presents a CA's own certificate."""
        self._certificate(name, "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=critical,CA:FALSE",
                          "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost")
        chain = self.dir / f"{name}.crt"
        chain.write_text(chain.read_text() + (self.dir / "ca.crt").read_text())
        return chain, self.dir / f"{name}.key"

    def spawn(self, name: str, *args: str) -> subprocess.Popen:
        with open(self.dir / f"{Path(name).name}.log", "ab") as log:
            self.processes.append(subprocess.Popen([program(name), *args], stdout=log, stderr=log))
        return self.processes[-1]

    def api_server(self, *flags: str) -> ApiServer:
        return ApiServer(self, list(flags))

    def __exit__(self, *_) -> None:
        for process in reversed(self.processes):
            process.kill()
            process.wait()
        shutil.rmtree(self.dir, ignore_errors=True)


if __name__ == "__main__":
    with Cluster() as local:
        print(f"export KUBECONFIG={local.api_server(*sys.argv[1:]).kubeconfig}", flush=True)
        try:
            signal.pause()
        except KeyboardInterrupt:
            pass
