"""The API server calls the Rust handlers of examples/webhook, and its embedded policies beside them."""

import json
import unittest

import binaries
import control_plane
from cluster import Reply, wait_for
from install import Install, Replica

DEFAULTS = "example.com/default-env"


def settings(data: dict[str, str]) -> dict:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": data}


def pod(defaults: str, image: str = "registry.example.com/app:1") -> dict:
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "app", "annotations": {DEFAULTS: defaults}},
            "spec": {"automountServiceAccountToken": False,
                     "containers": [{"name": "app", "image": image, "env": [{"name": "OWN", "value": "kept"}]}]}}


class Handlers(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.plane = control_plane.shared()
        account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}
        cls.addClassCleanup(cls.plane.delete, cls.plane.create(account))
        install = cls.enterClassContext(Install(cls.plane, binaries.built_by_cargo("webhook"), settings({})))
        # The probe shows only that the validating entries have loaded.
        wait_for(lambda: '"default-env.' in cls.post(pod("{}")).body.get("message", ""), "the mutating entry to load")
        cls.enterClassContext(Replica(install))

    @classmethod
    def post(cls, obj: dict, query: str = "?dryRun=All") -> Reply:
        return cls.plane.hooked.call("POST", cls.plane.plain.path(obj) + query, obj)

    def denies(self, reply: Reply, entry: str, words: str) -> None:
        self.assertRegex(reply.body.get("message", ""), f'^admission webhook "{entry}\\.[^"]+" denied the request: .*{words}')

    def test_a_validating_handler_allows_and_denies(self) -> None:
        self.assertEqual(self.post(settings({"a.json": "{}", "b.txt": "{"})).status, 201)
        self.denies(self.post(settings({"a.json": "{"})), "valid-json", "a.json is not JSON")

    def test_a_validating_handler_sees_the_old_object_and_warns(self) -> None:
        stored = self.plane.create(settings({"a.json": "{"}))
        self.addCleanup(self.plane.delete, stored)
        changed = {**stored, "data": {"a.json": "{", "b.json": "1"}}
        reply = self.plane.hooked.call("PUT", self.plane.plain.path(stored, named=True), changed)
        self.assertEqual((reply.status, [warning.split(":")[0] for warning in reply.warnings]), (200, ["a.json is not JSON"]))

    def test_a_mutating_handler_changes_only_what_it_edits_and_sees_a_dry_run(self) -> None:
        sample = pod(json.dumps({"ADDED": "1", "OWN": "default"}))
        expected = self.plane.plain.call("POST", self.plane.plain.path(sample) + "?dryRun=All", sample).body["spec"]
        expected["containers"][0]["env"].insert(0, {"name": "ADDED", "value": "1"})
        self.addCleanup(self.plane.delete, sample)
        for query, warnings in (("?dryRun=All", ["the container app would get ADDED"]), ("", [])):
            reply = self.post(sample, query)
            self.assertEqual((reply.status, reply.body.get("spec"), reply.warnings), (201, expected, warnings))

    def test_a_mutating_handler_denies(self) -> None:
        self.denies(self.post(pod("[")), "default-env", "must be a JSON object of strings")

    def test_an_embedded_param_applies_while_the_cluster_has_none_of_its_name(self) -> None:
        def verdict() -> Reply:
            return self.post(pod("{}", "other.example.com/app:1"))

        self.denies(verdict(), "policies", "untrusted images: other.example.com/app:1")
        self.addCleanup(self.plane.delete, self.plane.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "policy"}}))
        param = self.plane.create({"apiVersion": "v1", "kind": "ConfigMap", "data": {"registries": "other.example.com"},
                                   "metadata": {"name": "trusted-registries", "namespace": "policy"}})
        self.addCleanup(self.plane.delete, param)
        wait_for(lambda: verdict().status == 201, "the cluster's param to apply")
        self.plane.delete(param)
        wait_for(lambda: verdict().status == 403, "the embedded param to apply again")
