#!/usr/bin/env python3
"""Measures the `unguarded-read` warning against what fails when a corpus's objects lose a field.

    guards.py CELADMIT CORPUS... --work DIR [--ask] [--seed N]

Each field of each recorded object is deleted in turn. Every `no such key` that results must come from an expression that
drew a warning or an error, unless filled.txt says that the API server requires or fills that field. With --ask, a real API server
decides this by dry runs and filled.txt is written anew; then, of 30 warnings drawn at random, 24 must have an object or
params that the server admits and on which the policy fails for want of that key.
"""

import argparse
import copy
import json
import random
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import corpus
from cluster import ApiServer, Cluster

FILLED = Path(__file__).with_name("filled.txt")
DRAWN, NEEDED = 30, 24
# A field can be required by another, as a volume is by its mount, so one refusal proves little.
TRIES = 12
TOKEN = re.compile(r"""[rR](?:'[^'\n]*'|"[^"\n]*")|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|(?P<gap>(?:\s|//[^\n]*)+)""")
ERROR = re.compile(r"""expression '(.*?)' resulted in error: (?:composited variable "(\w+)" fails to evaluate: )*"""
                   r"no such key: ([^\s,\]]*)")

Steps = tuple[str | int, ...]


@dataclass(frozen=True)
class Read:
    """A key that was missing, and the expression that read it."""

    policy: str
    field: str
    key: str


@dataclass
class Deletion:
    """A recorded request, less one field of its object. With no steps it is whole."""

    subject: "Subject"
    suite: Path
    name: str
    review: dict
    steps: Steps

    @property
    def whole(self) -> dict:
        return self.review["request"]["object"]

    @property
    def place(self) -> str:
        path = "".join("[]" if isinstance(step, int) else f".{step}" for step in self.steps)
        return f"{self.whole['kind']} {path[1:]}"

    def request(self, obj: dict | None) -> str:
        return json.dumps({**self.review, "request": {**self.review["request"], "object": obj}})


def fields(value: object, above: Steps = ()) -> Iterator[Steps]:
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, part in parts:
        if isinstance(step, str):
            yield (*above, step)
        if step != "fieldsV1":  # opaque to a schema, and larger than the rest of the object
            yield from fields(part, (*above, step))


def without(value: dict | list, steps: Steps) -> dict | list:
    if not steps:
        return value
    rest = copy.copy(value)
    if len(steps) == 1:
        del rest[steps[0]]
    else:
        rest[steps[0]] = without(value[steps[0]], steps[1:])
    return rest


def holds(value: object, steps: Steps) -> bool:
    try:
        for step in steps:
            value = value[step]
    except (LookupError, TypeError):
        return False
    return True


def resource_of(case: dict) -> str:
    return case["review"]["request"]["resource"]["resource"]


