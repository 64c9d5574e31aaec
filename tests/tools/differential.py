#!/usr/bin/env python3
"""Compares celadmit with a real API server on random expressions.

`run` generates and records a corpus, builds its policies, replays its cases and checks its refusals. What differs is printed and
written to failures.jsonl. `extract` copies chosen cases, with their policies, into a suite of another corpus.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus
import generate
import replay

TOOLS: Path = Path(__file__).resolve().parent
SHOWN: int = 15


def celadmit(args: argparse.Namespace, *words: object, capture: bool = False) -> subprocess.CompletedProcess:
    version: list[str] = ["--kubernetes", args.kubernetes] if args.kubernetes else []
    return subprocess.run([args.celadmit, *map(str, words), "--allow", "all", *version], capture_output=capture, text=True)


def build_celadmit() -> str:
    built: str = subprocess.run(["cargo", "build", "--quiet", "--bin", "celadmit", "--message-format=json-render-diagnostics"],
                                cwd=TOOLS.parent.parent, check=True, stdout=subprocess.PIPE, text=True).stdout
    return next(line["executable"] for line in map(json.loads, built.splitlines()) if line.get("executable"))


def lint(args: argparse.Namespace, objects: list[dict]) -> subprocess.CompletedProcess:
    with tempfile.TemporaryDirectory() as folder:
        corpus.write_objects(Path(folder) / "policy.yaml", [generate.CRD, *objects])
        return celadmit(args, "lint", Path(folder) / "policy.yaml", capture=True)


def wrongly_refused(args: argparse.Namespace, policies: list[dict]) -> dict[str, str]:
    """Why each policy that does not compile does not, so that one of them cannot hide the answers of the rest."""
    done: subprocess.CompletedProcess = lint(args, policies)
    if done.returncode == 0:
        return {}
    if len(policies) <= 1:
        return {policy["metadata"]["name"]: done.stdout + done.stderr for policy in policies}
    half: int = len(policies) // 2
    return wrongly_refused(args, policies[:half]) | wrongly_refused(args, policies[half:])


def replay_suites(args: argparse.Namespace, suites: list[Path]) -> tuple[int, list[dict]]:
    """The number of cases, and those that differ. A case whose policy does not compile differs."""
    policies: dict[str, dict] = {policy["metadata"]["name"]: policy for suite in suites
                                 for policy in corpus.read_objects(args.corpus / f"policies/{suite.name}.yaml")}
    broken: dict[str, str] = wrongly_refused(args, list(policies.values()))
    print(f"policies: {len(policies) - len(broken)} compile, {len(broken)} do not", flush=True)
    total: int = 0
    failures: list[dict] = []
    with tempfile.TemporaryDirectory() as name:
        folder: Path = Path(name)
        binary: Path = args.corpus / "admission"
        corpus.write_objects(folder / "policies.yaml", [generate.CRD, *(policies[key] for key in policies if key not in broken)])
        if celadmit(args, "build", folder / "policies.yaml", "--output", binary, "--debug").returncode:
            sys.exit("celadmit build failed")
        for suite in suites:
            cases: list[dict] = corpus.read_cases(suite / "cases.jsonl")
            corpus.write_cases(folder / "cases.jsonl", [case for case in cases if policy_of(case) not in broken])
            corpus.write_objects(folder / "cluster.yaml", [binding for binding in corpus.read_objects(suite / "cluster.yaml")
                                                           if binding["spec"]["policyName"] not in broken])
            options = argparse.Namespace(binary=str(binary.resolve()), corpus=args.corpus, manifests=False)
            results: dict[str, str | None] = dict(replay.run_suite(options, folder))
            total += len(cases)
            failures += [describe(case, policies[policy_of(case)], why) for case in cases
                         if (why := broken.get(policy_of(case)) or results[case["name"]])]
    return total, failures


def policy_of(case: dict) -> str:
    return case["manifest"]["metadata"]["name"]


def describe(case: dict, policy: dict, why: str) -> dict:
    return {"name": case["name"], "why": why,
            "policy": {key: value for key, value in policy["spec"].items() if key != "matchConstraints"},
            "spec": {key: value for key, value in case["manifest"]["spec"].items() if key not in generate.burning(0)},
            "expect": case["expect"]}


def run(args: argparse.Namespace) -> bool:
    if not args.recorded:
        if args.corpus.exists():
            sys.exit(f"{args.corpus} exists: pass --recorded to use it, or name another folder")
        generate.generate(args.corpus, args.seed, args.policies)
        subprocess.run([sys.executable, TOOLS / "record.py", args.corpus], check=True)
    suites: list[Path] = corpus.suites(args.corpus, args.suite)
    if not suites or any("expect" not in case for suite in suites for case in corpus.read_cases(suite / "cases.jsonl")):
        sys.exit(f"{args.corpus} has no such suite, or one that is not recorded")
    args.celadmit = args.celadmit or build_celadmit()
    total, failures = replay_suites(args, suites)
    file: Path = args.corpus / "refused.jsonl"
    refusals: list[dict] = corpus.read_cases(file) if file.exists() else []
    missed: list[dict] = [{"name": line["name"], "why": f"lint exits with {status}, but the server says: {line['message']}"}
                          for line in refusals if (status := lint(args, [line["object"]]).returncode) != 1]
    corpus.write_cases(args.corpus / "failures.jsonl", missed + failures)
    for failure in (missed + failures)[:SHOWN]:
        print(f"FAIL {failure['name']}\n     {failure['why']}")
    print(f"cases: {total - len(failures)} passed, {len(failures)} failed")
    print(f"refusals: {len(refusals) - len(missed)} passed, {len(missed)} failed")
    return not missed and not failures


def extract(args: argparse.Namespace) -> bool:
    """Adds to the suite if it exists. A policy's name stands for all its cases."""
    wanted: set[str] = set(args.names)
    cases: list[dict] = [case for suite in corpus.suites(args.corpus, []) for case in corpus.read_cases(suite / "cases.jsonl")
                         if wanted & {case["name"], policy_of(case)}]
    refusals: list[dict] = [line for line in corpus.read_cases(args.corpus / "refused.jsonl") if line["name"] in wanted]
    if unknown := wanted - {line["name"] for line in cases + refusals} - set(map(policy_of, cases)):
        sys.exit(f"{args.corpus} has no {', '.join(sorted(unknown))}")
    if refusals:
        merge(args.target / "refused.jsonl", refusals)
    if cases:
        names: list[str] = sorted(set(map(policy_of, merge(args.target / f"suites/{args.suite}/cases.jsonl", cases))))
        file: Path = args.target / f"policies/{args.suite}.yaml"
        known: dict[str, dict] = {obj["metadata"]["name"]: obj
                                  for obj in corpus.read_objects(file) + corpus.read_objects(args.corpus / "policies")}
        corpus.write_objects(file, [known[name] for name in names])
        corpus.write_objects(args.target / "policies/samples-crd.yaml", [generate.CRD])
        corpus.write_objects(args.target / f"suites/{args.suite}/cluster.yaml", [generate.binding(name) for name in names])
    print(f"{len(cases)} cases and {len(refusals)} refusals copied to {args.target}")
    return True


