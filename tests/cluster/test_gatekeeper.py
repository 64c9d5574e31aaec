"""The templates and rules of examples/gatekeeper, under the printed RBAC in a cluster without Gatekeeper."""

import json
import subprocess
import unittest

import binaries
from cluster import Cluster, Reply, free_port, wait_for
from control_plane import ControlPlane
from install import Install, Replica

DENIED = 'admission webhook "policies.celadmit.celadmit.dev" denied the request: '
NETWORKING = "networking.k8s.io"


def made(api_version: str, kind: str, path: str, **fields: object) -> dict:
    """`path` is NAME or NAMESPACE/NAME."""
    namespace, _, name = path.rpartition("/")
    metadata = {"name": name, "namespace": namespace} if namespace else {"name": name}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def ingress(path: str, host: str) -> dict:
    return made(f"{NETWORKING}/v1", "Ingress", path, spec={"rules": [{"host": host}]})


def balancer(path: str) -> dict:
    return made("v1", "Service", path, spec={"type": "LoadBalancer", "ports": [{"port": 80}]})


def owners(action: str, **match: object) -> dict:
    return made("constraints.gatekeeper.sh/v1beta1", "RequiredLabels", "owners", spec={
        "enforcementAction": action, "parameters": {"keys": ["owner"]},
        "match": {"kinds": [{"apiGroups": [""], "kinds": ["ConfigMap"]}], "namespaces": ["shop"], **match}})


def config(path: str, *kinds: tuple[str, str], excluded: tuple[str, ...] = ()) -> dict:
    return made("config.gatekeeper.sh/v1alpha1", "Config", path, spec={
        "sync": {"syncOnly": [{"group": group, "version": "v1", "kind": kind} for group, kind in kinds]},
        "match": [{"processes": ["*"], "excludedNamespaces": excluded}]})


