"""With the built-in policy plugin off, kubectl gets from the webhook the verdicts that the plugin gave."""

import sys
import unittest

import binaries
import control_plane
import corpus
from install import Install
from verdicts import Replayer

SEMANTICS = ["actions", "audit-annotations", "authorizer", "match-policy", "namespace-object", "namespace-selector",
             "params-config-map", "params-custom", "params-unknown-kind"]


class RecordedVerdicts(unittest.TestCase):
    def replay(self, name: str, only: list[str]) -> None:
        root, plane = binaries.CORPUS / name, control_plane.shared()
        suites = corpus.suites(root, only)
        self.assertTrue(suites, f"no suites in {root}")
        self.assertEqual(set(only) - {suite.name for suite in suites}, set(), "suites are missing")
        cases = [corpus.read_cases(suite / "cases.jsonl") for suite in suites]
        self.assertTrue(all(cases), "a suite is empty")
        for obj in corpus.read_objects(root / "policies"):
            if obj["kind"] == "CustomResourceDefinition":
                self.addCleanup(plane.delete, plane.create(obj))
        probe = cases[0][0]["manifest"]
        account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}
        if probe["kind"] == "Pod":
            self.addCleanup(plane.delete, plane.create(account))
        with Install(plane, binaries.build(root), probe, "--include-leases") as install:
            results = [result for suite in suites for result in Replayer(install).replay(suite)]
        failures = [f"{case}\n    {why}" for case, why in results if why]
        for suite in only:
            print(f"{suite}: {sum(case.startswith(f'{suite}: ') for case, _ in results)}, ", end="", file=sys.stderr)
        print(f"{len(results) - len(failures)} passed, {len(failures)} failed ... ", end="", file=sys.stderr)
        self.assertEqual(len(results), sum(map(len, cases)))
        if failures:
            self.fail("\n".join(["verdicts differ", *failures[:30]]))

    def test_kubescape(self) -> None:
        self.replay("kubescape", [])

    def test_conversion(self) -> None:
        self.replay("conversion", [])

    def test_semantics(self) -> None:
        self.replay("semantics", SEMANTICS)
