"""The manifests for a real install pass a server dry run under the restricted Pod Security level."""

import json
import unittest

import binaries
import control_plane
from cluster import wait_for
from install import manifests

RESTRICTED = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}


class PrintedManifests(unittest.TestCase):
    def dry_run(self, certificates: str, foreign_groups: set[str]) -> None:
        plane, namespace = control_plane.shared(), f"dry-run-{certificates}"
        objects = manifests(binaries.built_by_cargo("webhook"), "--namespace", namespace, "--certificates", certificates)
        # cert-manager's own kinds are unknown to this API server.
        known = [obj for obj in objects if plane.plain.resource(obj)]
        self.assertEqual({obj["apiVersion"] for obj in objects if obj not in known}, foreign_groups)
        by_kind = {obj["kind"]: obj for obj in known}
        self.assertLessEqual({"Deployment", "Service", "PodDisruptionBudget", "ServiceAccount", "ClusterRole",
                              "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"}, by_kind.keys())

        # A dry run stores nothing, so what the other objects need is made for real.
        for obj in ({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace, "labels": RESTRICTED}},
                    by_kind["ServiceAccount"]):
            self.addCleanup(plane.delete, plane.create(obj))
        template = by_kind["Deployment"]["spec"]["template"]
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "replica", "namespace": namespace}, "spec": template["spec"]}
        unsafe = {**pod, "spec": {**pod["spec"], "hostPID": True}}
        wait_for(lambda: 'violates PodSecurity "restricted' in plane.hooked.call(
            "POST", plane.plain.path(pod) + "?dryRun=All", unsafe).body.get("message", ""), "Pod Security to refuse a pod")

        done = plane.kubectl(plane.hooked, "apply", "--server-side", "--dry-run=server", "--validate=strict", "-o", "name",
                             "-f", "-", stdin="\n".join(map(json.dumps, [*known, pod])))
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(len(done.stdout.split()), len(known) + 1)

    def test_with_generated_certificates(self) -> None:
        self.dry_run("generated", set())

    def test_with_cert_manager(self) -> None:
        self.dry_run("cert-manager", {"cert-manager.io/v1"})
