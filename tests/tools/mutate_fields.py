#!/usr/bin/env python3
"""Changes one field of the corpora's valid manifests, and compares `celadmit check` with a real API server's dry run.

    mutate_fields.py CELADMIT CORPORA [--seed N] [--cases N] [--kind KIND]... [--work FOLDER [--recorded]]

It exits with 1 if celadmit refuses what the server accepts: a changed manifest, a manifest of any corpus as it is, or an
unchanged manifest whose old object is what the server stored. It also lists celadmit's causes that the server does not give,
and counts the server's refusals that celadmit catches.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from http.client import RemoteDisconnected
from pathlib import Path
from random import Random

import corpus  # type: ignore[import-not-found]
from cluster import ApiServer, Cluster  # type: ignore[import-not-found]
from field_changes import Changer, Json  # type: ignore[import-not-found]

Causes = set[tuple[str, str]]

SOURCES = ["fields", "manifests", "bench", "kubescape", "kyverno"]
NOT_FROM_A_SERVER = ["gatekeeper", "mutation"]  # OPA answered, or the server validated a mutated object
# The kinds with rules of their own. Storing one of these does not change how the server answers other requests.
COVERED = {"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "PersistentVolumeClaim", "Service", "Ingress",
           "ConfigMap", "Secret", "HorizontalPodAutoscaler", "PodDisruptionBudget", "NetworkPolicy", "Role", "ClusterRole", "RoleBinding",
           "ClusterRoleBinding"}
CHANGES_OF_A_MANIFEST = 5
SHOWN = 15


def cases_of(root: Path) -> Iterator[Json]:
    """The creates and updates of a corpus."""
    for suite in corpus.suites(root, []):
        for case in corpus.read_cases(suite / "cases.jsonl"):
            if "manifest" not in case or "subresource" in case or case.get("operation", "CREATE") not in ("CREATE", "UPDATE"):
                continue
            if case.get("old", case["manifest"])["apiVersion"] == case["manifest"]["apiVersion"]:  # `check` does not convert
                yield case | {"name": f"{root.name}/{suite.name}: {case['name']}"}


def passed_validation(case: Json) -> bool:
    """The server validates an object before it sends a review."""
    return "review" in case or case["expect"]["allowed"]


def with_metadata(manifest: Json, **fields: str) -> Json:
    return manifest | {"metadata": (manifest.get("metadata") or {}) | fields}


def in_default_namespace(manifest: Json) -> Json:
    return manifest | {"metadata": {key: value for key, value in (manifest.get("metadata") or {}).items() if key != "namespace"}}


def ask(server: ApiServer, manifest: Json, stored: Json | None = None) -> Json | None:
    """A dry run's answer in the shape of `expect`, or None if the request failed outside validation."""
    if stored:
        method, path = "PUT", server.path(stored, named=True)
        manifest = with_metadata(manifest, resourceVersion=stored["metadata"]["resourceVersion"])
    else:
        method, path = "POST", server.path(in_default_namespace(manifest))
    try:
        reply = server.call(method, f"{path}?dryRun=All&fieldValidation=Ignore", manifest)
    except RemoteDisconnected:  # the server hangs up where an object makes its handler panic
        return None
    causes = reply.body.get("details", {}).get("causes")
    if reply.status == 422 and causes:
        return {"allowed": False, "code": 422, "reason": reply.body["reason"], "message": reply.body["message"], "causes": causes}
    return {"allowed": True} if reply.status < 300 else None


def changed_cases(server: ApiServer, changer: Changer, valid: dict[str, list[Json]], reapplied: list[Json]) -> Iterator[Json]:
    """Endless cases, a third of them updates. Each manifest that is stored for them is also added to `reapplied`."""
    random, kinds = changer.random, sorted(valid)
    weights = [min(len(valid[kind]), 150) ** 0.5 if kind in COVERED else 0.5 for kind in kinds]
    for number in range(sys.maxsize):
        kind = random.choices(kinds, weights)[0]
        manifest, stored, update = random.choice(valid[kind]), None, {}
        if kind in COVERED and random.random() < 0.4:
            manifest = with_metadata(manifest, name=f"old-{number}")
            reply = server.call("POST", server.path(manifest), manifest)
            if reply.status >= 300:
                continue
            stored = reply.body
            stored["metadata"].pop("managedFields", None)
            reapplied.append({"name": f"{kind} old-{number}", "manifest": manifest, "old": stored, "expect": {"allowed": True}})
            # As `kubectl edit` does, or `kubectl replace`, which the server refuses where it generated fields.
            edits = random.random() < 0.4 or ask(server, manifest, stored) != {"allowed": True}
            manifest = stored if edits else manifest
            update = {"old": random.choice([manifest, stored])}
        for _ in range(CHANGES_OF_A_MANIFEST):
            changed, change = changer.change(manifest, keep_name=bool(stored))
            if changed != manifest and (expect := ask(server, changed, stored)):
                yield {"name": f"{kind} {number}{', updated' if stored else ''}: {change}", "manifest": changed, **update, "expect": expect}
        if stored and kind == "Service":
            server.delete(stored)  # frees its address and node ports


