#!/usr/bin/env python3
"""Compares `check` with the recorded answers of a validation corpus.

    replay_validation.py [--fields] [--direct] BINARY CORPUS [SUITE...]

BINARY has the CRDs of CORPUS/policies, if there are any, compiled in. Causes are compared in any order,
and the status's message only where there is one cause. A case fails if a rule was not evaluated.
--fields compares no wording: only `allowed`, `code`, `reason` and the set of each cause's field and reason.

With --direct, BINARY is the `celadmit` command, and is given those CRDs. It runs with an empty PATH and HOME.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import corpus  # type: ignore[import-not-found]

Json = dict[str, Any]

SHOWN = 15
# The cases of each corpus that must differ, as `SUITE: CASE`. docs/validation.md gives the reasons.
KNOWN_DIFFERENCES: dict[str, set[str]] = {"crd": {"self: setUnionTwiceOnSelf: [1, 2]"}}


def stream(objects: list[Json]) -> str:
    return "\n---\n".join(map(json.dumps, objects)) + "\n"


def causes(status: Json, fields: bool) -> list[tuple[str, ...]]:
    found = [tuple(str(c.get(key, "")) for key in ("field", "reason", "message")) for c in status.get("causes") or []]
    return sorted({cause[:2] for cause in found} if fields else found)


def difference(expect: Json, answer: Json, fields: bool) -> str | None:
    response = answer.get("response") or {}
    status = response.get("status") or {}
    if "notEvaluated" in answer:
        return f"{answer['notEvaluated']['message']:.600}"
    if response.get("allowed") is not expect["allowed"]:
        return (f"allowed: want {expect['allowed']} {expect.get('message', ''):.400}\n"
                f"     got {response.get('allowed')} {status.get('message') or answer.get('errors') or ''!s:.400}")
    if expect["allowed"]:
        return None
    want, got = causes(expect, fields), causes(status.get("details") or {}, fields)
    if want != got:
        missing = [cause for cause in want if want.count(cause) > got.count(cause)]
        extra = [cause for cause in got if got.count(cause) > want.count(cause)]
        return f"causes: missing {missing!r:.600}\n     extra {extra!r:.600}"
    keys = ["code", "reason", *(["message"] if len(want) == 1 and not fields else [])]
    return next((f"{key}: want {expect[key]!r:.400}, got {status.get(key)!r:.400}"
                 for key in keys if status.get(key) != expect[key]), None)


def direct_options(root: Path, suite: Path) -> list[str]:
    """Leaves out the other suites' CRDs where a suite has a file of its own."""
    paths = [path for path in (root / "policies" / f"{suite.name}.yaml", root / "policies") if path.exists()]
    return ["--kubernetes", "1.34", *(f"--policies={path}" for path in paths[:1])]


def run_suite(args: argparse.Namespace, suite: Path) -> list[tuple[str, str | None]]:
    """Each case's name, and why it fails if it does."""
    cases = corpus.read_cases(suite / "cases.jsonl")
    names = [f"{suite.name}: {case['name']}" for case in cases]
    with tempfile.TemporaryDirectory() as folder:
        olds = Path(folder, "old.yaml")
        olds.write_text(stream([case["old"] for case in cases if "old" in case]))
        command = [args.binary, "check", "--format", "json", "--isolated", "--old", str(olds), "-"]
        command += direct_options(args.corpus, suite) if args.direct else []
        try:
            done = subprocess.run(command, input=stream([case["manifest"] for case in cases]), check=False,
                                  capture_output=True, encoding="utf-8", timeout=300,
                                  env={"PATH": folder, "HOME": folder} if args.direct else None)
        except subprocess.TimeoutExpired as timeout:
            return [(name, str(timeout)) for name in names]
    answers = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
    responses = [answer.get("response") for answer in answers]
    status = 2 if not all(responses) else int(not all(response.get("allowed") for response in responses))
    if len(answers) != len(cases) or done.returncode != status:
        why = f"{len(answers)} answers to {len(cases)} manifests, exit {done.returncode}: {done.stderr[-300:]}"
        return [(name, why) for name in names]
    return [(name, difference(case["expect"], answer, args.fields))
            for name, case, answer in zip(names, cases, answers, strict=True)]


def main(args: argparse.Namespace) -> int:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        suites = pool.map(lambda suite: run_suite(args, suite), corpus.suites(args.corpus, args.suites))
        results = [result for suite in suites for result in suite]
    known = KNOWN_DIFFERENCES.get(args.corpus.resolve().name, set())
    differing = [name for name, why in results if why and name in known]
    failures = [(name, why or "is listed as a known difference, but agrees")
                for name, why in results if bool(why) != (name in known)]
    for name, why in failures[:SHOWN]:
        print(f"FAIL {name}\n     {why}")
    passed = len(results) - len(failures) - len(differing)
    print(f"{passed} passed, {len(failures)} failed" + (f", {len(differing)} known to differ" if differing else ""))
    return 1 if failures or not results else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fields", action="store_true")
    parser.add_argument("--direct", action="store_true")
    parser.add_argument("binary")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("suites", nargs="*")
    sys.exit(main(parser.parse_args()))