def merge(file: Path, lines: list[dict]) -> list[dict]:
    merged: list[dict] = list({line["name"]: line for line in (corpus.read_cases(file) if file.exists() else []) + lines}.values())
    corpus.write_cases(file, merged)
    return merged


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("run", help="generate, record, build, replay and check the refusals")
    command.add_argument("corpus", type=Path)
    command.add_argument("--recorded", action="store_true", help="use the corpus as it is; needs no API server")
    command.add_argument("--seed", type=int, default=1)
    command.add_argument("--policies", type=int, default=800)
    command.add_argument("--suite", action="append", default=[], help="build and replay only this suite (repeatable)")
    command.add_argument("--kubernetes", metavar="1.N", help="the API server's version, if it is not celadmit's default")
    command.add_argument("--celadmit", type=os.path.abspath, help="the command to test; by default this checkout's is built")
    command.set_defaults(action=run)
    command = commands.add_parser("extract", help="keep cases as a regression suite")
    command.add_argument("corpus", type=Path)
    command.add_argument("target", type=Path)
    command.add_argument("suite")
    command.add_argument("names", nargs="+", help="names of cases, policies or refusals")
    command.set_defaults(action=extract)
    arguments = parser.parse_args()
    sys.exit(0 if arguments.action(arguments) else 1)
