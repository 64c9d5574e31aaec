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


def named(kind: str, name: str, namespace: str = "shop", **fields: object) -> dict:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}


class PodSecurity(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        # A cluster for each test, since `audit` lists all that there is.
        self.plane = ControlPlane(self.enterContext(Cluster()), "ValidatingAdmissionPolicy,PodSecurity")
        self.binary = binaries.built_by_cargo("webhook")

    def populate(self, namespace: str, *objects: dict) -> None:
        self.plane.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
        for obj in (named("ServiceAccount", "default", namespace), *objects):
            self.plane.create(obj)

    def serve(self) -> Install:
        install = self.enterContext(Install(self.plane, self.binary, named("ConfigMap", "probe", "default"), "--pod-security"))
        self.enterContext(Replica(install, "--pod-security"))
        return install

    def label(self, namespace: str, *modes: str, query: str = "") -> Reply:
        labels = {f"{PREFIX}/{mode}": "baseline" for mode in modes}
        return self.plane.hooked.call("PATCH", f"/api/v1/namespaces/{namespace}{query}", {"metadata": {"labels": labels}},
                                      content_type="application/merge-patch+json")

    def post(self, obj: dict) -> Reply:
        return self.plane.hooked.call("POST", self.plane.plain.path(obj) + "?dryRun=All", obj)

    def audit(self, *level: str) -> dict[str, bool]:
        done = subprocess.run([self.binary, "audit", "--kubeconfig", self.plane.hooked.kubeconfig, "--format", "json",
                               "--pod-security", *level], capture_output=True, text=True, timeout=180)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return {line["name"]: line["passed"] for line in map(json.loads, done.stdout.splitlines())}

    def test_a_namespace_is_tightened(self) -> None:
        template = named("PodTemplate", "template", template={"spec": SPEC})
        self.populate("shop", named("Pod", "a", spec=SPEC), named("Pod", "b", spec=SPEC), template)
        self.assertEqual(self.audit(), {"a": True, "b": True, "template": True})
        self.assertEqual(self.audit("baseline"), {"a": False, "b": False, "template": False})

        self.serve()
        pod = named("Pod", "new", spec=SPEC)
        wait_for(lambda: self.post(pod).status == 201, "the pod to pass while there is no label")

        reply = self.label("shop", "enforce", "warn", "audit")
        self.assertEqual((reply.status, reply.warnings), (200, [
            'existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:latest"',
            "a (and 1 other pod): host namespaces"]))

        wait_for(lambda: self.post(pod).status == 403, "the label to be seen")
        self.assertEqual(self.post(pod).body["message"],
                         f'admission webhook "policies.celadmit.celadmit.dev" denied the request: violates {BREACH}')

        reply = self.post(named("PodTemplate", "new", template={"spec": SPEC}))
        self.assertEqual((reply.status, reply.warnings), (201, [f"would violate {BREACH}"]))
        [event] = self.plane.audit.wait(lambda event: event["auditID"] == reply.audit_id, 0)
        self.assertEqual(event["annotations"][f"policies.celadmit.celadmit.dev/{PREFIX}_audit-violations"],
                         f"would violate {BREACH}")
        self.assertEqual(self.audit(), {"a": False, "b": False, "template": True})

    def test_pods_are_listed_in_pages_and_a_refused_list_is_a_warning(self) -> None:
        # A page holds 500, so the offender is on the second.
        good = [named("Pod", f"good-{n:03}", "farm", spec={**SPEC, "hostPID": False}) for n in range(500)]
        self.populate("farm", *good, named("Pod", "offender", "farm", spec=SPEC))
        install = self.serve()

        def warns(*warnings: str) -> None:
            def answer() -> tuple[int, list[str]]:
                reply = self.label("farm", "enforce", query="?dryRun=All")
                return reply.status, reply.warnings
            wait_for(lambda: answer() == (200, list(warnings)), f"the warnings {warnings}")

        warns('existing pods in namespace "farm" violate the new PodSecurity enforce level "baseline:latest"',
              "offender: host namespaces")
        role = next(obj for obj in install.objects if obj["kind"] == "ClusterRole")
        rules = [rule for rule in role["rules"] if rule["resources"] != ["pods"]]
        self.plane.plain.call("PUT", self.plane.plain.path(role, named=True), {**role, "rules": rules})
        self.plane.settle_rbac()
        warns("failed to list pods while checking new PodSecurity enforce level")
