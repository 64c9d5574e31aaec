"""Kyverno's policies with lookups and an exception, under the printed RBAC in a cluster without Kyverno."""

import json
import subprocess
import unittest

import control_plane
from cluster import wait_for
from install import Install, Replica
from limits import ALLOWED, through
from test_mutation import binary

PEOPLE = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
          "metadata": {"name": "people.tests.example.com"}, "spec": {
              "group": "tests.example.com", "scope": "Namespaced", "names": {"kind": "Person", "plural": "people"},
              "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}


def template(image: str, name: str = "sample", **labels: str) -> dict:
    return {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": name, "namespace": "default", "labels": labels},
            "template": {"spec": {"containers": [{"name": "app", "image": image}]}}}


def approved(images: str) -> dict:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "approved"}, "data": {"images": images}}


class Kyverno(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.plane = control_plane.shared()
        cls.install = cls.enterClassContext(Install(cls.plane, binary(), template("app:1")))

    def create(self, obj: dict) -> dict:
        made = self.plane.create(obj)
        self.addCleanup(self.plane.delete, made)
        return made

    def printed(self, kind: str) -> dict:
        return next(obj for obj in self.install.objects if obj["kind"] == kind)

    def becomes(self, obj: dict, verdict: str) -> None:
        """Waits until the API server's answer has these words in it."""
        try:
            wait_for(lambda: verdict in through(self.plane.hooked, obj), verdict, 60)
        except TimeoutError:
            self.fail(f"the verdict stayed {through(self.plane.hooked, obj)!r}, and did not become {verdict!r}")

    def test_the_role_grants_what_is_looked_up(self) -> None:
        rules = self.printed("ClusterRole")["rules"]
        for group, resource in (("", "configmaps"), ("", "serviceaccounts"), ("tests.example.com", "people")):
            self.assertEqual([rule for rule in rules if rule["resources"] == [resource]],
                             [{"apiGroups": [group], "resources": [resource], "verbs": ["list", "watch"]}])

    def test_a_lookup_and_an_exception_follow_the_cluster(self) -> None:
        images = self.create(approved("app:1"))
        with Replica(self.install):
            self.assertEqual(through(self.plane.hooked, template("app:1")), ALLOWED)
            self.assertIn("Policy approved-images failed: only app:1 may run", through(self.plane.hooked, template("app:2")))
            reply = self.plane.plain.call("PUT", self.plane.plain.path(images, named=True), approved("app:2"))
            self.assertEqual(reply.status, 200)
            self.becomes(template("app:2"), ALLOWED)
            self.assertIn("only app:2 may run", through(self.plane.hooked, template("app:1")))

            excepted = template("shell:1", "debug-ann")
            self.assertIn("only app:2 may run", through(self.plane.hooked, excepted))
            self.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "debug-ann"}})
            self.becomes(excepted, ALLOWED)

            self.plane.delete(images)
            self.becomes(template("app:2"), "no image is approved here")
            self.assertEqual(through(self.plane.hooked, excepted), ALLOWED)

    def test_a_custom_resource_is_found_once_its_crd_comes(self) -> None:
        self.create(approved("app:1"))
        sample = template("app:1", team="web")
        with Replica(self.install):
            self.create(PEOPLE)
            self.becomes(sample, "the team has nobody")
            ann = self.plane.create({"apiVersion": "tests.example.com/v1", "kind": "Person",
                                     "metadata": {"name": "ann", "labels": {"team": "web"}}})
            self.becomes(sample, ALLOWED)
            self.assertIn("the team has nobody", through(self.plane.hooked, template("app:1", team="data")))
            self.plane.delete(ann)
            self.becomes(sample, "the team has nobody")

    def test_what_it_may_not_list_denies_even_under_ignore(self) -> None:
        self.create(approved("app:1"))
        role, grant, name = self.printed("ClusterRole"), self.printed("ClusterRoleBinding"), "no-people"
        self.create({**role, "metadata": {"name": name}, "rules": [rule for rule in role["rules"] if rule["resources"] != ["people"]]})
        self.create({**grant, "metadata": {"name": name}, "roleRef": {**grant["roleRef"], "name": name},
                     "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": "default"}]})
        self.plane.settle_rbac()
        account = self.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}})
        with Replica(self.install, kubeconfig=self.install.kubeconfig_of(account)):
            self.create(PEOPLE)
            self.becomes(template("app:1", team="web"), "that are looked up: people.tests.example.com is forbidden")

    def test_audit_looks_up_too(self) -> None:
        self.create(approved("app:1"))
        self.create(template("app:1", "audited-good"))
        self.create(template("app:2", "audited-bad"))
        done = subprocess.run([binary(), "audit", "--kubeconfig", self.plane.plain.kubeconfig, "--format", "json"],
                              check=False, capture_output=True, text=True, timeout=120)
        passed = {line["name"]: line["passed"] for line in map(json.loads, done.stdout.splitlines())}
        self.assertEqual((passed.get("audited-good"), passed.get("audited-bad")), (True, False), done.stderr)