def record(args: argparse.Namespace) -> dict[str, list[Json]]:
    """The suites `changed`, `unchanged` and `reapplied`."""
    corpora = {root.name: list(cases_of(root)) for root in sorted(args.corpora.iterdir())}
    sources = [case for name in SOURCES for case in corpora[name]]
    suites: dict[str, list[Json]] = {"changed": [], "unchanged": [], "reapplied": []}
    with Cluster() as cluster:
        server = cluster.api_server()
        for account in {"default", *re.findall(r'"serviceAccount(?:Name)?": "([^"]+)"', json.dumps([case["manifest"] for case in sources]))}:
            server.call("POST", "/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": account}})
        for name, cases in corpora.items():
            for case in cases:
                if name in NOT_FROM_A_SERVER:
                    case.pop("old", None)
                    manifest = in_default_namespace(case["manifest"])
                    accepted = "apiVersion" in manifest and server.resource(manifest) and ask(server, manifest) == {"allowed": True}
                else:
                    accepted = passed_validation(case)
                if accepted:
                    suites["unchanged"].append({key: case[key] for key in ("name", "manifest", "old") if key in case} | {"expect": {"allowed": True}})
        changer = Changer(server, Random(args.seed), [case["manifest"] for case in sources])
        valid = defaultdict(list)
        for manifest in (case["manifest"] for case in sources if passed_validation(case)):
            if changer.knows(manifest) and server.resource(manifest) and (not args.kind or manifest["kind"] in args.kind):
                valid[manifest["kind"]].append(in_default_namespace(manifest))
        if not valid:
            sys.exit("the corpora have no valid manifest of these kinds")
        endless = changed_cases(server, changer, valid, suites["reapplied"])
        suites["changed"] = [next(endless) for _ in range(args.cases)]
    return suites


def batches(cases: list[Json]) -> list[list[Json]]:
    """`check` finds an old object by its name, so cases that share a name but not an old object are run apart."""
    olds: dict[tuple[str, str], list[Json | None]] = defaultdict(list)
    found = defaultdict(list)
    for case in cases:
        known = olds[case["manifest"]["kind"], (case["manifest"].get("metadata") or {}).get("name", "")]
        if case.get("old") not in known:
            known.append(case.get("old"))
        found[known.index(case.get("old"))].append(case)
    return list(found.values())


def causes_of(status: Json) -> Causes:
    return {(cause.get("field", ""), cause["reason"]) for cause in status.get("causes") or []}


def check(celadmit: str, cases: list[Json]) -> Iterator[tuple[Json, Causes]]:
    """Each case with the causes for which celadmit refuses it. One that it cannot read has the cause `unread`."""
    for batch in batches(cases):
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            olds = dict.fromkeys(json.dumps(case["old"]) + "\n" for case in batch if "old" in case)
            file.writelines(olds)
            file.flush()
            command = [celadmit, "check", "--format", "json", "--isolated", "--kubernetes", "1.34", "--pod-security", "privileged"]
            done = subprocess.run([*command, *(["--old", file.name] if olds else []), "-"], capture_output=True, encoding="utf-8",
                                  input="".join(json.dumps(case["manifest"]) + "\n" for case in batch), timeout=600, check=False)
        answers = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
        if len(answers) != len(batch):
            sys.exit(f"{len(answers)} answers to {len(batch)} manifests, exit {done.returncode}: {done.stderr[-500:]}")
        for case, answer in zip(batch, answers, strict=True):
            if response := answer.get("response"):
                yield case, causes_of((response.get("status") or {}).get("details") or {})
            else:
                yield case, {(json.dumps(answer.get("errors")), "unread")}


def show(title: str, lines: list[str]) -> None:
    print(f"{title}: {len(lines)}")
    for line in lines[:SHOWN]:
        print(f"    {line:.400}")


def compare(celadmit: str, suites: dict[str, list[Json]]) -> bool:
    """Prints how celadmit's answers differ from the recorded ones, and returns whether it refuses nothing valid."""
    results = {name: list(check(celadmit, cases)) for name, cases in suites.items()}
    refused = [(case, ours, causes_of(case["expect"])) for case, ours in results["changed"] if not case["expect"]["allowed"]]
    missed = Counter(re.sub(r"\[.*?\]", "[]", re.sub(r"^.*template\.", "", min(theirs)[0])) for _, ours, theirs in refused if not ours)
    false = [f"{name}: {case['name']}: {sorted(ours)}" for name in results for case, ours in results[name] if ours and case["expect"]["allowed"]]
    show("fields whose faults are missed", [f"{count:4} {field}" for field, count in missed.most_common()])
    show("refusals with a cause that the server does not give",
         [f"{case['name']}: {sorted(ours - theirs)}, not {sorted(theirs - ours)}" for case, ours, theirs in refused if ours - theirs])
    show("false refusals", false)
    print(", ".join(f"{len(cases)} {name}" for name, cases in suites.items()), "manifests")
    print(f"of the server's {len(refused)} refusals, {len(refused) - missed.total()} are caught,",
          f"{sum(ours == theirs for _, ours, theirs in refused)} with the same fields and reasons")
    return not false


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("celadmit")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--kind", action="append", help="change only manifests of this kind (repeatable)")
    parser.add_argument("--work", type=Path, help="keep the cases and the server's answers here, as a corpus")
    parser.add_argument("--recorded", action="store_true", help="compare with the answers in --work, and start no server")
    args = parser.parse_args()
    if args.recorded:
        suites = {suite.name: corpus.read_cases(suite / "cases.jsonl") for suite in corpus.suites(args.work, [])} if args.work else {}
        if "changed" not in suites:
            parser.error("--recorded needs the --work folder of an earlier run")
    else:
        suites = record(args)
        for name, cases in suites.items() if args.work else ():
            corpus.write_cases(args.work / "suites" / name / "cases.jsonl", cases)
    return 0 if compare(args.celadmit, suites) else 1


if __name__ == "__main__":
    sys.exit(main())
