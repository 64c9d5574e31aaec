"""The `rebuild` section: `celadmit build` after one edit of the policies, and with ten times the embedded data."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import yaml

from .targets import number, table

FEW: int = 1_200
RULE: dict = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}


def build(program: Path, cache: Path, policies: Path, *flags: str) -> float:
    """The CPU seconds that the command and its children took."""
    # A binary that an earlier run left would take no time.
    shutil.rmtree(cache / "celadmit-builds/binaries", ignore_errors=True)
    before: float = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([program, "build", policies, "--allow", "all", "-o", cache / "admit", *flags],
                          env=os.environ | {"CELADMIT_CACHE_DIR": str(cache)}, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{program} build ended with status {done.returncode}:\n{done.stderr}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def after_one_edit(program: Path, cache: Path, policies: Path, folder: Path) -> float:
    documents: list[dict] = [d for f in sorted(policies.glob("*.yaml")) for d in yaml.safe_load_all(f.read_text()) if d]
    build(program, cache, policies, "--server")
    checks = [d["spec"]["validations"][0] for d in documents if d["kind"] == "ValidatingAdmissionPolicy"]
    edited: dict = checks[len(checks) // 2]
    edited["expression"] = f"has(object.metadata.labels.exempt) || ({edited['expression']}\n)"
    (file := folder / "policies.yaml").write_text(yaml.safe_dump_all(documents))
    return build(program, cache, file, "--server")


def registration(kind: str, name: str, **spec: object) -> dict:
    return {"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def bound(bindings: int, params: int) -> list[dict]:
    return [
        registration("ValidatingAdmissionPolicy", "p", paramKind={"apiVersion": "v1", "kind": "ConfigMap"},
                     matchConstraints={"resourceRules": [RULE]},
                     validations=[{"expression": "object.metadata.name != params.data.banned"}]),
        *(registration("ValidatingAdmissionPolicyBinding", f"b{n}", policyName="p", validationActions=["Deny"],
                       paramRef={"name": "c", "parameterNotFoundAction": "Deny"},
                       matchResources={"objectSelector": {"matchLabels": {"team": f"t{n}"}}}) for n in range(bindings)),
        *({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c", "namespace": f"n{n}"}, "data": {"banned": f"b{n}"}}
          for n in range(params)),
    ]


def constrained(count: int) -> list[dict]:
    rego: str = 'package banned\nviolation[{"msg": "banned"}] { input.review.object.metadata.name == input.parameters.name }'
    schema: dict = {"type": "object", "properties": {"name": {"type": "string"}}}
    return [
        {"apiVersion": "templates.gatekeeper.sh/v1", "kind": "ConstraintTemplate", "metadata": {"name": "banned"}, "spec": {
            "crd": {"spec": {"names": {"kind": "Banned"}, "validation": {"openAPIV3Schema": schema}}},
            "targets": [{"target": "admission.k8s.gatekeeper.sh", "rego": rego}]}},
        *({"apiVersion": "constraints.gatekeeper.sh/v1beta1", "kind": "Banned", "metadata": {"name": f"c{n}"}, "spec": {
            "match": {"kinds": [{"apiGroups": [""], "kinds": ["Pod"]}], "namespaces": [f"n{n}"]},
            "parameters": {"name": f"b{n}"}}} for n in range(count)),
    ]


EMBEDDED: dict[str, Callable[[int], list[dict]]] = {
    "params": lambda count: bound(1, count),
    "bindings": lambda count: bound(count, 1),
    "constraints": constrained,
}


def with_embedded(program: Path, cache: Path, objects: list[dict], folder: Path) -> float:
    (file := folder / "embedded.json").write_text("\n".join(map(json.dumps, objects)))
    return build(program, cache, file)


def measure(program: Path, policies: Path, caches: Path) -> dict:
    """Each program keeps a cache of its own in `caches`, which a first, unmeasured build fills."""
    with tempfile.TemporaryDirectory() as name:
        folder, own = Path(name), caches / "own"
        figures: dict = {"edit_s": after_one_edit(program, own, policies, folder), "embedded_s": {}}
        for kind, objects in EMBEDDED.items():
            seconds = [with_embedded(program, own, objects(count), folder) for count in (1, FEW, 10 * FEW)]
            figures["embedded_s"][kind] = seconds[1:]
        if other := os.environ.get("CELADMIT_BASELINE"):
            baseline: float = after_one_edit(Path(other), caches / "baseline", policies, folder)
            print(f"`build --server` after one edit: the baseline takes {baseline:.1f} CPU seconds", file=sys.stderr)
    return figures


def report(found: dict | None) -> str:
    if not found:
        return "`celadmit build` is not measured."
    rows: list[list] = [[kind, few, many, f"{number(many / few)}×"] for kind, (few, many) in found["embedded_s"].items()]
    return "\n\n".join([
        f"After one edit of the 60 policies, `celadmit build --server` takes {number(found['edit_s'])} CPU seconds.",
        table(["embedded", f"CPU seconds for {FEW:,}", f"for {10 * FEW:,}", "ratio"], rows),
    ])
