"""A test case with this folder's policies installed. Each limits a ConfigMap's `size`, and denies with `over N`."""

import json
import unittest
import uuid

import binaries
import control_plane
from cluster import ApiServer, wait_for
from install import Install, Replica, labelled

ALLOWED = "allowed"


def config_map(check: str, size: int, name: str = "sample", namespace: str = "default") -> dict:
    """An object for the binding named `check`."""
    return {"apiVersion": "v1", "kind": "ConfigMap", "data": {"size": str(size)},
            "metadata": {"name": name, "namespace": namespace, "labels": {"check": check}}}


def binding(name: str, policy: str, param: str | None = None) -> dict:
    spec = {"policyName": policy, "validationActions": ["Deny"],
            "matchResources": {"objectSelector": {"matchLabels": {"check": name}}}}
    if param:
        spec["paramRef"] = {"name": param, "namespace": "default", "parameterNotFoundAction": "Deny"}
    return {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicyBinding",
            "metadata": {"name": name}, "spec": spec}


def through(server: ApiServer, obj: dict) -> str:
    """ALLOWED, or the policy's own words, or the whole of any other refusal."""
    reply = server.call("POST", server.path(obj) + "?dryRun=All", obj)
    return ALLOWED if reply.status == 201 else reply.body["message"].split(" denied request: ")[-1]


def straight(replica: Replica, obj: dict) -> str:
    """The same, asked of a replica without the API server."""
    kind, resource = ({"group": "", "version": "v1", key: value} for key, value in (("kind", "ConfigMap"), ("resource", "configmaps")))
    request = {"uid": str(uuid.uuid4()), "kind": kind, "resource": resource, "requestKind": kind, "requestResource": resource,
               "name": obj["metadata"]["name"], "namespace": obj["metadata"]["namespace"], "operation": "CREATE",
               "userInfo": {"username": "admin"}, "object": obj, "dryRun": True}
    status, body = replica.call("POST", "/validate", {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
    if status != 200:
        return f"status {status}: {body.decode()}"
    response = json.loads(body)["response"]
    if response["uid"] != request["uid"]:
        return "the answer to another request"
    return ALLOWED if response["allowed"] else response["status"]["message"].split(" denied request: ")[-1]


class LimitsCase(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.plane = control_plane.shared()
        cls.install = cls.enterClassContext(Install(cls.plane, binaries.build(binaries.OWN), config_map("none", 0)))

    def create(self, obj: dict) -> dict:
        made = self.plane.create(obj)
        self.addCleanup(self.plane.delete, made)
        return made

    def bind(self, name: str, policy: str, param: str | None = None) -> dict:
        return self.create(labelled(binding(name, policy, param)))

    def becomes(self, obj: dict, verdict: str) -> None:
        """Waits until the API server's answer has these words in it."""
        try:
            wait_for(lambda: verdict in through(self.plane.hooked, obj), verdict, 60)
        except TimeoutError:
            self.fail(f"the verdict stayed {through(self.plane.hooked, obj)!r}, and did not become {verdict!r}")
