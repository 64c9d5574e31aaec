"""The `joins` section: the uniqueness rule of `examples/gatekeeper`, with an inventory and with ten times as much."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .server import Cluster
from .targets import number, table

POLICIES: Path = Path(__file__).resolve().parents[2] / "examples/gatekeeper/policies"
SIZES: tuple[int, int] = (1_000, 10_000)
NAMESPACES: int = 20
REQUESTS: int = 100_000
RUNS: int = 3


def ingress(name: str, n: int) -> dict:
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "Ingress",
        "metadata": {"name": f"{name}-{n}", "namespace": f"team-{n % NAMESPACES}"},
        "spec": {"rules": [{"host": f"site-{n}.example.com"}]},
    }


def review(n: int) -> str:
    """A new Ingress that asks for the host of a stored one."""
    new: dict = ingress("new", n)
    group: dict[str, str] = {"group": "networking.k8s.io", "version": "v1"}
    request: dict = {"uid": "u", "kind": group | {"kind": "Ingress"}, "resource": group | {"resource": "ingresses"},
                     **new["metadata"], "operation": "CREATE", "userInfo": {"username": "a"}, "object": new}
    return json.dumps({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}) + "\n"


def fastest(program: Path, verb: str, *arguments: str | Path, stdin: Path = Path(os.devnull)) -> tuple[float, str]:
    """Seconds, and what was printed."""
    runs: list[tuple[float, str]] = []
    for _ in range(RUNS):
        with stdin.open() as source, tempfile.TemporaryFile("w+") as printed:
            start = time.perf_counter()
            done = subprocess.run([program, verb, "--policies", POLICIES, *arguments], stdin=source, stdout=printed,
                                  stderr=subprocess.PIPE, text=True, check=False)
            seconds = time.perf_counter() - start
            printed.seek(0)
            runs.append((seconds, printed.read()))
        if done.returncode:
            sys.exit(f"`{verb}` ended with status {done.returncode}:\n{runs[-1][1][-1000:]}{done.stderr}")
    return min(runs)


def offline(program: Path, folder: Path, size: int) -> dict[str, float]:
    stored, one, many = folder / "stored.yaml", folder / "one.jsonl", folder / "many.jsonl"
    stored.write_text("".join(f"---\n{json.dumps(ingress('stored', n))}\n" for n in range(size)))
    one.write_text(review(0))
    many.write_text("".join(review(n % size) for n in range(REQUESTS + 1)))
    start_up, _ = fastest(program, "review", "--cluster", stored, stdin=one)
    seconds, answers = fastest(program, "review", "--cluster", stored, stdin=many)
    if answers.count("belongs to the Ingress") != REQUESTS + 1:
        sys.exit("`review` did not find each host's holder")
    return {"a request, µs": (seconds - start_up) / REQUESTS * 1e6, "`check`, s": fastest(program, "check", stored)[0]}


def audits(program: Path) -> list[float]:
    seconds: list[float] = []
    with Cluster() as cluster:
        api = cluster.api_server()
        for n in range(NAMESPACES):
            api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": f"team-{n}"}})
        for first, size in zip((0, *SIZES), SIZES):
            for n in range(first, size):
                api.create(ingress("stored", n))
            seconds.append(fastest(program, "audit", "--kubeconfig", api.kubeconfig)[0])
    return seconds


def measure(program: Path, has_api_server: bool) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (offline(program, Path(folder), size) for size in SIZES)
    rows: dict[str, list[float]] = {label: [small[label], large[label]] for label in small}
    if has_api_server:
        rows["`audit`, s"] = audits(program)
    return {"sizes": SIZES, "rows": rows}


def report(figures: dict | None) -> str:
    if not figures:
        return "Joins are not measured."
    return table(["", *(f"{size:,} Ingresses" for size in figures["sizes"]), "ratio"], [
        [label, f"{small:.3g}", f"{large:.3g}", f"{number(large / small)}×"]
        for label, (small, large) in figures["rows"].items()
    ])