def crd(kind: str, scope: str) -> dict:
    """That of Gatekeeper's Config or SyncSet."""
    group, plural = f"{kind.lower()}.gatekeeper.sh", f"{kind.lower()}s"
    return made("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": scope, "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1alpha1", "served": True, "storage": True,
                      "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]})


SETTINGS = made("v1", "ConfigMap", "shop/settings")


class Gatekeeper(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        # A cluster of its own, since `audit` lists all that there is.
        cls.plane = ControlPlane(cls.enterClassContext(Cluster()))
        for name in ("shop", "blog", "gatekeeper-system"):
            cls.plane.create(made("v1", "Namespace", name))
        cls.plane.create(made("v1", "ServiceAccount", "shop/default"))
        cls.plane.create(crd("Config", "Namespaced"))
        cls.install = cls.enterClassContext(
            Install(cls.plane, binaries.built_by_cargo("gatekeeper"), SETTINGS, "--constraint-crds"))
        wait_for(lambda: cls.plane.plain.resource(owners("deny")), "the constraints' kind")
        cls.replica = cls.enterClassContext(Replica(cls.install))

    def create(self, obj: dict) -> dict:
        self.addCleanup(self.plane.delete, obj)
        return self.plane.create(obj)

    def patch(self, obj: dict, change: dict) -> None:
        reply = self.plane.plain.call("PATCH", self.plane.plain.path(obj, named=True), change,
                                      content_type="application/merge-patch+json")
        self.assertEqual(reply.status, 200, reply.body)

    def post(self, obj: dict) -> Reply:
        return self.plane.hooked.call("POST", self.plane.plain.path(obj) + "?dryRun=All", obj)

    def denial(self, obj: dict) -> str:
        wait_for(lambda: self.post(obj).status == 403, f"{obj['kind']} to be denied")
        return self.post(obj).body["message"].removeprefix(DENIED)

    def allowed(self, obj: dict) -> None:
        wait_for(lambda: self.post(obj).status == 201, f"{obj['kind']} to be allowed")

    def logged(self, words: str, replica: Replica | None = None) -> None:
        wait_for(lambda: words in (replica or self.replica).log.read_text(), f"the log to say {words!r}")

    def test_a_host_belongs_to_one_ingress_until_that_is_deleted(self) -> None:
        first, second = self.create(ingress("shop/web", "a.example.com")), ingress("blog/web", "a.example.com")
        self.assertEqual(self.denial(second), "[one-ingress-per-host] the host a.example.com belongs to the Ingress shop/web")
        self.assertEqual(self.post(ingress("blog/web", "free.example.com")).status, 201)

        first["spec"]["rules"].append({"host": "more.example.com"})
        reply = self.plane.hooked.call("PUT", self.plane.plain.path(first, named=True), first)
        self.assertEqual(reply.status, 200, reply.body)

        self.plane.delete(first)
        self.allowed(second)

    def test_a_constraint_of_the_cluster_warns_and_then_denies(self) -> None:
        message = "[owners] the label owner is required"
        self.allowed(SETTINGS)
        constraint = self.create(owners("warn"))
        wait_for(lambda: self.post(SETTINGS).warnings, "the warning")
        reply = self.post(SETTINGS)
        self.assertEqual((reply.status, reply.warnings), (201, [message]))
        self.patch(constraint, {"spec": {"enforcementAction": "deny"}})
        self.assertEqual(self.denial(SETTINGS), message)
        self.plane.delete(constraint)
        self.allowed(SETTINGS)

    def test_an_invalid_constraint_fails_the_kinds_that_it_names(self) -> None:
        self.allowed(SETTINGS)
        self.create(owners("deny", source="Everywhere"))
        self.assertIn("spec.match.source", self.denial(SETTINGS))
        self.assertEqual(self.post(made("v1", "Secret", "shop/other")).status, 201)
        self.logged("a constraint is invalid")

    def test_opa_rules_read_the_request_and_the_cluster(self) -> None:
        pod = made("v1", "Pod", "shop/web", spec={"containers": [{"name": "web", "image": "example.net/web:1"}]})
        self.assertEqual(self.denial(pod), "the image example.net/web:1 is from no trusted registry")
        first = self.create(balancer("shop/first"))
        self.assertEqual(self.denial(balancer("shop/second")), "the namespace already has the load balancer first")
        self.assertEqual(self.post(balancer("blog/second")).status, 201)
        self.plane.delete(first)
        self.allowed(balancer("shop/second"))

    def test_the_config_of_the_cluster_decides_what_is_synced(self) -> None:
        self.create(ingress("shop/web", "b.example.com"))
        second = ingress("blog/web", "b.example.com")
        self.denial(second)
        self.create(config("blog/config", excluded=("blog",)))
        self.logged("a Config is ignored")
        self.assertEqual(self.post(second).status, 403)

        own = self.create(config("gatekeeper-system/config"))
        self.logged("exclusivehosts looks up Ingress (networking.k8s.io/v1) in data.inventory, which no Config")
        self.logged("no longer watching")
        self.allowed(second)

        # Synced again, but with no right to list them, Ingresses must not seem to be absent.
        role = next(obj for obj in self.install.objects if obj["kind"] == "ClusterRole")
        self.addCleanup(self.patch, role, {"rules": role["rules"]})
        self.patch(role, {"rules": [rule for rule in role["rules"] if rule["resources"] != ["ingresses"]]})
        self.plane.settle_rbac()
        self.plane.delete(own)
        wait_for(lambda: "forbidden" in self.post(second).body.get("message", ""), "the list to be refused")
        self.assertIn("[one-ingress-per-host] cannot read the cluster's Ingress objects: ", self.denial(second))
        self.assertEqual(self.post(made("v1", "Secret", "shop/other")).status, 201)
        late = Replica(self.install, port=free_port())
        self.addCleanup(late.kill)
        self.logged("forbidden", late)
        self.assertEqual(late.status("/readyz"), 503)

        self.patch(role, {"rules": role["rules"]})
        wait_for(lambda: "belongs to" in self.post(second).body.get("message", ""), "the Ingresses to be listed")
        late.wait_until_ok("/readyz")

    def test_a_sync_set_counts_though_its_kind_is_new_to_the_cluster(self) -> None:
        self.create(ingress("shop/web", "e.example.com"))
        second = ingress("blog/web", "e.example.com")
        self.denial(second)
        own = self.create(config("gatekeeper-system/config"))
        self.allowed(second)

        self.create(crd("SyncSet", "Cluster"))
        sync_set = self.create(made("syncset.gatekeeper.sh/v1alpha1", "SyncSet", "ingresses",
                                    spec={"gvks": [{"group": NETWORKING, "version": "v1", "kind": "Ingress"}]}))
        wait_for(lambda: "belongs to" in self.post(second).body.get("message", ""), "the Ingresses to be listed")
        self.plane.delete(sync_set)
        self.allowed(second)
        self.plane.delete(own)
        wait_for(lambda: "belongs to" in self.post(second).body.get("message", ""), "the embedded Config to count")

    def test_constraints_go_with_their_crd_and_count_again_once_it_is_back(self) -> None:
        [definition] = [obj for obj in self.install.objects if obj["metadata"]["name"].startswith("requiredlabels.")]
        self.plane.create(owners("deny"))
        self.denial(SETTINGS)
        self.plane.delete(definition)
        self.allowed(SETTINGS)
        self.logged('"kind":"RequiredLabels","api_version"')
        self.plane.create(definition)
        self.create(owners("deny"))
        self.assertEqual(self.denial(SETTINGS), "[owners] the label owner is required")

    def test_only_upkeep_fails_open(self) -> None:
        [hooks] = [obj["webhooks"] for obj in self.install.objects if "webhooks" in obj]
        resources = {hook["failurePolicy"]: {name for rule in hook["rules"] for name in rule["resources"]} for hook in hooks}
        self.assertEqual({name.partition("/")[2] for name in resources["Ignore"]}, {"binding", "eviction", "scale"})
        self.assertLessEqual({"*", "pods/ephemeralcontainers", "pods/resize", "services/status"}, resources["Fail"])
        self.assertFalse(resources["Ignore"] & resources["Fail"])

    def test_audit_finds_conflicts_but_none_of_an_object_with_itself(self) -> None:
        for obj in (ingress("shop/twin", "c.example.com"), ingress("blog/twin", "c.example.com"),
                    ingress("shop/alone", "d.example.com"), balancer("shop/alone"), SETTINGS, owners("deny")):
            self.create(obj)
        done = subprocess.run([self.install.binary, "audit", "--kubeconfig", self.plane.hooked.kubeconfig, "--format", "json"],
                              capture_output=True, text=True, timeout=180)
        self.assertEqual(done.returncode, 1, done.stderr)
        found = {(line["kind"], line["namespace"], line["name"]): [of["message"] for of in line["violations"]]
                 for line in map(json.loads, done.stdout.splitlines())}
        self.assertEqual((found["Ingress", "shop", "alone"], found["Service", "shop", "alone"]), ([], []))
        self.assertEqual({key: messages for key, messages in found.items() if messages}, {
            ("ConfigMap", "shop", "settings"): ["the label owner is required"],
            ("Ingress", "blog", "twin"): ["the host c.example.com belongs to the Ingress shop/twin"],
            ("Ingress", "shop", "twin"): ["the host c.example.com belongs to the Ingress blog/twin"]})
        direct = subprocess.run([*binaries.direct_audit(binaries.ROOT / "examples/gatekeeper"), *done.args[2:]],
                                capture_output=True, text=True, timeout=180)
        self.assertEqual(direct.returncode, 1, direct.stderr)
        denials = [[line["response"] for line in map(json.loads, run.stdout.splitlines()) if not line["passed"]] for run in (direct, done)]
        self.assertEqual(*denials)