class Subject:
    """A corpus's policies: the warnings that they draw, and a binary that reports each of their errors."""

    def __init__(self, celadmit: str, root: Path, work: Path):
        self.root, self.work, self.binary = root, work, work / "admission"
        self.expressions: dict[tuple[str, str], str] = {}
        self.variables: dict[tuple[str, str], str] = {}
        self.resources: dict[str, list[str]] = {}
        recorded = [case for suite in corpus.suites(root, []) for case in corpus.read_cases(suite / "cases.jsonl")]
        self.fullest = {resource_of(case): case for case in sorted(recorded, key=lambda case: len(str(case["manifest"])))}
        objects = corpus.read_objects(root / "policies")
        self.crds = [each for each in objects if each["kind"] == "CustomResourceDefinition"]
        for policy in objects:
            if policy["kind"] == "ValidatingAdmissionPolicy":
                self.expose_errors(policy["metadata"]["name"], policy["spec"])
                rules = policy["spec"]["matchConstraints"]["resourceRules"]
                self.resources[policy["metadata"]["name"]] = [name for rule in rules for name in rule["resources"]]
        corpus.write_objects(work / "policies.yaml", objects)
        subprocess.run([celadmit, "build", work / "policies.yaml", "--kubernetes", "1.34", "--allow", "all", "--debug",
                        "-o", self.binary], check=True)
        lint = subprocess.run([celadmit, "lint", root / "policies", "--kubernetes", "1.34", "--format", "json"],
                              capture_output=True, text=True)
        if lint.returncode > 1:
            sys.exit(lint.stderr)
        found = [json.loads(line) for line in lint.stdout.split("\n") if line.startswith("{")]
        self.warnings = [{**each, "subject": self, "policy": policy_at(Path(each["file"]), each["line"])}
                         for each in found if each["code"] == "unguarded-read"]
        # A read that must fail draws an error in place of the warning.
        self.refused = {(policy_at(Path(each["file"]), each["line"]), each["field"])
                        for each in found if each["severity"] == "error"}

    def expose_errors(self, name: str, spec: dict) -> None:
        """Only warnings list every failure, and one that quotes several lines is dropped."""
        spec["failurePolicy"] = "Fail"
        for section in ("matchConditions", "validations", "auditAnnotations"):
            key = "valueExpression" if section == "auditAnnotations" else "expression"
            for index, entry in enumerate(spec.get(section, [])):
                entry[key] = TOKEN.sub(lambda token: " " if token["gap"] else token[0], entry[key]).strip()
                self.expressions[name, entry[key]] = f"spec.{section}[{index}].{key}"
        for index, variable in enumerate(spec.get("variables", [])):
            self.variables[name, variable["name"]] = f"spec.variables[{index}].expression"

    def failures(self, suite: Path, requests: list[str], state: list[dict] | None = None) -> list[set[Read]]:
        """The missing keys that each request meets, in the suite's cluster unless another state is given."""
        state = state or corpus.read_objects(suite / "cluster.yaml")
        for binding in state:
            if binding["kind"] == "ValidatingAdmissionPolicyBinding":
                binding["spec"]["validationActions"] = ["Warn"]
                binding["spec"].pop("matchResources", None)  # a selector would hide the objects that lost their labels
        corpus.write_objects(self.work / "cluster.yaml", state)
        done = subprocess.run([self.binary, "review", "--cluster", self.work / "cluster.yaml"],
                              input="\n".join(requests) + "\n", capture_output=True, text=True)
        answers = [json.loads(line)["response"] for line in done.stdout.split("\n") if line]
        if len(answers) != len(requests):
            sys.exit(f"{suite}: {len(answers)} answers to {len(requests)} requests: {done.stderr[-300:]}")
        return [{read for text in [*answer.get("warnings", []), answer.get("status", {}).get("message", "")]
                 for read in self.reads(text)} for answer in answers]

    def reads(self, text: str) -> list[Read]:
        if "no such key" not in text:
            return []
        policy, errors = re.search(r"ValidatingAdmissionPolicy '([^']*)'", text)[1], ERROR.findall(text)
        if not errors:
            sys.exit(f"cannot tell which expression failed: {text}")
        return [Read(policy, self.variables[policy, variable] if variable else self.expressions[policy, source], key)
                for source, variable, key in errors]

    def cases(self, suite: Path) -> list[dict]:
        """The suite's cases, and the corpus's fullest one of each kind that its policies match and it lacks."""
        own = corpus.read_cases(suite / "cases.jsonl")
        bound = [each["spec"]["policyName"] for each in corpus.read_objects(suite / "cluster.yaml")
                 if each["kind"] == "ValidatingAdmissionPolicyBinding"]
        lacking = {resource for policy in bound for resource in self.resources[policy]} - set(map(resource_of, own))
        return own + [self.fullest[resource] for resource in sorted(lacking & self.fullest.keys())]

    def deletions(self) -> Iterator[tuple[Deletion, set[Read]]]:
        for suite in corpus.suites(self.root, []):
            batch = [Deletion(self, suite, case["name"], case["review"], steps)
                     for case in self.cases(suite)
                     for steps in [(), *fields(case["review"]["request"]["object"])]]
            requests = [each.request(without(each.whole, each.steps)) for each in batch]
            anyway: set[Read] = set()
            for each, reads in zip(batch, self.failures(suite, requests)):
                yield each, reads - anyway if each.steps else reads
                anyway = anyway if each.steps else reads


