"""Takes the measurements. Each section returns its figures, or nothing if it cannot run."""

import copy
import json
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import yaml

from . import cold, command, custom_resources, gatekeeper, joins, mutation, pods, process, rebuild, server

BENCH: Path = Path(__file__).resolve().parents[1]
# Apart from `cargo bench`, whose features differ.
TARGET: Path = BENCH / "target/run"
CORPUS: Path | None = Path(os.environ["CELADMIT_CORPUS"]).resolve() if os.environ.get("CELADMIT_CORPUS") else None
POLICIES: Path = CORPUS / "kubescape/policies" if CORPUS else BENCH.parent / "examples/admission-binary/policies"
POLICY: str = "ValidatingAdmissionPolicy"
STRING_OR_FIELD: re.Pattern = re.compile(
    r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|\bvariables\.\w+)|\.\??[A-Za-z_]\w*\b(?!\s*\()"""
)


def output(*command: str | Path, stdin: str = "", **environment: str) -> str:
    inherited: dict[str, str] = {key: value for key, value in os.environ.items() if key != "CELADMIT_CORPUS"}
    if CORPUS:
        inherited["CELADMIT_CORPUS"] = str(CORPUS)
    done: subprocess.CompletedProcess = subprocess.run(
        command, cwd=BENCH, input=stdin, stdout=subprocess.PIPE, text=True, env=inherited | environment
    )
    if done.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return done.stdout.strip()


def cargo(verb: str, package: str, *flags: str, **environment: str) -> float:
    """The CPU seconds that cargo and its children took."""
    before: float = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output("cargo", verb, "--quiet", "--package", package, "--target-dir", TARGET, *flags, **environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def setting() -> str:
    cpus: Path = Path("/proc/cpuinfo")
    models: list[str] = re.findall(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else []
    model: str = models[0] if models else platform.machine()
    compiler: str = output("rustc", "--version").split(" (")[0]
    commit: str = output("git", "describe", "--always", "--dirty")
    return f"{model}, {os.cpu_count()} cores, {platform.system()}, {compiler}, commit {commit}"


@cache
def table_program() -> Path:
    cargo("build", "celadmit-bench-table", "--release")
    return TARGET / "release/celadmit-bench-table"


def table(*arguments: str) -> dict | float:
    return json.loads(output(table_program(), *arguments))


def peers() -> dict:
    build: Path = BENCH / "peers/target"
    output("cargo", "build", "--quiet", "--release", "--manifest-path", "peers/Cargo.toml", "--target-dir", build)
    found: dict = json.loads(output(build / "release/celadmit-bench-peers", stdin=json.dumps(table("work"))))
    for peer in found.values():
        for trial in (peer["all"], peer["without_regex"]):
            trial["celadmit_us"] = table("subset", *trial["policies"])
            trial["policies"] = len(trial["policies"])
    return {"peers": found}


def pod_security() -> dict | None:
    if not CORPUS:
        print("Pod Security is not measured without CELADMIT_CORPUS", file=sys.stderr)
        return None
    cargo("build", "celadmit-bench-pod-security", "--release")
    program: Path = TARGET / "release/celadmit-bench-pod-security"
    return {name: json.loads(output(program, stdin=reviews)) for name, reviews in pods.groups(CORPUS).items()}


def rego() -> dict | None:
    if not CORPUS:
        print("Rego is not measured without CELADMIT_CORPUS", file=sys.stderr)
        return None
    cargo("build", "celadmit-bench-rego", "--release", "--manifest-path", "rego/Cargo.toml")
    program: Path = TARGET / "release/celadmit-bench-rego"
    return gatekeeper.summary(json.loads(output(program, stdin=gatekeeper.suites(CORPUS))))


def crd() -> dict | None:
    if not CORPUS:
        print("Custom resources are not measured without CELADMIT_CORPUS", file=sys.stderr)
        return None
    cargo("build", "celadmit-bench-crd", "--release", "--manifest-path", "crd/Cargo.toml")
    program: Path = TARGET / "release/celadmit-bench-crd"
    return custom_resources.summary(json.loads(output(program, stdin=custom_resources.kinds(CORPUS))))


def direct() -> dict | None:
    if not CORPUS:
        print("The direct back end is not measured without CELADMIT_CORPUS", file=sys.stderr)
        return None
    cargo("build", "celadmit-bench-direct", "--release")
    program: Path = TARGET / "release/celadmit-bench-direct"
    cluster, cases = command.bench_suite(CORPUS)
    reviews: list[dict] = [{"review": json.dumps(case["review"], separators=(",", ":"))} for case in cases]
    suite: str = json.dumps([{"cluster": gatekeeper.documents(cluster), "cases": reviews}])
    return {
        "cel": json.loads(output(program, "kubescape", stdin=suite)),
        "rego": json.loads(output(program, "gatekeeper", stdin=gatekeeper.suites(CORPUS))),
    }


@cache
def celadmit() -> Path:
    cargo("build", "celadmit-cli", "--release", "--features", "audit", "--manifest-path", "../Cargo.toml")
    return TARGET / "release/celadmit"


def whole_command() -> dict | None:
    if not CORPUS:
        print("The command is not measured without CELADMIT_CORPUS", file=sys.stderr)
        return None
    return command.measure(celadmit(), CORPUS)


def whole_process() -> dict | None:
    if not CORPUS:
        print("The whole process is not measured without CELADMIT_CORPUS", file=sys.stderr)
        return None
    return process.measure(celadmit(), CORPUS, TARGET / "caches")


def apiserver_version(section: str) -> str | None:
    if not (CORPUS and os.environ.get("KUBEBUILDER_ASSETS")):
        print(f"{section} is not measured without CELADMIT_CORPUS and KUBEBUILDER_ASSETS", file=sys.stderr)
        return None
    return output(Path(os.environ["KUBEBUILDER_ASSETS"]).resolve() / "kube-apiserver", "--version")


def webhook() -> dict | None:
    if not (version := apiserver_version("the webhook")):
        return None
    # One command, so that both servers have hyper, rustls and tokio with the same features.
    cargo("build", "celadmit-bench-webhook", "--package", "celadmit-bench-wire", "--release")
    programs: Path = TARGET / "release"
    figures: dict = server.measure(programs / "celadmit-bench-webhook", programs / "celadmit-bench-wire", CORPUS)
    return {"version": version, **figures}


def apiserver() -> dict | None:
    if not (version := apiserver_version("kube-apiserver")):
        return None
    cost: str = output(sys.executable, "-B", BENCH.parent / "tests/tools/apiserver_cost.py")
    return {"version": version, **json.loads(cost)}


def mutations() -> dict | None:
    if not (version := apiserver_version("mutation")):
        return None
    cargo("build", "celadmit-bench-mutation", "--release")
    return {"version": version, **mutation.measure(TARGET / "release/celadmit-bench-mutation", CORPUS)}


def distinct(policy: dict, n: int) -> dict:
    """A copy that selects other fields throughout, so that the compiler cannot share its code with the original."""
    twin: dict = copy.deepcopy(policy)
    twin["metadata"]["name"] += f"-{n}"
    for entry in twin["spec"].get("variables", []) + twin["spec"]["validations"]:
        for key in entry.keys() & {"expression", "messageExpression"}:
            entry[key] = STRING_OR_FIELD.sub(lambda found: found[1] or f"{found[0]}{n}", entry[key])
        if "message" in entry:
            entry["message"] = f"{n}: {entry['message']}"
    return twin


def subject(copies: int) -> tuple[Path, list[dict]]:
    """Writes the workload's policies, that many times over, to a new folder. Returns it and the policies."""
    originals: list[dict] = [d for f in sorted(POLICIES.glob("*.yaml")) for d in yaml.safe_load_all(f.read_text()) if d]
    twins: list[dict] = [distinct(d, n) for n in range(1, copies) for d in originals if d["kind"] == POLICY]
    folder: Path = TARGET / "policies"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for document in originals + twins:
        save(folder, document)
    return folder, [document for document in originals + twins if document["kind"] == POLICY]


def save(folder: Path, document: dict) -> None:
    (folder / f"{document['kind']}-{document['metadata']['name']}.yaml").write_text(yaml.safe_dump(document))


def release_build(copies: int) -> dict:
    # Building the example's policies first builds the dependencies, and leaves nothing else to reuse.
    cargo("build", "celadmit-bench-subject", "--release")
    folder, policies = subject(copies)
    seconds: float = cargo("build", "celadmit-bench-subject", "--release", SUBJECT_POLICIES=str(folder))
    return {"policies": len(policies), "release_s": seconds}


def builds() -> dict:
    cargo("build", "celadmit-bench-yardstick")
    cargo("clean", "k8s-openapi")
    yardstick: float = cargo("build", "celadmit-bench-yardstick")
    folder, policies = subject(1)
    cargo("build", "celadmit-bench-subject", SUBJECT_POLICIES=str(folder))
    edited: dict = policies[len(policies) // 2]
    check: dict = edited["spec"]["validations"][0]
    check["expression"] = f"has(object.metadata.labels.exempt) || ({check['expression']}\n)"
    save(folder, edited)
    again: float = cargo("build", "celadmit-bench-subject", SUBJECT_POLICIES=str(folder))
    return {"k8s_openapi_s": yardstick, "rebuild_s": again, **release_build(1)}


SECTIONS: dict[str, Callable[[], dict | None]] = {
    "speed": lambda: table("speed"),
    "scaling": lambda: table("scaling"),
    "pod-security": pod_security,
    "rego": rego,
    "crd": crd,
    "mutation": mutations,
    "direct": direct,
    "command": whole_command,
    "process": whole_process,
    "joins": lambda: joins.measure(celadmit(), "KUBEBUILDER_ASSETS" in os.environ),
    "peers": peers,
    "apiserver": apiserver,
    "server": webhook,
    "builds": builds,
    "cold": cold.measure,
    "rebuild": lambda: rebuild.measure(celadmit(), POLICIES, TARGET / "caches"),
    "tenfold-build": lambda: release_build(10),
}
