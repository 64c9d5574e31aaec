"""A running replica follows the cluster's bindings, params and namespaces."""

from pathlib import Path

import binaries
import corpus
from install import LABEL, Replica
from limits import ALLOWED, LimitsCase, binding, config_map, straight, through

NO_PARAM = "no params found for policy binding"
NO_KIND = "failed to find resource referenced by paramKind"
MERGE = "application/merge-patch+json"


def limit(maximum: int) -> dict:
    return {"apiVersion": "tests.example.com/v1", "kind": "Limit", "metadata": {"name": "limit"}, "max": maximum}


def limit_map(maximum: int) -> dict:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "limit"}, "data": {"max": str(maximum)}}


class ClusterState(LimitsCase):
    def label(self, obj: dict, labels: dict) -> None:
        reply = self.plane.plain.call("PATCH", self.plane.plain.path(obj, named=True), {"metadata": {"labels": labels}},
                                      content_type=MERGE)
        self.assertEqual(reply.status, 200)

    def restricted(self, name: str, resource: str, verbs: list[str]) -> Path:
        """The kubeconfig of an account with the printed role, but only these verbs on one resource."""
        role, grant = (next(obj for obj in self.install.objects if obj["kind"] == kind) for kind in ("ClusterRole", "ClusterRoleBinding"))
        rules = [{**rule, "verbs": verbs} if rule["resources"] == [resource] else rule for rule in role["rules"]]
        self.assertNotEqual(rules, role["rules"])
        self.create({**role, "metadata": {"name": name}, "rules": rules})
        self.create({**grant, "metadata": {"name": name}, "roleRef": {**grant["roleRef"], "name": name},
                     "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": "default"}]})
        self.plane.settle_rbac()
        return self.install.kubeconfig_of(self.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}))

    def test_only_bindings_with_its_label_are_taken_up(self) -> None:
        listed = self.create(binding("listed", "fixed"))
        with Replica(self.install):
            self.create(binding("watched", "fixed"))
            self.label(self.create(binding("foreign", "fixed")), dict.fromkeys(LABEL, "another"))
            self.bind("ours", "fixed")
            self.becomes(config_map("ours", 6), "over 5")  # a watch keeps order, so it has passed the others
            for name in ("listed", "watched", "foreign"):
                self.assertEqual(through(self.plane.hooked, config_map(name, 6)), ALLOWED, name)
            self.label(listed, LABEL)
            self.becomes(config_map("listed", 6), "over 5")
            self.label(listed, dict.fromkeys(LABEL))
            self.becomes(config_map("listed", 6), ALLOWED)

    def test_a_param_is_deleted_and_made_again(self) -> None:
        self.bind("param", "by-config-map", "limit")
        param, sample = self.create(limit_map(3)), config_map("param", 9)
        with Replica(self.install):
            self.assertEqual(through(self.plane.hooked, sample), "over 3")
            self.plane.delete(param)
            self.becomes(sample, NO_PARAM)
            self.create(limit_map(4))
            self.becomes(sample, "over 4")
            self.assertEqual(through(self.plane.hooked, config_map("param", 4)), ALLOWED)

    def test_a_params_crd_comes_late_then_is_deleted_and_made_again(self) -> None:
        [crd] = corpus.read_objects(binaries.OWN / "policies" / "crd.yaml")
        self.bind("custom", "by-limit", "limit")
        sample = config_map("custom", 9)
        with Replica(self.install):
            self.assertIn(NO_KIND, through(self.plane.hooked, sample))
            for maximum in (3, 4):
                self.create(crd)
                self.becomes(sample, NO_PARAM)
                self.plane.create(limit(maximum))
                self.becomes(sample, f"over {maximum}")
                self.assertEqual(through(self.plane.hooked, config_map("custom", maximum)), ALLOWED)
                self.plane.delete(crd)
                self.becomes(config_map("custom", maximum), "failed to configure")

    def test_a_namespace_is_used_as_soon_as_it_is_made(self) -> None:
        self.bind("namespace", "by-namespace")
        with Replica(self.install) as replica:
            for number in range(30):
                name = f"fresh-{number}"
                made = self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"max": str(number)}}})
                sample = config_map("namespace", 99, namespace=name)
                verdict = straight(replica, sample) if number % 2 else through(self.plane.hooked, sample)
                self.assertEqual(verdict, f"over {number}")
            self.label(made, {"max": "50"})
            self.becomes(sample, "over 50")

    def test_a_namespace_that_no_watch_has_shown_is_fetched(self) -> None:
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "unseen", "labels": {"max": "7"}}})
        # Namespaces are watched only once a binding needs them, so it is ready without the right to list them.
        with Replica(self.install, kubeconfig=self.restricted("fetcher", "namespaces", ["get"])) as replica:
            self.bind("namespace", "by-namespace")
            self.becomes(config_map("namespace", 8, namespace="unseen"), "over 7")
            self.assertEqual(through(self.plane.hooked, config_map("namespace", 7, namespace="unseen")), ALLOWED)
            self.assertIn('namespaces "nowhere" not found', straight(replica, config_map("namespace", 0, namespace="nowhere")))

    def test_params_that_it_may_not_list_deny_even_under_ignore(self) -> None:
        [crd] = corpus.read_objects(binaries.OWN / "policies" / "crd.yaml")
        self.bind("lenient", "by-limit-or-ignore", "limit")
        sample = config_map("lenient", 9)
        with Replica(self.install, kubeconfig=self.restricted("blind", "limits", ["get"])):
            self.assertEqual(through(self.plane.hooked, sample), ALLOWED)
            self.create(crd)
            self.plane.create(limit(3))
            self.becomes(sample, "cannot get the params of kind Limit (tests.example.com/v1): limits.tests.example.com is forbidden")

    def test_a_deeply_nested_object_stops_neither_a_watch_nor_a_list(self) -> None:
        fields = {}
        for _ in range(200):
            fields = {"f:a": fields}
        self.bind("param", "by-config-map", "limit")
        param, sample = self.create(limit_map(3)), config_map("param", 9)
        path = self.plane.plain.path(param, named=True)
        entry = {"manager": "deep", "operation": "Update", "apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": fields}
        with Replica(self.install):
            reply = self.plane.plain.call("PATCH", path, {"metadata": {"managedFields": [entry]}, "data": {"max": "4"}}, content_type=MERGE)
            self.assertIn(entry["fieldsV1"], [kept["fieldsV1"] for kept in reply.body["metadata"]["managedFields"]])
            self.becomes(sample, "over 4")
        with Replica(self.install):
            self.assertEqual(through(self.plane.hooked, sample), "over 4")

    def test_params_on_every_page_of_a_list_are_kept(self) -> None:
        for number in range(110):
            self.create(config_map("none", 0, f"filler-{number}"))
        self.create(limit_map(3))
        self.bind("param", "by-config-map", "limit")
        start = self.plane.audit.mark()
        with Replica(self.install):
            self.assertEqual(through(self.plane.hooked, config_map("param", 9)), "over 3")
        self.plane.audit.wait(lambda event: "/configmaps?" in event["requestURI"] and "continue=" in event["requestURI"], start)

    def test_it_is_not_ready_and_allows_nothing_before_it_has_synced(self) -> None:
        self.bind("early", "fixed")
        account = self.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "powerless"}})
        start = self.plane.audit.mark()
        replica = Replica(self.install, kubeconfig=self.install.kubeconfig_of(account))
        self.addCleanup(replica.kill)
        replica.wait_until_ok("/healthz")
        self.plane.audit.wait(lambda event: event["user"].get("username", "").endswith(":powerless")
                              and "validatingadmissionpolicybindings" in event["requestURI"]
                              and event["responseStatus"]["code"] == 403, start, count=2)
        self.assertEqual(replica.status("/readyz"), 503)
        self.assertNotEqual(straight(replica, config_map("early", 6)), ALLOWED)

        printed = next(obj for obj in self.install.objects if obj["kind"] == "ClusterRoleBinding")
        self.create({**printed, "metadata": {"name": "powerless"},
                     "subjects": [{"kind": "ServiceAccount", "name": "powerless", "namespace": "default"}]})
        replica.wait_until_ok("/readyz")
        self.assertEqual(through(self.plane.hooked, config_map("early", 6)), "over 5")