def policy_at(file: Path, line: int) -> str:
    """The name of the document that holds this line."""
    text = file.read_text()
    documents = re.split(r"(?m)^---.*$", text)
    index = sum(each.startswith("---") for each in text.split("\n")[:line])
    return corpus.yaml.load(documents[index], corpus.Loader)["metadata"]["name"]


def dry_run(server: ApiServer, deletion: Deletion) -> dict | None:
    """The object as the server would store it, or None if it is refused."""
    whole, sent = deletion.whole, copy.deepcopy(without(deletion.whole, deletion.steps))
    namespace = whole["metadata"].get("namespace")
    if namespace:
        account = {"name": whole.get("spec", {}).get("serviceAccountName", "default")}
        server.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
        server.call("POST", f"/api/v1/namespaces/{namespace}/serviceaccounts", {"metadata": account})
    if whole["kind"] == "Job" and not whole["spec"].get("manualSelector"):
        # These hold the uid of the recorded request, and the server writes them anew.
        labels = ("spec", "template", "metadata", "labels")
        for steps in (("spec", "selector"), (*labels, "controller-uid"), (*labels, "batch.kubernetes.io/controller-uid")):
            sent = without(sent, steps) if holds(sent, steps) else sent
    if whole["kind"] == "Service" and whole["spec"].get("clusterIP") != "None":
        # A dry run is given an address that no request may ask for.
        for steps in (("spec", "clusterIP"), ("spec", "clusterIPs")):
            sent = without(sent, steps) if holds(sent, steps) else sent
    if whole["kind"] == "Service" and deletion.steps == ("spec", "ports") and whole["spec"]["type"] == "ClusterIP":
        sent["spec"]["clusterIP"] = "None"  # a headless Service needs no ports
    reply = server.call("POST", server.path(whole) + "?dryRun=All", sent)
    if reply.status >= 500:
        sys.exit(f"{deletion.name}: {reply.body.get('message')}")
    return reply.body if reply.status < 300 else None


def spread(deletions: list[Deletion]) -> list[Deletion]:
    return random.Random(0).sample(deletions, min(TRIES, len(deletions)))


def is_filled(server: ApiServer, deletions: list[Deletion]) -> bool:
    """Whether the server refuses or mends each of these objects, and for the deletion alone."""
    sound = [each for each in spread(deletions) if dry_run(server, Deletion(**{**vars(each), "steps": ()}))]
    stored = [(dry_run(server, each), each.steps) for each in sound]
    return bool(stored) and all(steps and (obj is None or holds(obj, steps)) for obj, steps in stored)


def names(warning: dict, read: Read) -> bool:
    """Whether the warning is about this read."""
    quoted = re.search(r"`([^`]*)`", warning["message"])[1]
    is_last = quoted.rstrip("'\"]").endswith(tuple(mark + read.key for mark in ".'\""))
    return (read.policy, read.field) == (warning["policy"], warning["field"]) and is_last


def object_witness(server: ApiServer, warning: dict, failed: dict[Read, list[Deletion]]) -> str | None:
    """An object that the server admits, and on which the read that the warning names fails."""
    for read in (read for read in failed if names(warning, read)):
        for each in spread([each for each in failed[read] if each.whole["kind"] in warning["kinds"] or not warning["kinds"]]):
            stored = dry_run(server, each)
            if stored and read in each.subject.failures(each.suite, [each.request(stored)])[0]:
                return f"{each.name!r} without {each.place}"
    return None


