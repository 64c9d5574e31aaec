"""The `process` section: `review` of a built binary, from its start to its exit, beside another release's if one is given."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from . import command, rebuild
from .targets import number

COPIES: int = 500
RUNS: int = 9


def seconds(binary: Path, cluster: Path, reviews: Path) -> float:
    with reviews.open() as source:
        start = time.perf_counter()
        subprocess.run([binary, "review", "--cluster", cluster], stdin=source, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def measure(program: Path, corpus: Path, caches: Path) -> dict:
    """The binaries have the server, so that they share their caches with the section `rebuild`."""
    programs: dict[str, Path] = {"own": program}
    if other := os.environ.get("CELADMIT_BASELINE"):
        programs["baseline"] = Path(other)
    for name, each in programs.items():
        rebuild.build(each, caches / name, corpus / "kubescape/policies", "--server")
    cluster, cases = command.bench_suite(corpus)
    with tempfile.TemporaryDirectory() as folder:
        reviews: Path = Path(folder) / "reviews.jsonl"
        reviews.write_text("".join(json.dumps(case["review"], separators=(",", ":")) + "\n" for case in cases) * COPIES)
        rounds = [[seconds(caches / name / "admit", cluster, reviews) for name in programs] for _ in range(RUNS)]
    own, *others = (min(runs) / (COPIES * len(cases)) * 1e6 for runs in zip(*rounds))
    for baseline in others:
        print(f"`review`: the baseline takes {baseline:.1f} µs a request, {baseline / own:.2f} times as long", file=sys.stderr)
    return {"reviews": COPIES * len(cases), "us": own}


def report(found: dict | None) -> str:
    if not found:
        return "The whole process is not measured."
    return f"A built binary's `review` takes {number(found['us'])} µs for each of {found['reviews']:,} lines, from its start to its exit."
