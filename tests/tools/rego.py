#!/usr/bin/env python3
"""Records OPA's answers to the cases in tests/rego/cases, whose format tests/rego/README.md describes."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CRATE: Path = Path(__file__).resolve().parent.parent / "rego"
WORLD: dict[str, Any] = json.loads((CRATE / "world.json").read_text())
MARK: str = "‹"
FRAMES: dict[str, dict[str, str]] = {
    "v0": {"=": "r := %s", "?": "r[x] { %s }", "print": 'violation[{"msg": sprintf("%v", [[r]])}] { true }'},
    "v1": {"=": "r := %s", "?": "r contains x if { %s }", "print": 'violation contains {"msg": sprintf("%v", [[r]])}'},
}


@dataclass
class Case:
    place: str
    syntax: str
    sign: str
    modules: list[str]
    parameters: Any
    refusal: str
    answers: list[Any] = field(default_factory=list)
    opa_refusal: str = ""

    def requests(self) -> int:
        return len(WORLD["requests"]) if self.sign == "@" else 1

    def is_alone(self) -> bool:
        """Whether it cannot share a run of OPA with others, under another package's name."""
        return len(self.modules) > 1 or self.sign in "!~" or bool(re.search(r"\bdata\b(?!\.inventory)", self.modules[0]))


def read_case(place: str, syntax: str, sign: str, text: str) -> Case:
    refusal: str = ""
    if sign in "!~":
        refusal, text = text.split(" :: ", 1)
    given: re.Match[str] | None = re.search(r"# parameters: (.*)", text)
    text = FRAMES[syntax].get(sign, "%s") % text
    own, *libs = re.split(r"^(?=package )", text + "\n", flags=re.M)
    for alias, key in [("new", "object"), ("old", "oldObject")]:
        own = (f"import input.review.{key} as {alias}\n" if re.search(rf"(?<![\w.]){alias}[.,)}}\n]", own) else "") + own
    own += "dyn(x) := x\n" if "dyn(" in own else ""
    own += "" if sign == "@" else FRAMES[syntax]["print"] + "\n"
    return Case(place, syntax, sign, ["package p\n" + own, *libs], json.loads(given[1]) if given else {}, refusal)


def read_cases(path: Path) -> list[Case]:
    syntax: str = "v0" if path.stem.endswith("v0") else "v1"
    source: str = path.read_text()
    cases: list[Case] = []
    for found in re.finditer(r"^([^#\s]) (.*(?:\n+  .*)*)", source, re.M):
        line: int = source.count("\n", 0, found.start()) + 1
        cases.append(read_case(f"{path.name}:{line}", syntax, found[1], found[2].replace("\n  ", "\n")))
    return cases


def data() -> dict[str, Any]:
    """The inventory as Gatekeeper lays it out, and each request as it shows it."""
    inventory: dict[str, Any] = {}
    for item in WORLD["inventory"]:
        namespace: str | None = item["metadata"].get("namespace")
        at: dict[str, Any] = inventory
        for key in [*(["namespace", namespace] if namespace else ["cluster"]), item["apiVersion"], item["kind"]]:
            at = at.setdefault(key, {})
        at[item["metadata"]["name"]] = item
    return {"inventory": inventory, "reviews": WORLD["requests"]}


def run_opa(conftest: str, cases: list[Case]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as name:
        folder: Path = Path(name)
        (folder / "policy").mkdir()
        main: str = "package main\nimport rego.v1\n"
        for number, case in enumerate(cases):
            package: str = "p" if case.is_alone() else f"p{number}"
            for position, module in enumerate(case.modules):
                text: str = module.replace("package p\n", f"package {package}\n", 1).replace(MARK, "")
                (folder / f"policy/case{number}_{position}.rego").write_text(text)
            main += f"""deny contains json.marshal([{number}, at, messages]) if {{
                some at in numbers.range(0, {case.requests() - 1})
                given := {{"review": data.reviews[at], "parameters": {json.dumps(case.parameters)}}}
                messages := {{found.msg | data.{package}.violation[found]}} with input as given
            }}\n"""
        (folder / "policy/main.rego").write_text(main)
        (folder / "data.json").write_text(json.dumps(data()))
        (folder / "input.json").write_text("{}")
        options: list[str] = ["--rego-version", cases[0].syntax, "--data", "data.json", "--no-fail", "--output", "json"]
        return subprocess.run([conftest, "test", *options, "input.json"], cwd=folder, capture_output=True, text=True)


def answer(conftest: str, cases: list[Case]) -> None:
    """One error ends a whole run, so the cases that it names are asked alone and the others again."""
    if not cases:
        return
    done: subprocess.CompletedProcess[str] = run_opa(conftest, cases)
    if done.returncode == 0:
        for number, _, messages in sorted(json.loads(each["msg"]) for each in json.loads(done.stdout)[0]["failures"]):
            cases[number].answers.append(sorted(messages))
    elif len(cases) > 1:
        named: set[int] = {int(number) for number in re.findall(r"case(\d+)_\d+\.rego", done.stderr)} or {0}
        for number in named:
            answer(conftest, [cases[number]])
        answer(conftest, [case for number, case in enumerate(cases) if number not in named])
    elif re.search(r"eval_conflict_error", done.stderr):
        cases[0].answers = ["conflict"]
    else:
        cases[0].opa_refusal = done.stderr.strip()


def record(conftest: str, path: Path) -> tuple[str, list[str]]:
    """The recording of one file, and what is wrong with its cases."""
    cases: list[Case] = read_cases(path)
    answer(conftest, [case for case in cases if not case.is_alone()])
    for case in filter(Case.is_alone, cases):
        answer(conftest, [case])
    lines: list[str] = []
    faults: list[str] = []
    for case in cases:
        is_refused: bool = bool(re.search(r"rego_\w+_error", case.opa_refusal))
        if is_refused != (case.sign == "!") or (case.opa_refusal and not is_refused):
            faults.append(f"{case.place}: {case.opa_refusal or 'OPA accepts it'}")
            continue
        outcome: dict[str, Any] = {"refusal": case.refusal} if case.refusal else {"answers": case.answers}
        given: dict[str, Any] = {"place": case.place, "syntax": case.syntax, "modules": case.modules}
        lines.append(json.dumps({**given, "parameters": case.parameters, **outcome}, ensure_ascii=False) + "\n")
    return "".join(lines), faults


def main() -> int:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files of cases; by default all")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a recording is stale")
    arguments: argparse.Namespace = parser.parse_args()
    conftest: str = os.path.join(os.environ.get("KUBEBUILDER_ASSETS", ""), "conftest")
    faults: list[str] = []
    for path in arguments.files or sorted((CRATE / "cases").glob("*.txt")):
        text, found = record(conftest, path)
        faults += found
        recorded: Path = CRATE / "recorded" / f"{path.stem}.jsonl"
        if not arguments.check:
            recorded.write_text(text)
        elif not recorded.exists() or recorded.read_text() != text:
            faults.append(f"{recorded} is stale: run tests/tools/rego.py")
    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