def params_witness(server: ApiServer, warning: dict) -> str | None:
    """Likewise, but params that the server admits, beside the recorded objects."""
    subject = warning["subject"]
    for suite in corpus.suites(subject.root, []):
        if warning["policy"] not in (suite / "cluster.yaml").read_text():
            continue
        state = corpus.read_objects(suite / "cluster.yaml")
        requests = [json.dumps(case["review"]) for case in subject.cases(suite)]
        for index, params in enumerate(state):
            for steps in fields(params) if params["kind"] != "ValidatingAdmissionPolicyBinding" else ():
                read = Read(warning["policy"], warning["field"], steps[-1])
                if not names(warning, read):
                    continue
                reply = server.call("POST", server.path(params) + "?dryRun=All", without(params, steps))
                changed = [*state[:index], reply.body, *state[index + 1:]]
                if reply.status < 300 and any(read in reads for reads in subject.failures(suite, requests, changed)):
                    return f"params without {'.'.join(map(str, steps))}"
    return None


def draw(server: ApiServer, warnings: list[dict], failed: dict[Read, list[Deletion]], seed: int) -> bool:
    drawn, shown = random.Random(seed).sample(warnings, min(DRAWN, len(warnings))), 0
    for warning in drawn:
        found = object_witness(server, warning, failed) or params_witness(server, warning)
        shown += found is not None
        proof = f"fails on {found}" if found else "NO INPUT FOUND"
        print(f"{warning['policy']} {warning['field']}: {warning['message']}\n    {proof}")
    print(f"{shown} of {len(drawn)} warnings, drawn from {len(warnings)}, have an admitted input that fails")
    return bool(drawn) and shown * DRAWN >= NEEDED * len(drawn)


def main(args: argparse.Namespace) -> bool:
    subjects = [Subject(args.celadmit, root, args.work / root.name) for root in args.corpora]
    warnings = [warning for subject in subjects for warning in subject.warnings]
    warned = {(warning["policy"], warning["field"]) for warning in warnings}.union(*(each.refused for each in subjects))
    failed: dict[Read, list[Deletion]] = defaultdict(list)
    unwarned: dict[str, list[tuple[Deletion, Read]]] = defaultdict(list)
    tried = 0
    for deletion, reads in (result for subject in subjects for result in subject.deletions()):
        tried += 1
        for read in sorted(reads, key=repr):
            failed[read].append(deletion)
            if (read.policy, read.field) not in warned:
                unwarned[deletion.place].append((deletion, read))

    precise = True
    if args.ask:
        with Cluster() as cluster:
            server = cluster.api_server()
            for crd in (crd for subject in subjects for crd in subject.crds):
                server.create(crd)
            # Every place that fails is asked about, so that the list does not depend on today's warnings.
            places: dict[str, list[Deletion]] = defaultdict(list)
            for deletion in (each for deletions in failed.values() for each in deletions):
                places[deletion.place].append(deletion)
            rows = sorted(place for place, deletions in places.items() if is_filled(server, deletions))
            FILLED.write_text("# Fields that kube-apiserver required or filled. Written by guards.py --ask.\n"
                              + "".join(f"{row}\n" for row in rows))
            precise = draw(server, warnings, failed, args.seed)

    filled = set(FILLED.read_text().split("\n"))
    missed: dict[Read, set[str]] = defaultdict(set)
    for place in unwarned.keys() - filled:
        for _, read in unwarned[place]:
            missed[read].add(place)
    for read in sorted(missed, key=repr):
        print(f"MISSED {read.policy} {read.field}: no such key: {read.key}, without {', '.join(sorted(missed[read])[:3])}")
    errors = sum(each.place not in filled for deletions in failed.values() for each in deletions)
    print(f"{tried} objects met {sum(map(len, failed.values()))} missing keys, {errors} of them where the server would admit that; "
          f"{len(missed)} such reads drew no diagnostic")
    return precise and bool(failed) and not missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("celadmit")
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--ask", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    sys.exit(not main(parser.parse_args()))
