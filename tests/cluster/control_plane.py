"""The one etcd and two API servers that all tests share. Neither enforces a ValidatingAdmissionPolicy itself."""

import atexit
import functools
import json
import subprocess
import threading
from typing import Callable

from cluster import ApiServer, Cluster, program, wait_for


class AuditLog:
    """The completed requests that an API server has logged."""

    def __init__(self, server: ApiServer) -> None:
        self.file, self.lock = open(server.audit_log, "rb"), threading.Lock()
        self.partial, self.events = b"", []

    def find(self, wanted: Callable[[dict], bool], start: int = 0) -> list[dict]:
        with self.lock:
            *lines, self.partial = (self.partial + self.file.read()).split(b"\n")
            self.events += map(json.loads, lines)
            return [event for event in self.events[start:] if wanted(event)]

    def mark(self) -> int:
        """A `start` that leaves out what has been logged so far."""
        self.find(bool, len(self.events))
        return len(self.events)

    def wait(self, wanted: Callable[[dict], bool], start: int, count: int = 1) -> list[dict]:
        """An event is written after its response, so it may come late."""
        if len(self.find(wanted, start)) < count:
            wait_for(lambda: len(self.find(wanted, start)) >= count, "the audit log")
        return self.find(wanted, start)


class ControlPlane:
    """`hooked` calls webhooks. `plain` calls none, so it sets up what a policy would deny, and gives baselines."""

    def __init__(self, cluster: Cluster, disabled: str = "ValidatingAdmissionPolicy") -> None:
        self.cluster = cluster
        policy = cluster.dir / "audit-policy.json"
        policy.write_text(json.dumps({
            "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived", "ResponseStarted"],
            "rules": [{"level": "None", "users": ["system:apiserver"]}, {"level": "Metadata"}]}))
        self.plain = cluster.api_server(
            "--disable-admission-plugins=ValidatingAdmissionPolicy,PodSecurity,"
            "ValidatingAdmissionWebhook,MutatingAdmissionWebhook")
        self.hooked = cluster.api_server(
            f"--disable-admission-plugins={disabled}", "--audit-log-path={audit_log}",
            f"--audit-policy-file={policy}", "--audit-log-maxsize=100000")
        self.audit = AuditLog(self.hooked)

    def kubectl(self, server: ApiServer, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess:
        command = [program("kubectl"), f"--kubeconfig={server.kubeconfig}", f"--cache-dir={self.cluster.dir}/kubectl"]
        return subprocess.run([*command, *arguments], input=stdin, capture_output=True, text=True, timeout=180)

    def create(self, obj: dict) -> dict:
        """For a CRD, returns once both servers serve its kind."""
        made = self.plain.create(obj)
        if obj["kind"] == "CustomResourceDefinition":
            spec = obj["spec"]
            for version in (version["name"] for version in spec["versions"] if version["served"]):
                sample = {"apiVersion": f"{spec['group']}/{version}", "kind": spec["names"]["kind"], "metadata": {}}
                for server in (self.plain, self.hooked):
                    wait_for(lambda: server.resource(sample) and server.call("GET", server.path(sample)).status == 200,
                             f"the kind {sample['kind']}")
        return made

    def delete(self, obj: dict) -> None:
        if obj["kind"] != "CustomResourceDefinition":
            return self.plain.delete(obj)
        # The API server's own finalizer deletes the instances, which would otherwise come back with the CRD.
        path = self.plain.path(obj, named=True)
        self.plain.call("DELETE", path)
        wait_for(lambda: self.plain.call("GET", path).status == 404, f"{path} to go")

    def settle_rbac(self) -> None:
        """Returns once `hooked` authorizes by all RBAC made so far: each of the four kinds is watched in order."""
        group, made = "rbac.authorization.k8s.io", []
        user = f"settle-{self.audit.mark()}"
        head = {"apiVersion": f"{group}/v1", "metadata": {"name": user}}
        for kind in ("Role", "ClusterRole"):
            made.append(self.create({**head, "kind": kind, "rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": [kind]}]}))
            made.append(self.create({**head, "kind": f"{kind}Binding", "subjects": [{"kind": "User", "name": user}],
                                     "roleRef": {"apiGroup": group, "kind": kind, "name": user}}))
            review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "metadata": {}, "spec": {
                "user": user, "resourceAttributes": {"namespace": "default", "resource": "pods", "verb": kind}}}
            wait_for(lambda: self.hooked.create(review)["status"]["allowed"], "RBAC to load")
        for obj in made:
            self.delete(obj)


@functools.cache
def shared() -> ControlPlane:
    cluster = Cluster().__enter__()
    atexit.register(cluster.__exit__)
    return ControlPlane(cluster)
