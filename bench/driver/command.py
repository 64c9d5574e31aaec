"""The `command` section: the `celadmit` command, from its start to its exit, beside another build of it if one is given."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import yaml
from conftest import POLICY, write_stream

from .targets import number, table

MANY: int = 100_000


@dataclass
class Job:
    label: str
    arguments: list[str | Path]
    status: int
    runs: int


def bench_suite(corpus: Path) -> tuple[Path, list[dict]]:
    """The cluster file and the cases of the corpus `bench`."""
    suite: Path = corpus / "bench/suites/all"
    return suite / "cluster.yaml", [json.loads(line) for line in (suite / "cases.jsonl").read_text().splitlines()]


def write_documents(path: Path, texts: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.writelines(f"---\n{text}" for text in texts)
    return path


def jobs(corpus: Path, folder: Path) -> list[Job]:
    policies: Path = corpus / "kubescape/policies"
    cluster, cases = bench_suite(corpus)
    texts: list[str] = [yaml.safe_dump(case["manifest"]) for case in cases]
    check: list[str | Path] = ["check", "--policies", policies, "--allow", "all", "--cluster", cluster]
    (rule := folder / "policy.yaml").write_text(POLICY)
    few: Path = write_documents(folder / "few.yaml", texts)
    many: Path = write_documents(folder / "many.yaml", islice(cycle(texts), MANY))
    generated: Path = write_stream(folder / "generated.yaml", MANY)
    return [
        Job("`lint` of the 60 policies", ["lint", policies, "--allow", "all"], 0, 21),
        Job(f"`check` of the {len(texts)} manifests", [*check, few], 0, 21),
        Job(f"`check` of {MANY:,} copies of them", [*check, many], 0, 1),
        Job(f"`check` of {MANY:,} generated manifests under one rule", ["check", "--policies", rule, generated], 1, 3),
    ]


def run(program: Path, job: Job) -> tuple[float, float]:
    """Seconds, and MiB at the peak. GNU time is between, since a child of Python inherits Python's own peak."""
    with tempfile.NamedTemporaryFile("r") as peak:
        command: list[str | Path] = ["time", "--quiet", "--format=%M", "--output", peak.name, program, *job.arguments]
        start: float = time.perf_counter()
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
        seconds: float = time.perf_counter() - start
        if done.returncode != job.status:
            sys.exit(f"{job.label} ended with status {done.returncode}:\n{done.stderr}")
        return seconds, int(peak.read()) / 1024


def measure(program: Path, corpus: Path) -> dict:
    """The programs take turns, after a run of the smaller jobs in which the other one can build what it needs."""
    other: str | None = os.environ.get("CELADMIT_BASELINE")
    programs: list[Path] = [program, Path(other)] if other else [program]
    rows: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for job in jobs(corpus, Path(folder)):
            rounds = [[run(each, job) for each in programs] for _ in range(job.runs + (job.runs > 1))][-job.runs:]
            medians = [[statistics.median(figures) for figures in zip(*runs)] for runs in zip(*rounds)]
            rows[job.label] = medians[0]
            for seconds, peak in medians[1:]:
                print(f"{job.label}: the baseline takes {seconds:.3f} s and {peak:.1f} MiB", file=sys.stderr)
    return {"rows": rows}


def report(figures: dict) -> str:
    tables: list[str] = []
    if found := figures.get("command"):
        rows: list[list] = [[label, f"{seconds:.3g}", peak] for label, (seconds, peak) in found["rows"].items()]
        tables.append(table(["command", "seconds", "MiB at the peak"], rows))
    if found := figures.get("direct"):
        tables.append(table(["one request", "compiled, µs", "direct, µs", "ratio"], [
            [label, it["compiled_us"], it["direct_us"], f"{number(it['direct_us'] / it['compiled_us'])}×"]
            for label, it in (("the 60 policies", found["cel"]), ("Gatekeeper's library, in Rego", found["rego"]))
        ]))
    return "\n\n".join(tables) or "The command is not measured."
