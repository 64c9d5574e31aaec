#!/usr/bin/env python3
"""Writes a corpus of random CEL expressions and objects, for record.py to record.

A real API server sorts out the policies that it refuses, into refused.jsonl, and measures cost. A bool is a validation; any other
value is printed in an audit annotation. A policy of a `cost-*` suite first burns as much cost as the object asks for, and meets some
objects twice more: with the most that the limit of one expression allows, and with one unit more.
"""

import argparse
import http.client
import json
import math
import random
from dataclasses import dataclass
from pathlib import Path

import corpus
from cluster import ApiServer, Cluster, wait_for
from expression import Expression

REGISTRATION: str = "admissionregistration.k8s.io/v1"
GROUP: str = "random.example.com"
COST_LIMIT: int = 1_000_000
SUITE_SIZE: int = 100
BURN: str = "object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#')"
FAULTS: list[float] = [0, 0, 0, 0, 0, 0, 0, 0, 0.7, 1]  # one object for each
CRD: dict = {
    "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": f"samples.{GROUP}"},
    "spec": {"group": GROUP, "scope": "Cluster", "names": {"plural": "samples", "singular": "sample", "kind": "Sample"},
             "versions": [{"name": "v1", "served": True, "storage": True,
                           "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]}}


@dataclass
class Draw:
    policy: dict
    specs: list[dict]
    pins_cost: bool

    @property
    def name(self) -> str:
        return self.policy["metadata"]["name"]


def policy(name: str, body: dict) -> dict:
    rule: dict = {"apiGroups": [GROUP], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["samples"], "resourceNames": [name]}
    return {"apiVersion": REGISTRATION, "kind": "ValidatingAdmissionPolicy", "metadata": {"name": name},
            "spec": {"matchConstraints": {"resourceRules": [rule]}, **body}}


def binding(name: str) -> dict:
    return {"apiVersion": REGISTRATION, "kind": "ValidatingAdmissionPolicyBinding", "metadata": {"name": name},
            "spec": {"policyName": name, "validationActions": ["Deny"]}}


def sample(name: str, spec: dict) -> dict:
    return {"apiVersion": f"{GROUP}/v1", "kind": "Sample", "metadata": {"name": name}, "spec": spec}


def burning(cost: int) -> dict[str, str]:
    """Fields for which BURN costs this much more than for empty ones: `contains` costs the product of a tenth of each length."""
    a: int = math.isqrt(cost)
    b: int = math.isqrt(cost - a * a)
    # Five short of the multiple, so that rounding up a tenth does not hang on floating point.
    return {name: "x" * (10 * units - 5) for name, units in (("a", a), ("b", b), ("c", cost - a * a - b * b))}


def draw(seed: int, number: int) -> Draw:
    """Each policy has its own stream, so that what a release refuses does not change the others."""
    rng: random.Random = random.Random(f"{seed}/{number}")
    expression: Expression = Expression(rng)
    while not expression.fields and rng.random() < 0.7:  # keeps a few, for constant folding
        expression = Expression(rng)
    pins_cost: bool = number % 2 == 0
    body: dict = {"variables": expression.variables} if expression.variables else {}
    if expression.is_bool:
        # A result of the static type dyn is refused.
        text: str = f"{BURN} && {expression.text}" if pins_cost else f"{expression.text} ? true : false"
        body["validations"] = [{"expression": text}]
    else:
        text = f"'<' + {expression.text} + '>'"
        body["auditAnnotations"] = [{"key": "got", "valueExpression": f"{BURN} ? {text} : ''" if pins_cost else text}]
    specs: list[dict] = [expression.spec(faults) | (burning(0) if pins_cost else {}) for faults in FAULTS]
    return Draw(policy(f"seed{seed}-{number:04}", body), list({json.dumps(spec): spec for spec in specs}.values()), pins_cost)


def screen(server: ApiServer, seed: int, count: int) -> tuple[list[Draw], list[dict]]:
    """Draws until the server has accepted `count` policies. Returns those, and the refusals."""
    accepted: list[Draw] = []
    refused: list[dict] = []
    for number in range(3 * count):
        drawn: Draw = draw(seed, number)
        try:
            reply = server.call("POST", server.path(drawn.policy) + "?dryRun=All", drawn.policy)
        except (OSError, http.client.HTTPException) as error:  # some expressions make the server's checker panic
            server.connection = None
            print(f"  no answer to {drawn.name}: {error!r}")
            continue
        if reply.status < 300:
            accepted.append(drawn)
        elif reply.status == 422:
            refused.append({"name": drawn.name, "object": drawn.policy, "message": reply.body["message"].partition("is invalid: ")[2]})
        else:
            print(f"  status {reply.status} for {drawn.name}: {reply.body.get('message')}")
        if len(accepted) == count:
            return accepted, refused
    raise LookupError(f"the server accepted only {len(accepted)} of {3 * count} policies")


def denial(server: ApiServer, manifest: dict) -> str:
    return server.call("POST", server.path(manifest) + "?dryRun=All", manifest).body.get("message", "")


def enforce(server: ApiServer, policies: list[dict]) -> None:
    server.create(CRD)
    wait_for(lambda: server.resource(sample("", {})), "the kind Sample")
    for obj in [*policies, policy("last", {"validations": [{"expression": "false"}]})]:
        server.create(obj)
        server.create(binding(obj["metadata"]["name"]))
    wait_for(lambda: "'last'" in denial(server, sample("last", {})), "the policies to load", 300)


def measure(server: ApiServer, name: str, spec: dict) -> int | None:
    """The cost of the policy's expression when it burns nothing, found by bisection; None if that is over the limit."""
    def fits(cost: int) -> bool:
        return "cost limit exceeded" not in denial(server, sample(name, spec | burning(COST_LIMIT - cost)))

    low, high = 0, 64
    while not fits(high):
        if high == COST_LIMIT:
            return None
        low, high = high, min(4 * high, COST_LIMIT)
    while high - low > 1:
        middle: int = (low + high) // 2
        low, high = (low, middle) if fits(middle) else (middle, high)
    return high


def cases(server: ApiServer, drawn: Draw) -> list[dict]:
    specs: dict[str, dict] = {str(n): spec for n, spec in enumerate(drawn.specs)}
    if drawn.pins_cost:
        for n in sorted({0, len(drawn.specs) - 1}):  # a sound object and a faulty one
            if (cost := measure(server, drawn.name, drawn.specs[n])) is not None:
                specs[f"{n}-costs-{cost}-at-limit"] = drawn.specs[n] | burning(COST_LIMIT - cost)
                specs[f"{n}-costs-{cost}-one-over"] = drawn.specs[n] | burning(COST_LIMIT - cost + 1)
    return [{"name": f"{drawn.name}/{label}", "manifest": sample(drawn.name, spec)} for label, spec in specs.items()]


def generate(root: Path, seed: int, count: int) -> None:
    with Cluster() as local:
        server: ApiServer = local.api_server()
        accepted, refused = screen(server, seed, count)
        print(f"{len(accepted)} policies accepted, {len(refused)} refused", flush=True)
        corpus.write_cases(root / "refused.jsonl", refused)
        corpus.write_objects(root / "policies/crd.yaml", [CRD])
        enforce(server, [drawn.policy for drawn in accepted if drawn.pins_cost])
        for prefix, pins_cost in (("value", False), ("cost", True)):
            group: list[Draw] = [drawn for drawn in accepted if drawn.pins_cost == pins_cost]
            for start in range(0, len(group), SUITE_SIZE):
                suite, members = f"{prefix}-{start // SUITE_SIZE}", group[start:start + SUITE_SIZE]
                corpus.write_objects(root / f"policies/{suite}.yaml", [drawn.policy for drawn in members])
                corpus.write_objects(root / f"suites/{suite}/cluster.yaml", [binding(drawn.name) for drawn in members])
                corpus.write_cases(root / f"suites/{suite}/cases.jsonl", [case for drawn in members for case in cases(server, drawn)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--policies", type=int, default=800)
    args = parser.parse_args()
    if args.corpus.exists():
        parser.error(f"{args.corpus} exists: remove it, or name another folder")
    generate(args.corpus, args.seed, args.policies)
