"""Installs an admission binary as a user would: its printed manifests, and `serve` under the printed ServiceAccount."""

import http.client
import json
import ssl
import subprocess
from pathlib import Path

import yaml

import corpus
from cluster import free_port, wait_for
from control_plane import ControlPlane

LABEL = {"celadmit.dev/webhook": "celadmit"}


def labelled(binding: dict) -> dict:
    """The binding, marked as one for the webhook."""
    metadata = binding["metadata"]
    return {**binding, "metadata": {**metadata, "labels": {**metadata.get("labels", {}), **LABEL}}}


def manifests(binary: Path, *flags: str) -> list[dict]:
    done = subprocess.run([binary, "manifests", *flags], capture_output=True, text=True, timeout=120)
    if done.returncode:
        raise RuntimeError(f"manifests exited with {done.returncode}: {done.stderr}")
    return [obj for obj in yaml.load_all(done.stdout, corpus.Loader) if obj]


class Install:
    """The applied manifests, which name `port`. `probe` is an object that the webhook's rules match."""

    def __init__(self, plane: ControlPlane, binary: Path, probe: dict, *flags: str) -> None:
        self.plane, self.binary, self.probe, self.port = plane, binary, probe, free_port()
        self.objects = manifests(binary, "--url", f"https://127.0.0.1:{self.port}",
                                 "--ca-bundle", str(plane.cluster.dir / "ca.crt"), *flags)
        self.webhooks = [webhook["name"] for obj in self.objects for webhook in obj.get("webhooks", [])]

    def __enter__(self) -> "Install":
        done = self.plane.kubectl(self.plane.plain, "apply", "-f", "-", stdin="\n".join(map(json.dumps, self.objects)))
        if done.returncode:
            raise RuntimeError(f"the manifests were refused: {done.stderr}")
        self.kubeconfig = self.kubeconfig_of(next(obj for obj in self.objects if obj["kind"] == "ServiceAccount"))
        self.plane.settle_rbac()
        wait_for(self._fails_closed, "the API server to call the webhook")
        return self

    def __exit__(self, *_: object) -> None:
        # No controller empties a namespace here, and the next install applies the same one.
        for obj in reversed(self.objects):
            if obj["kind"] != "Namespace":
                self.plane.delete(obj)
        wait_for(lambda: not self._fails_closed(), "the API server to forget the webhook")

    def _fails_closed(self) -> bool:
        reply = self.plane.hooked.call("POST", self.plane.plain.path(self.probe) + "?dryRun=All", self.probe)
        return reply.status == 500 and f"127.0.0.1:{self.port}" in reply.body["message"]

    def kubeconfig_of(self, account: dict) -> Path:
        reply = self.plane.plain.call("POST", self.plane.plain.path(account, named=True) + "/token",
                                      {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}})
        file = self.plane.cluster.dir / f"kubeconfig-{account['metadata']['name']}"
        self.plane.hooked.write_kubeconfig(file, reply.body["status"]["token"])
        # The server looks a token's account up in a cache, which may still hold an earlier one of that name.
        whoami = ("create", "--raw", "/apis/authentication.k8s.io/v1/selfsubjectreviews", "-f", "-", f"--kubeconfig={file}")
        review = json.dumps({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"})
        wait_for(lambda: self.plane.kubectl(self.plane.hooked, *whoami, stdin=review).returncode == 0, "the token to work")
        return file


class Replica:
    """One `serve` process, by default on the port that the manifests name. As a context, it waits until it is ready."""

    def __init__(self, install: Install, *flags: str, port: int | None = None, tls: Path | None = None,
                 kubeconfig: Path | None = None, command: list[str] | None = None) -> None:
        folder = install.plane.cluster.dir
        self.port, tls = port or install.port, tls or folder
        self.trust = ssl.create_default_context(cafile=folder / "ca.crt")
        self.log = folder / f"serve-{self.port}.log"
        with open(self.log, "wb") as log:
            self.process = subprocess.Popen(
                command or [install.binary, "serve", "--listen", f"127.0.0.1:{self.port}", "--tls-cert", tls / "tls.crt",
                            "--tls-key", tls / "tls.key", "--kubeconfig", kubeconfig or install.kubeconfig, *flags],
                stdout=log, stderr=log)
        install.plane.cluster.processes.append(self.process)

    def __enter__(self) -> "Replica":
        try:
            self.wait_until_ok("/readyz")
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def wait_until_ok(self, path: str) -> None:
        try:
            wait_for(lambda: self.process.poll() is not None or self.status(path) == 200, path, 120)
        except TimeoutError as error:
            raise TimeoutError(f"{error}: {self.log.read_text()[-2000:]}") from None
        if self.process.poll() is not None:
            raise RuntimeError(f"serve exited with {self.process.returncode}: {self.log.read_text()[-2000:]}")

    def connect(self) -> http.client.HTTPSConnection:
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=self.trust)
        connection.connect()
        return connection

    def call(self, method: str, path: str, body: dict | None = None) -> tuple[int, bytes]:
        """One request over a new connection, never retried."""
        connection = self.connect()
        try:
            connection.request(method, path, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def status(self, path: str) -> int | None:
        """None if nothing answers."""
        try:
            return self.call("GET", path)[0]
        except (OSError, http.client.HTTPException):
            return None
