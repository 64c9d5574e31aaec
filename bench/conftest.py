#!/usr/bin/env python3
"""Times `celadmit check` beside `conftest test` on the same generated manifests, with an equivalent rule.

It fails unless both tools report exactly the planted violations. It also measures the peak memory of `check` on 10,000
and 100,000 manifests. Linux and Python 3.11 are required.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

POLICY: str = """\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: no-privileged
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  validations:
    - expression: object.spec.template.spec.containers.all(c, !c.?securityContext.?privileged.orValue(false))
      messageExpression: object.metadata.name + ' is privileged'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: no-privileged
spec:
  policyName: no-privileged
  validationActions: [Deny]
"""

REGO: str = """\
package main

deny contains message if {
    input.kind == "Deployment"
    some container in input.spec.template.spec.containers
    container.securityContext.privileged
    message := concat("", [input.metadata.name, " is privileged"])
}
"""

DEPLOYMENT: str = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{number}
  labels:
    app.kubernetes.io/name: app-{number}
    app.kubernetes.io/version: "1.4.2"
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: app-{number}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: app-{number}
    spec:
      containers:
        - name: server
          image: registry.example.com/app-{number}:1.4.2
          args: ["--port=8080", "--verbose"]
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: LOG_LEVEL
              value: info
          readinessProbe:
            httpGet:
              path: /ready
              port: http
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 256Mi
          securityContext:
            privileged: {privileged}
"""

SERVICE: str = """\
apiVersion: v1
kind: Service
metadata:
  name: app-{number}
spec:
  selector:
    app.kubernetes.io/name: app-{number}
  ports:
    - name: http
      port: 80
      targetPort: http
"""

CONFIG_MAP: str = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: app-{number}
data:
  app.properties: |
    cache.seconds=300
    greeting=hello
"""


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def is_privileged(number: int) -> bool:
    return number % 40 == 0


def manifests(count: int) -> Iterator[str]:
    """Half are Deployments, of which one in twenty breaks the rule."""
    for number in range(count):
        template: str = (DEPLOYMENT, SERVICE, DEPLOYMENT, CONFIG_MAP)[number % 4]
        yield template.format(number=number, privileged=json.dumps(is_privileged(number)))


def write_stream(path: Path, count: int) -> Path:
    with path.open("w") as file:
        file.writelines(f"---\n{manifest}" for manifest in manifests(count))
    return path


def write_folder(path: Path, count: int) -> Path:
    path.mkdir()
    for number, manifest in enumerate(manifests(count)):
        (path / f"{number}.yaml").write_text(manifest)
    return path


def run(command: list[str | Path], output: Path) -> Run:
    """Runs a command that is to find violations."""
    with output.open("w") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start: float = time.perf_counter()
        process: subprocess.Popen = subprocess.Popen(command, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        seconds: float = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 1:
            stderr.seek(0)
            sys.exit(f"{command[0]} ended with status {process.returncode}, not 1:\n{stderr.read()}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def verify(tool: str, output: Path, count: int) -> None:
    found: list[str] = re.findall(r"(app-\d+) is privileged", output.read_text())
    planted: list[str] = [f"app-{number}" for number in range(count) if is_privileged(number)]
    if sorted(found) != sorted(planted):
        sys.exit(f"{tool} reported {len(found)} violations, which are not the {len(planted)} planted")


def median(runs: list[Run]) -> Run:
    return Run(*(statistics.median(figures) for figures in zip(*(vars(one).values() for one in runs))))


def describe(one: Run) -> str:
    return f"{one.seconds:.3f} s, {one.cpu_seconds:.3f} s of CPU, {one.peak_mib:.0f} MiB"


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--celadmit", default="celadmit", help="the celadmit command")
    parser.add_argument("--conftest", default="conftest", help="the conftest command")
    parser.add_argument("--count", type=int, default=10_000, help="the manifests that both tools check")
    parser.add_argument("--runs", type=int, default=3, help="the runs of each tool, of which the median is given")
    options: argparse.Namespace = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder: Path = Path(name)
        output: Path = folder / "output"
        (folder / "policy.yaml").write_text(POLICY)
        (folder / "policy.rego").write_text(REGO)
        commands: dict[str, list[str | Path]] = {
            "check": [options.celadmit, "check", "--policies", folder / "policy.yaml"],
            "conftest": [options.conftest, "test", "--no-color", "--policy", folder / "policy.rego"],
        }

        def measure(tool: str, path: Path, count: int) -> Run:
            figures: Run = run([*commands[tool], path], output)
            verify(tool, output, count)
            return figures

        first: Run = measure("check", write_stream(folder / "one.yaml", 1), 1)
        print(f"first run, with any build: {first.seconds:.1f} s; cores: {len(os.sched_getaffinity(0))}", flush=True)
        for count in (10_000, 100_000):
            figures: Run = measure("check", write_stream(folder / "long.yaml", count), count)
            print(f"check, {count:,} manifests in one file: {describe(figures)}", flush=True)
        for layout, path in [
            ("in one file", write_stream(folder / "all.yaml", options.count)),
            ("in a file each", write_folder(folder / "each", options.count)),
        ]:
            # The tools take turns, so that a change in the machine's load falls on both.
            rounds: list[list[Run]] = [
                [measure(tool, path, options.count) for tool in commands] for _ in range(options.runs)
            ]
            ours, theirs = (median(list(runs)) for runs in zip(*rounds))
            ratio: float = theirs.seconds / ours.seconds
            print(f"{options.count:,} manifests {layout}")
            print(f"  check:    {describe(ours)}\n  conftest: {describe(theirs)}")
            print(f"  {ratio:.1f} times as fast", flush=True)


if __name__ == "__main__":
    main()
