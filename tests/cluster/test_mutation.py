"""With no mutating plugin in the API server, the webhook gives the objects that the plugin gave."""

import functools
import json
import subprocess
import unittest
from pathlib import Path

import binaries
import control_plane
import corpus
from cluster import ApiServer, Reply, wait_for
from install import Install, Replica, labelled
from replay import difference, stable

POLICIES = binaries.CORPUS / "mutation/policies/realistic.yaml"
SUITE = binaries.CORPUS / "mutation/suites/realistic"
BINDING = "MutatingAdmissionPolicyBinding"
BETA = "admissionregistration.k8s.io/v1beta1"
POD = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "sample", "namespace": "shop"},
       "spec": {"containers": [{"name": "app", "image": "app:1"}]}}


@functools.cache
def binary() -> Path:
    """The policies and their bindings are compiled in. Params and namespaces have to come from the cluster.

    It has the policies of test_kyverno.py too, which spares a build.
    """
    root = binaries.TARGET / "ci/realistic"
    (root / "policies").mkdir(parents=True, exist_ok=True)
    bindings = [obj for obj in corpus.read_objects(SUITE / "cluster.yaml") if obj["kind"] == BINDING]
    (root / "policies/all.yaml").write_text("\n---\n".join([POLICIES.read_text(), *map(json.dumps, bindings)]))
    (root / "policies/kyverno.yaml").write_text((binaries.OWN / "kyverno/policies.yaml").read_text())
    return binaries.build(root)


def metric(replica: Replica, series: str) -> float:
    lines = replica.call("GET", "/metrics")[1].decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(f"celadmit_{series} "))


