"""`serve --pod-security` stands in for the API server's plugin, which is off here."""

import json
import subprocess
import unittest

import binaries
from cluster import Cluster, Reply, wait_for
from control_plane import ControlPlane
from install import Install, Replica

PREFIX = "pod-security.kubernetes.io"
SPEC = {"hostPID": True, "automountServiceAccountToken": False,
        "containers": [{"name": "app", "image": "registry.example.com/app:1"}]}
BREACH = 'PodSecurity "baseline:latest": host namespaces (hostPID=true)'


def named(kind: str, name: str, **fields: object) -> dict:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "shop"}, **fields}


class PodSecurity(unittest.TestCase):
    maxDiff = None

    def post(self, obj: dict) -> Reply:
        return self.plane.hooked.call("POST", self.plane.plain.path(obj) + "?dryRun=All", obj)

    def audit(self, *level: str) -> dict[str, bool]:
        done = subprocess.run([self.binary, "audit", "--kubeconfig", self.plane.hooked.kubeconfig, "--format", "json",
                               "--pod-security", *level], capture_output=True, text=True, timeout=180)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return {line["name"]: line["passed"] for line in map(json.loads, done.stdout.splitlines())}

    def test_a_namespace_is_tightened(self) -> None:
        self.plane = plane = ControlPlane(self.enterContext(Cluster()), "ValidatingAdmissionPolicy,PodSecurity")
        self.binary = binaries.built_by_cargo("webhook")
        template = named("PodTemplate", "template", template={"spec": SPEC})
        for obj in ({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}},
                    named("ServiceAccount", "default"), named("Pod", "a", spec=SPEC), named("Pod", "b", spec=SPEC), template):
            plane.create(obj)
        self.assertEqual(self.audit(), {"a": True, "b": True, "template": True})
        self.assertEqual(self.audit("baseline"), {"a": False, "b": False, "template": False})

        install = self.enterContext(Install(plane, self.binary, named("ConfigMap", "probe"), "--pod-security"))
        self.enterContext(Replica(install, "--pod-security"))
        pod = named("Pod", "new", spec=SPEC)
        wait_for(lambda: self.post(pod).status == 201, "the pod to pass while there is no label")

        labels = {f"{PREFIX}/{mode}": "baseline" for mode in ("enforce", "warn", "audit")}
        reply = plane.hooked.call("PATCH", "/api/v1/namespaces/shop", {"metadata": {"labels": labels}},
                                  content_type="application/merge-patch+json")
        self.assertEqual((reply.status, reply.warnings), (200, [
            'existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:latest"',
            "a (and 1 other pod): host namespaces"]))

        wait_for(lambda: self.post(pod).status == 403, "the label to be seen")
        self.assertEqual(self.post(pod).body["message"],
                         f'admission webhook "policies.celadmit.celadmit.dev" denied the request: violates {BREACH}')

        reply = self.post(named("PodTemplate", "new", template={"spec": SPEC}))
        self.assertEqual((reply.status, reply.warnings), (201, [f"would violate {BREACH}"]))
        [event] = plane.audit.wait(lambda event: event["auditID"] == reply.audit_id, 0)
        self.assertEqual(event["annotations"][f"policies.celadmit.celadmit.dev/{PREFIX}_audit-violations"],
                         f"would violate {BREACH}")
        self.assertEqual(self.audit(), {"a": False, "b": False, "template": True})
