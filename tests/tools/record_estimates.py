#!/usr/bin/env python3
"""Asks a real kube-apiserver for the estimated cost of each rule in the compiler's estimates.txt, and writes it there.

A line is a cost and a rule, so a new rule needs any word in front of it. The server tells only by what factor a rule
is over its budget, with six decimals if that is below 1.5. So each rule is put in a map, whose `maxProperties`
multiplies its cost and is adjusted until the factor is in that range.
"""

import re
import sys
from pathlib import Path

import yaml
from cluster import ApiServer, Cluster

FOLDER: Path = Path(__file__).resolve().parents[2] / "build-support/src/crd/cost/tests"
BUDGET: int = 10_000_000
FACTOR: re.Pattern[str] = re.compile(r"estimated rule cost exceeds budget by factor of (more than )?([\d.]+)x")


def factor(server: ApiServer, schema: dict, copies: int) -> float:
    """0 within the budget, and infinite over 100 budgets."""
    values = {"type": "object", "maxProperties": copies, "additionalProperties": schema}
    root = {"type": "object", "properties": {"values": values}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}
    spec = {"group": "example.com", "scope": "Cluster", "names": {"plural": "rules", "kind": "Rule"}, "versions": [version]}
    crd = {"metadata": {"name": "rules.example.com"}, "spec": spec}
    reply = server.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All", crd)
    if reply.status == 201:
        return 0
    if not (found := FACTOR.search(reply.body["message"])):
        sys.exit(reply.body["message"])
    return float("inf" if found[1] else found[2])


def cost(server: ApiServer, schema: dict) -> str:
    copies = 20_000
    while not 1 <= (found := factor(server, schema, copies)) < 1.5 or copies <= 10:
        if found == 0 and copies > BUDGET:
            return "0"
        if found > 100 and copies == 1:
            return "over"
        if 0 < found <= 100 and found * BUDGET / copies > 1_000_000:
            sys.exit(f"six decimals cannot tell a cost this high: {schema['x-kubernetes-validations']}")
        copies = copies * 90 if found == 0 else max(1, int(copies * 1.25 / min(found, 100)))
    return str(round(found * BUDGET / copies))


def main() -> None:
    schema = yaml.safe_load((FOLDER / "schema.yaml").read_text())
    file = FOLDER / "estimates.txt"
    rules = [line.split(" ", 1)[1] for line in file.read_text().splitlines()]
    with Cluster() as cluster:
        server = cluster.api_server()
        costs = [cost(server, schema | {"x-kubernetes-validations": [{"rule": rule}]}) for rule in rules]
    file.write_text("".join(f"{found} {rule}\n" for found, rule in zip(costs, rules, strict=True)))


if __name__ == "__main__":
    main()
