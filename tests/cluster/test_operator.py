"""examples/operator runs beside a real API server, under the account and the webhooks of its own manifests."""

import base64
import json
import socket
import ssl
import subprocess
import unittest
import urllib.request

import binaries
import control_plane
import yaml
from cluster import Reply, free_port, wait_for

MANIFESTS = binaries.ROOT / "examples/operator/deploy/operator.yaml"
MERGE = "application/merge-patch+json"


def app(name: str = "shop", **spec: object) -> dict:
    return {"apiVersion": "example.com/v1", "kind": "WebApp", "metadata": {"name": name},
            "spec": {"image": "registry.example.com/shop:1", "replicas": 2, **spec}}


class Operator(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.plane, cls.port = control_plane.shared(), free_port()
        binary, folder = binaries.built_by_cargo("operator"), cls.plane.cluster.dir
        crd = json.loads(subprocess.run([binary, "crd"], check=True, capture_output=True).stdout)
        objects = {obj["kind"]: obj for obj in [crd, *yaml.safe_load_all(MANIFESTS.read_text())]}
        for obj in objects.values():
            for webhook in obj.get("webhooks", []):
                webhook["clientConfig"] = {"url": f"https://127.0.0.1:{cls.port}{webhook['clientConfig']['service']['path']}",
                                           "caBundle": base64.b64encode((folder / "ca.crt").read_bytes()).decode()}
            cls.addClassCleanup(cls.plane.delete, cls.plane.create(obj))
        cls.settings = objects["ConfigMap"]
        cls.plane.settle_rbac()

        token = cls.plane.plain.call("POST", cls.plane.plain.path(objects["ServiceAccount"], named=True) + "/token",
                                     {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}})
        kubeconfig, cls.log = folder / "kubeconfig-operator", folder / "operator.log"
        cls.plane.hooked.write_kubeconfig(kubeconfig, token.body["status"]["token"])
        with open(cls.log, "wb") as log:
            cls.process = subprocess.Popen([binary, f"127.0.0.1:{cls.port}", folder / "tls.crt", folder / "tls.key"],
                                           env={"KUBECONFIG": str(kubeconfig)}, stdout=log, stderr=log)
        cls.plane.cluster.processes.append(cls.process)
        cls.addClassCleanup(cls.process.wait)
        cls.addClassCleanup(cls.process.kill)
        try:
            wait_for(cls.is_ready, "the operator")
            wait_for(lambda: "labels" in cls.post(app()).body["metadata"], "the mutating webhook")
            wait_for(lambda: cls.post(app(replicas=6)).status != 201, "the validating webhook")
        except TimeoutError as error:
            raise TimeoutError(f"{error}: {cls.post(app()).body}\n{cls.log.read_text()[-2000:]}") from None

    @classmethod
    def is_ready(cls) -> bool:
        if cls.process.poll() is not None:
            raise RuntimeError(f"the operator exited with {cls.process.returncode}: {cls.log.read_text()[-2000:]}")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(
            context=ssl.create_default_context(cafile=cls.plane.cluster.dir / "ca.crt")))
        try:
            with opener.open(f"https://127.0.0.1:{cls.port}/readyz", timeout=5) as response:
                return response.status == 200
        except OSError:
            return False

    @classmethod
    def post(cls, obj: dict) -> Reply:
        return cls.plane.hooked.call("POST", cls.plane.plain.path(obj) + "?dryRun=All", obj)

    def get(self, obj: dict) -> Reply:
        return self.plane.plain.call("GET", self.plane.plain.path(obj, named=True))

    def patch(self, obj: dict, change: dict) -> Reply:
        return self.plane.hooked.call("PATCH", self.plane.plain.path(obj, named=True), change, content_type=MERGE)

    def create(self, obj: dict) -> tuple[dict, dict]:
        """The stored WebApp, and the name of its Deployment."""
        child = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": obj["metadata"]}
        self.addCleanup(self.plane.delete, child)
        self.addCleanup(self.plane.delete, obj)
        return self.plane.hooked.create(obj), child

    def configure(self, **data: str) -> None:
        self.assertEqual(self.patch(self.settings, {"data": data}).status, 200)

    def setUp(self) -> None:
        """Puts the params back. One watch brings them all, so the label shows when they have arrived."""
        team = self.id().rsplit(".", 1)[1][-40:].strip("_")
        self.configure(**{**self.settings["data"], "team": team})
        wait_for(lambda: self.post(app()).body["metadata"].get("labels") == {"team": team}, "the params to apply")
        self.team = team

    def test_the_crds_rule_refuses(self) -> None:
        reply = self.post(app(maxUnavailable=2))
        self.assertEqual(reply.status, 422)
        self.assertRegex(reply.body["message"], '^WebApp.example.com "shop" is invalid: spec: .*a rollout must leave one replica$')

    def test_the_webhook_adds_a_missing_team_and_keeps_a_given_one(self) -> None:
        for given, added in (({"tier": "web"}, {"team": self.team}), ({"team": "shop"}, {})):
            reply = self.post({**app(), "metadata": {"name": "shop", "labels": given}})
            self.assertEqual((reply.status, reply.body["metadata"].get("labels")), (201, given | added))

    def test_the_webhook_denies_until_the_param_changes(self) -> None:
        self.assertEqual(self.post(app(replicas=5)).status, 201)
        self.assertEqual(self.post(app(replicas=6)).body.get("message"),
                         'admission webhook "validate.webapps.example.com" denied the request: ValidatingAdmissionPolicy '
                         "'max-replicas' with binding 'max-replicas' denied request: at most 5 replicas are allowed")
        self.configure(maxReplicas="6")
        wait_for(lambda: self.post(app(replicas=6)).status == 201, "the new limit to apply")
        self.assertIn("at most 6 replicas", self.post(app(replicas=7)).body["message"])

    def test_a_client_that_sends_no_handshake_holds_up_no_other(self) -> None:
        with socket.create_connection(("127.0.0.1", self.port)):
            self.assertTrue(self.is_ready())

    def test_the_reconciler_makes_and_updates_a_deployment(self) -> None:
        stored, child = self.create(app("made", maxUnavailable=1))
        wait_for(lambda: self.get(child).status == 200, "the Deployment")
        made = self.get(child).body
        self.assertEqual([owner["uid"] for owner in made["metadata"]["ownerReferences"]], [stored["metadata"]["uid"]])
        self.assertEqual(made["metadata"]["labels"], {"team": self.team})
        self.assertEqual((made["spec"]["replicas"], made["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"]), (2, 1))
        self.assertIn("at most 5 replicas", self.patch(stored, {"spec": {"replicas": 6}}).body["message"])
        self.assertEqual(self.patch(stored, {"spec": {"replicas": 3}}).status, 200)
        wait_for(lambda: self.get(child).body["spec"]["replicas"] == 3, "the Deployment to follow")

    def test_the_reconciler_reports_a_refused_deployment_until_the_param_changes(self) -> None:
        stored, child = self.create(app("refused", image="other.example.com/shop:1"))

        def problem() -> str | None:
            return self.get(stored).body.get("status", {}).get("problem")

        wait_for(problem, "the status")
        self.assertIn("'trusted-registry' denied request: images must come from registry.example.com", problem())
        self.assertEqual(self.get(child).status, 404)
        self.configure(registry="other.example.com")
        wait_for(lambda: problem() is None, "the problem to go")
        self.assertEqual(self.get(child).status, 200)
