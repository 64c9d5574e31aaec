"""`audit` judges the objects that a cluster holds already."""

import json
import subprocess
from pathlib import Path

import binaries
from limits import LimitsCase, config_map


class Audit(LimitsCase):
    def command(self) -> list:
        return [self.install.binary, "audit"]

    def audit(self, kubeconfig: Path) -> tuple[int, list[dict], str]:
        done = subprocess.run([*self.command(), "--kubeconfig", kubeconfig, "--format", "json", "--page-size", "4"],
                              capture_output=True, text=True, timeout=180)
        return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr

    def test_every_object_of_every_page_is_judged_once(self) -> None:
        self.bind("stored", "fixed")
        sizes = {f"stored-{number:02}": number % 8 for number in range(23)}
        made = [self.create(config_map("stored", size, name)) for name, size in sizes.items()]
        start = self.plane.audit.mark()
        status, lines, errors = self.audit(self.plane.hooked.kubeconfig)
        self.assertEqual(status, 1, errors)
        self.assertEqual(
            sorted((line["name"], line["passed"], [found["message"] for found in line["violations"]])
                   for line in lines if line["name"] in sizes),
            [(name, size <= 5, [] if size <= 5 else ["over 5"]) for name, size in sizes.items()])
        self.plane.audit.wait(lambda event: "/configmaps?" in event["requestURI"] and "continue=" in event["requestURI"]
                              and "limit=4" in event["requestURI"], start, count=5)

        for obj in made:
            if sizes[obj["metadata"]["name"]] > 5:
                self.plane.delete(obj)
        status, _, errors = self.audit(self.plane.hooked.kubeconfig)
        self.assertEqual(status, 0, errors)

    def test_a_cluster_that_it_may_not_read_does_not_pass(self) -> None:
        account = self.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "outsider"}})
        status, _, errors = self.audit(self.install.kubeconfig_of(account))
        self.assertEqual(status, 2)
        self.assertIn("forbidden", errors.lower())


class DirectAudit(Audit):
    """The same of `celadmit audit --policies`, with no toolchain in reach."""

    def command(self) -> list:
        return binaries.direct_audit(binaries.OWN)
