"""The requests of the `pod-security` section: each creates a Pod that passes `restricted`."""

import json
from pathlib import Path

FORBIDDEN: tuple[str, ...] = ("hostNetwork", "hostPID", "hostIPC")
SOURCES: set[str] = {"configMap", "downwardAPI", "emptyDir", "persistentVolumeClaim", "projected", "secret"}


def cases(suite: Path) -> list[dict]:
    return [json.loads(line) for line in (suite / "cases.jsonl").read_text().splitlines()]


def creates_pod(review: dict) -> bool:
    request: dict = review["request"]
    return request["kind"]["kind"] == "Pod" and request["operation"] == "CREATE"


def hardened(review: dict) -> dict:
    """Edits a real workload's Pod as its owner would to meet `restricted`."""
    spec: dict = review["request"]["object"]["spec"]
    for field in FORBIDDEN:
        spec.pop(field, None)
    spec["securityContext"] = {"runAsNonRoot": True, "runAsUser": 1000, "seccompProfile": {"type": "RuntimeDefault"}}
    for volume in spec.get("volumes", []):
        if not SOURCES & volume.keys():
            name: str = volume["name"]
            volume.clear()
            volume.update(name=name, emptyDir={})
    for container in spec.get("initContainers", []) + spec["containers"]:
        container["securityContext"] = {
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": True,
            "allowPrivilegeEscalation": False,
        }
        for port in container.get("ports", []):
            port.pop("hostPort", None)
    return review


def lines(reviews: list[dict]) -> str:
    for review in reviews:
        review["request"]["namespace"] = review["request"]["object"]["metadata"]["namespace"] = "restricted"
    return "\n".join(json.dumps(review, separators=(",", ":")) for review in reviews)


def groups(corpus: Path) -> dict[str, str]:
    """For each group of pods, its AdmissionReviews, one a line."""
    fixtures: list[dict] = cases(corpus / "pod-security/suites/restricted-latest")
    real: list[dict] = [case["review"] for case in cases(corpus / "bench/suites/all")]
    return {
        "fixtures": lines([case["review"] for case in fixtures if case["published"] == "pass"]),
        "workloads": lines([hardened(review) for review in real if creates_pod(review)]),
    }