class Mutation(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.plane, cls.cases = control_plane.shared(), corpus.read_cases(SUITE / "cases.jsonl")
        state = [obj for obj in corpus.read_objects(SUITE / "cluster.yaml") if obj["kind"] != BINDING]
        pods = [POD, *(case["manifest"] for case in cls.cases if case["manifest"]["kind"] == "Pod")]
        accounts = {(pod["metadata"]["namespace"], pod["spec"].get("serviceAccountName", "default")) for pod in pods}
        state += [{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": namespace, "name": name}}
                  for namespace, name in sorted(accounts)]
        for obj in state:
            cls.addClassCleanup(cls.plane.delete, cls.plane.create(obj))
        cls.install = cls.enterClassContext(Install(cls.plane, binary(), POD))

    def post(self, obj: dict) -> Reply:
        return self.plane.hooked.call("POST", self.plane.plain.path(obj) + "?dryRun=All", obj)

    def sidecars(self, pod: dict = POD) -> list[str] | str:
        """The images of the pod's init containers, or why it is denied."""
        reply = self.post(pod)
        return reply.body.get("message") or [of["image"] for of in reply.body["spec"].get("initContainers", [])]

    def patch(self, obj: dict, change: dict) -> None:
        path = self.plane.plain.path(obj, named=True)
        self.assertEqual(self.plane.plain.call("PATCH", path, change, content_type="application/merge-patch+json").status, 200)

    def test_the_recorded_objects_on_a_cluster_without_the_api(self) -> None:
        self.assertIsNone(self.plane.hooked.resource({"apiVersion": BETA, "kind": BINDING}))
        self.assertEqual(len(self.cases), 60)
        with Replica(self.install) as replica:
            failures = {}
            for case in self.cases:
                reply = self.post(case["manifest"])
                why = difference(stable(case["expect"]["object"]), stable(reply.body))
                if why:
                    failures[case["name"]] = reply.body.get("message", why)
            self.assertEqual(failures, {})
            # One call for each object, though the API server runs its plugins twice.
            self.assertEqual(metric(replica, 'mutation_requests_total{outcome="allowed"}'), 60)
            self.assertEqual(metric(replica, "mutation_patches_total"), 60)

    def test_each_stage_is_registered_for_its_own_policies(self) -> None:
        configuration, validating = sorted((obj for obj in self.install.objects if "webhooks" in obj), key=lambda obj: obj["kind"])
        self.assertEqual([rule["resources"] for own in validating["webhooks"] for rule in own["rules"]], [["podtemplates"]])
        [webhook] = configuration["webhooks"]
        self.assertEqual((configuration["kind"], webhook["failurePolicy"], webhook["reinvocationPolicy"]),
                         ("MutatingWebhookConfiguration", "Fail", "Never"))
        self.assertEqual(webhook["namespaceSelector"]["matchExpressions"][0]["values"], ["celadmit-system", "kube-system"])

    def test_params_and_namespaces_are_followed(self) -> None:
        [shop, mesh] = [obj for obj in corpus.read_objects(SUITE / "cluster.yaml") if obj["metadata"]["name"] in ("shop", "mesh")]
        with Replica(self.install, "--decision-log") as replica:
            self.assertEqual(self.sidecars(), [mesh["data"]["image"]])
            self.addCleanup(self.patch, shop, {"metadata": {"labels": shop["metadata"]["labels"]}})
            self.patch(shop, {"metadata": {"labels": {"mesh": None}}})
            wait_for(lambda: self.sidecars() == [], "the namespace's label to go")
            self.patch(shop, {"metadata": {"labels": shop["metadata"]["labels"]}})

            self.addCleanup(self.plane.create, mesh)
            self.addCleanup(self.plane.delete, mesh)
            self.patch(mesh, {"data": {"image": "mirror.example.com/other:1"}})
            wait_for(lambda: self.sidecars() == ["mirror.example.com/other:1"], "the new param")
            self.plane.delete(mesh)
            wait_for(lambda: "no params found" in self.sidecars(), "the missing param to deny")

            series = 'evaluation_errors_total{policy="inject-mesh-proxy",binding="inject-mesh-proxy",action="Deny"}'
            self.assertEqual(metric(replica, series), 1)
            wait_for(lambda: '"outcome":"denied"' in replica.log.read_text(), "the decision log")
            self.assertIn('"patched":true', replica.log.read_text())
            self.assertNotIn("mirror.example.com", replica.log.read_text())

    def serving_the_api(self) -> tuple[ApiServer, Path]:
        """A further API server, and the webhook's own access to it."""
        server = self.plane.cluster.api_server(
            "--feature-gates=MutatingAdmissionPolicy=true", f"--runtime-config={BETA}=true",
            "--disable-admission-plugins=MutatingAdmissionPolicy,MutatingAdmissionWebhook")
        self.addCleanup(server.stop)
        kubeconfig = self.plane.cluster.dir / "kubeconfig-mutation"
        server.write_kubeconfig(kubeconfig, json.loads(self.install.kubeconfig.read_text())["users"][0]["user"]["token"])
        return server, kubeconfig

    def test_on_a_cluster_with_the_api_labelled_bindings_count_and_a_second_copy_of_a_policy_is_reported(self) -> None:
        server, kubeconfig = self.serving_the_api()

        def create(obj: dict) -> dict:
            self.addCleanup(server.delete, obj)
            return server.create(obj)

        def binding(name: str, label: str) -> dict:
            return {"apiVersion": BETA, "kind": BINDING, "metadata": {"name": name}, "spec": {
                "policyName": "inject-mesh-proxy", "matchResources": {"objectSelector": {"matchLabels": {"check": label}}},
                "paramRef": {"name": "mesh", "namespace": "platform", "parameterNotFoundAction": "Deny"}}}

        def pod(label: str) -> dict:
            return {**POD, "metadata": {**POD["metadata"], "labels": {"check": label}}}

        create(binding("for-the-api-server", "theirs"))
        override = create(labelled(binding("inject-mesh-proxy", "ours")))
        with Replica(self.install, kubeconfig=kubeconfig) as replica:
            injected = ["mirror.example.com/mesh/proxy:2.4.1"]
            self.assertEqual([self.sidecars(pod(label)) for label in ("ours", "theirs")], [injected, []])
            server.delete(override)
            wait_for(lambda: self.sidecars() == injected, "the embedded binding to apply again")

            self.assertEqual(metric(replica, "duplicate_policies"), 0)
            policy = create(corpus.read_objects(POLICIES)[0])
            wait_for(lambda: "mutated twice" in replica.log.read_text(), "the warning")
            wait_for(lambda: metric(replica, "duplicate_policies") == 1, "the metric")
            server.delete(policy)
            wait_for(lambda: metric(replica, "duplicate_policies") == 0, "the policy to go")

    def test_audit_says_that_it_does_not_mutate(self) -> None:
        command = [binary(), "audit", "--kubeconfig", self.plane.plain.kubeconfig]
        done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=120)
        self.assertIn("`audit` does not mutate", done.stderr)
